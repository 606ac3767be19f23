require "json"

data = JSON.parse('{"a": [1, -2.5e3, 12345678901234567890, null], /* note */ "b\u00e9": "\ud83d\ude00\n"}')
p data, JSON.parse('[{"k": true}]', symbolize_names: true)
puts data.to_json, JSON.pretty_generate(data.merge(empty: [], other: 1..2)), JSON.generate(data, ascii_only: true)
puts JSON.generate([1e15, 1e-10, 0.00001])

Money = Struct.new(:cents) { def to_json(*state) = { cents: }.to_json(*state) }
puts JSON.pretty_generate([Money.new(5)])

["[1,]", '{"a" 1}', "01", "", "[" * 101].each { |text| p((JSON.parse(text) rescue $!)) }
p((JSON.generate(Float::NAN) rescue $!))
