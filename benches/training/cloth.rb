# Hangs a net of springs in the wind: float vectors as short-lived objects, operator methods and accessors.

FRAMES = 380

class Vector
  attr_reader :x, :y

  def initialize(x, y)
    @x = x
    @y = y
  end

  def +(other) = Vector.new(@x + other.x, @y + other.y)
  def -(other) = Vector.new(x - other.x, y - other.y)
  def *(factor) = Vector.new(@x * factor, @y * factor)
  def dot(other) = x * other.x + y * other.y
  def cross(other) = @x * other.y - @y * other.x
  def length = Math.sqrt(dot(self))
end

class Knot
  attr_accessor :position, :velocity, :heat

  def initialize(x, y, pinned)
    @position = Vector.new(x, y)
    @velocity = Vector.new(0.0, 0.0)
    @pinned = pinned
    @heat = 0.0
  end

  def push(impulse)
    @velocity += impulse unless @pinned
  end

  def move(dt)
    @velocity *= 0.98
    @position += @velocity * dt
  end
end

class Spring
  STIFFNESS = 2.5

  def initialize(from, to)
    @from = from
    @to = to
    @rest = (to.position - from.position).length
  end

  def pull
    offset = @to.position - @from.position
    length = offset.length
    strain = (length - @rest) / length
    impulse = offset * (strain * STIFFNESS)
    @from.push(impulse)
    @to.push(impulse * -1.0)
    conduct(@from, @to, strain)
  end

  def conduct(a, b, strain)
    flow = (a.heat - b.heat) * 0.1
    a.heat -= flow
    b.heat += flow + strain * strain
  end
end

def area(corners)
  twice = 0.0
  corners.each_index { |i| twice += corners[i - 1].position.cross(corners[i].position) }
  twice.abs / 2
end

rows = Array.new(20) { |y| Array.new(20) { |x| Knot.new(x.to_f, y.to_f, y.zero?) } }
springs = (rows + rows.transpose).flat_map { |line| line.each_cons(2).map { |a, b| Spring.new(a, b) } }
knots = rows.flatten

FRAMES.times do |frame|
  weather = Vector.new(0.002 * (frame % 40 - 15), 0.02)
  springs.each(&:pull)
  knots.each do |knot|
    knot.push(weather)
    knot.move(0.05)
  end
end

outline = [rows.first.first, rows.first.last, rows.last.last, rows.last.first]
result = [area(outline).round(6), knots.sum(&:heat).round(6)]

raise "wrong result: #{result}" unless result == [375.737333, 1023.367972]
p result
