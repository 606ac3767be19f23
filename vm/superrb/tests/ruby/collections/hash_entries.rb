stock = { apples: 3, "odd key": 0, 1 => nil, [1, "a"] => 2.5 }
p stock, stock[[1, "a"]], stock[Class.new(Array).new([1, "a"])], stock.compact.invert, stock.dig([1, "a"])
p stock.select { |_, count| count }, stock.transform_keys({ apples: :pears }, &:to_s), stock.slice(1), stock.except(1)
p stock.merge({ apples: 4 }) { |_, old, new| old + new }, stock.map { |key, _| key }, stock.to_h { |key, count| [count, key] }

fibonacci = Hash.new { |known, n| known[n] = n < 2 ? n : known[n - 1] + known[n - 2] }
p fibonacci[60], fibonacci.fetch(61, :unknown), fibonacci.size

squares = (1..40).to_h { [_1, _1 * _1] }
squares.each_key { squares.delete(_1) if _1 > 3 }
p squares, squares.shift
begin
  squares.each { squares[:new] = 1 }
rescue RuntimeError => error
  puts error.message
end
p squares.update(new: 1)

name = +"key"
by_text = { name => 1 }
by_identity = {}.compare_by_identity.tap { _1[name] = 1 }
name << "!"
p by_text, by_identity[name], by_identity["key!"]

Alias = Struct.new(:target) do
  def hash = target.hash
  def eql?(other) = target.eql?(other)
end
p({ "a" => 1 }[Alias.new("a")], { 0.0 => 1 }[-0.0], %w[a b a].tally({ "b" => 2**64 }))
