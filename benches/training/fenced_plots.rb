# Measures plots of land with point and rectangle value objects in the Smalltalk manner.

class Point
  attr_reader :x, :y

  def initialize(x, y)
    @x = x
    @y = y
  end

  def +(other) = Point.new(x + other.x, y + other.y)
  def -(other) = Point.new(x - other.x, y - other.y)
  def cross(other) = x * other.y - y * other.x
  def length = Math.sqrt(x * x + y * y)
  def min(other) = Point.new(x < other.x ? x : other.x, y < other.y ? y : other.y)
  def max(other) = Point.new(x > other.x ? x : other.x, y > other.y ? y : other.y)
end

class Rectangle
  attr_reader :origin, :corner

  def initialize(origin, corner)
    @origin = origin
    @corner = corner
  end

  def including(point)
    return self if contains?(point)
    Rectangle.new(origin.min(point), corner.max(point))
  end

  def contains?(point)
    origin.x <= point.x && point.x <= corner.x && origin.y <= point.y && point.y <= corner.y
  end
end

class Plot
  def initialize(posts)
    @posts = posts
  end

  def each_fence
    last = @posts.last
    @posts.each do |post|
      yield last, post
      last = post
    end
  end

  def area
    sum = 0.0
    each_fence { |a, b| sum += a.cross(b) }
    sum.abs * 0.5
  end

  def perimeter
    sum = 0.0
    each_fence { |a, b| sum += (b - a).length }
    sum
  end

  def bounds
    @bounds ||= @posts.inject(Rectangle.new(@posts[0], @posts[0])) { |box, post| box.including(post) }
  end

  def encloses?(point)
    return false unless bounds.contains?(point)
    each_fence { |a, b| return false if (b - a).cross(point - a) < 0.0 }
    true
  end
end

outline = Array.new(7) { |i| Point.new(Math.cos(i * 0.9) * 30.0, Math.sin(i * 0.9) * 20.0) }
wells = Array.new(6) { |i| Point.new(i * 11.5, 40.0 - i * 6.25) }
area = fencing = 0.0
watered = 0
7000.times do |n|
  offset = Point.new(n % 71 * 1.0, n % 37 * 1.5)
  plot = Plot.new(outline.map { |post| post + offset })
  area += plot.area
  fencing += plot.perimeter
  watered += wells.count { |well| plot.encloses?(well) }
end
result = [area.round, fencing.round, watered]

raise "wrong result: #{result}" unless result == [11_492_724, 1_073_722, 13_903]
p result
