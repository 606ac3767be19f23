def failure
  yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

Point = Struct.new(:x, :y) { def length = Math.hypot(x, y) }
point = Point.new(3, 4)
point[:x] += 0.0
p point, point.length, point.to_a, point.to_h, point == Point[3, 4], point.eql?(Point[3, 4]), point.instance_variables
p Point.new, Point.new(y: 1), Point.new({ y: 1 }), Struct.new(:a, keyword_init: true).new(a: 1)
failure { Point.new(1, 2, 3) }
failure { Point.new(z: 1) }
failure { point[2] }
failure { point[:z] }

module Doubled
  def initialize(x, y) = super(2 * x, 2 * y)
end
Point.include(Doubled)
p Point.new(1, 2)

Length = Data.define(:amount, :unit) { def initialize(amount:, unit: :m) = super }
length = Length.new(5)
p length, length.with(unit: :km), length.frozen?, length == Length.new(amount: 5), (length in { amount: 1.., unit: :m })
Pair = Data.define(:left, :right)
failure { Pair.new(1) }
failure { Pair.new(1, 2, 3) }
failure { Pair.new(left: 1, right: 2, middle: 3) }
