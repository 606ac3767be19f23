p Encoding.find("binary"), Encoding::UTF_8.name, "a".encoding, :a.encoding, "é".b, Encoding.compatible?("a", "é".b)
%w[ISO-8859-1 Windows-1252 UTF-16LE UTF-32BE].each do |name|
  converted = "déjà".encode(name)
  p converted, converted.bytes, converted.length, converted.upcase.encode("UTF-8")
end
p "日本".encode("Shift_JIS").bytes, "日本".encode("EUC-JP").reverse.encode("UTF-8")
p "é☕".encode("US-ASCII", undef: :replace), "<é>".encode("US-ASCII", xml: :text), "é".encode("ASCII", fallback: { "é" => "e" })
p "e\u0301".unicode_normalize == "é", "é".unicode_normalize(:nfd).length

[-> { "é" + "é".b }, -> { "é".encode("US-ASCII") }, -> { "\xFF".encode("UTF-16LE") }, -> { "é".encode("none") }].each do
  it.call
rescue EncodingError => error
  puts "#{error.class}: #{error.message}"
end
