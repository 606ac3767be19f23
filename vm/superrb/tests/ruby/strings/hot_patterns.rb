# A pattern that has run often may be matched in another way, which must find the same groups.
PATTERNS = [
  /\s*,\s*/, /\A(\w+)=(\d*)/, /^\s*$/, /[^,]+\z/, /(a(b?))c{2,3}/, /[a-z]+\d/i, /[[:alpha:]]+/, /.,/, /.*$/m,
  /a b + /x, /\w+\w/, /^/, /$/, //, /\h{2}/, /[\W&&[^ ]]+/,
].freeze
TEXTS = ["", "key=12 , é,abcc\n\n  \nACCC9\n", "a1 ,\xFF,abb".b, "x=\nabccc, ff"].freeze

def offsets(pattern, text)
  found = []
  text.scan(pattern) { found << Array.new($~.size) { |group| $~.byteoffset(group) } }
  found
end

PATTERNS.each do |pattern|
  cold = TEXTS.map { offsets(pattern, it) }
  300.times { pattern.match?("") }
  puts "#{pattern.inspect} #{cold == TEXTS.map { offsets(pattern, it) }} #{cold.map(&:length)}"
end
