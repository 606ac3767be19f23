# Indexes count characters, whatever their width.
text = "naïve café ☕"
p text.length, text.bytesize, text[2], text[-1], text[6, 4], text[6..], text[...-2], text[12], text[12, 1], text[13, 1]
p text.index("é"), text.rindex("a"), text.byteindex("é"), text.index(/\s/, 6), text.byteslice(2, 2), text.reverse
p text[/(?<drink>\S+)\z/, :drink], text["café"], text.partition(" "), text.rpartition(/\s/)

long = "é" * 100 + "x" + "日本" * 50
p long[100], long[101, 3], long.index("本", 150), long[-101]

edited = text.dup
edited[2] = "i"
edited[/caf./] = "tea"
edited.insert(-2, "> ").prepend("(") << ")" << 0x2603
p edited, edited.slice!(0, 7), edited

broken = "a\xE3\x81b"
p broken.length, broken.chars, broken.valid_encoding?, broken.scrub, broken.scrub { "<#{it.unpack1("H*")}>" }

[-> { text.dup[20] = "" }, -> { text.dup["tea"] = "" }, -> { text.byteindex("a", 3) }, -> { text.freeze << "!" }].each do
  it.call
rescue IndexError, FrozenError => error
  puts "#{error.class}: #{error.message}"
end
