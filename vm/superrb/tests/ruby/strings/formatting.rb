puts format("%5d|%-5d|%05d|%+d|% d|%.3d", 42, 42, -42, 42, 42, 7)
puts format("%x|%#X|%#o|%08b|%x|%+x|%#010x|%d", 255, 255, 8, 5, -255, -255, -1, 2**70)
puts format("%f|%.2f|%8.3e|%g|%g|%#.0f|%a|%010.2f", 1.5, 2.675, 12345.678, 1e-5, 100_000.0, 3.0, 0.75, -Float::INFINITY)
puts format("%.20f|%.1f", 10**20 + 1, 0.25)
puts format("%5s|%-5s|%.2s|%p|%c|%c|%%", "é", :a, "héllo", nil, 0x2603, "xyz")
puts format("%2$s %1$s", "a", "b"), format("%<a>5.1f %{b}", a: 1, b: "two"), "%*d|%-*d|" % [4, 1, 4, 2]

["%d %d", "%z", "%1$d %d", "%<a>d", "%"].each do
  format(it, 1)
rescue ArgumentError => error
  puts error.message
end

packed = [1, -2, 258, 1.5, "ab", "cd", 0x20ac, 300].pack("C s> N G a3 Z* U w")
p packed, packed.unpack("C s> N G A3 Z* U w")
p ["hello world"].pack("m"), "aGk=\n".unpack1("m"), ["é =\n"].pack("M"), ["abc"].pack("u").unpack("u")
p ["6162"].pack("H*"), "a".unpack("B* @0 b3"), "\x01".unpack("C3"), [233].pack("U").encoding
