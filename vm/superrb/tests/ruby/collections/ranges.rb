p (1..10).step(3), (1..10).step(3).to_a, (1.0...2.0).step(0.25).to_a, (10..1).step(-4).last(2), ("a".."e").step(2).to_a
p (1...10).size, (1..).first(2), (1..10).last(2), (..3).reverse_each.first(2), (1...1).max, (1..3.5).minmax
p (1..5).cover?(2...6), (1..5).overlap?(5...5), ("a".."z").include?("bb"), ("a".."z").cover?("bb"), (1..) === 2.5
p (2**64..2**64 + 1).to_a, (nil..nil), (1...), (:a..:c).to_a, (1..2).eql?(1..2.0), { (1..2) => :found }[1..2]
begin
  (0.5..2).each {}
rescue TypeError => error
  puts error.message
end
