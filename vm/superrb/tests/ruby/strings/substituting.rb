date = "2024-03-09"
p date.sub(/(\d+)-(\d+)-(\d+)/, '\3/\2/\1'), date.gsub(/(?<digit>0)/, '<\k<digit>>'), date.sub("-", '[\`|\\\\|\&]')
p date.gsub(/\d+/) { (it.to_i + 1).to_s }, date.gsub(/[-0]/, "-" => "."), "abc".gsub(//, "."), "é☕".gsub("", "|")
p date.scan(/\d+/), date.scan(/(\d)(\d)/), date.gsub(/\d+/).to_a, date.dup.sub!(/x/, "")

if date =~ /(?<year>\d+)-(?<month>\d+)/
  p $~, $`, $&, $', $1, $+, $~.named_captures, $~.offset(:month), $~.values_at(0, :year, -1)
end

def match_elsewhere = "other" =~ /o/
match_elsewhere
p $~[0]

# The shorthand classes are ASCII, and the named ones are Unicode.
p "é٣\u00a0".match?(/[\w\d\s]/), "é".match?(/[[:alpha:]]/), "é".match?(/(?u)\w/), "né e".scan(/\b/).length
p "skåne".gsub(/[\W_]/i, "_"), "é".match?(/\u{e9}/), "é".match?(/\xC3\xA9/)
p(/a\/b/mix, /#{/a/i}b/.source, Regexp.union("a.b", /c/), Regexp.escape("1+1 = 2?"), /é/.encoding, /e/.encoding)

[-> { Regexp.new("(") }, -> { "\xFF" =~ /x/ }, -> { "\xFF".b =~ /é/ }, -> { date.match(/\d/)[:none] }].each do
  it.call
rescue RegexpError, ArgumentError, EncodingError, IndexError => error
  puts "#{error.class}: #{error.message}"
end

p "a,b".scan(/(?:^|,)?\w/), "ab".match?(/a\b?b/), "ab"[/(?=(a))?a/, 1], "banana".rindex(/ana/, 3), "banana".rindex(/a\G/, 4)

# What the core library matches for itself does not show.
"kept" =~ /kept/
p "1/3".to_r, $~[0], %w[x1].grep(/\d/) { $& }
