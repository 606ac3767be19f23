# Measures land parcels and finds which boreholes lie inside them or near a fence.

Corner = Struct.new(:x, :y)

class Parcel
  def initialize(corners)
    @corners = corners
  end

  def area
    sum = 0.0
    a = @corners[-1]
    @corners.each do |b|
      sum += a.x * b.y - b.x * a.y
      a = b
    end
    sum / 2.0
  end

  def cover?(x, y)
    inside = false
    i = 0
    j = @corners.size - 1
    while i < @corners.size
      a = @corners[i]
      b = @corners[j]
      inside = !inside if (a.y > y) != (b.y > y) && x < (b.x - a.x) * (y - a.y) / (b.y - a.y) + a.x
      j = i
      i += 1
    end
    inside
  end

  def clearance(point)
    least = 1e9
    @corners.each_with_index do |b, i|
      a = @corners[i - 1]
      ex = b.x - a.x
      ey = b.y - a.y
      t = ((point.x - a.x) * ex + (point.y - a.y) * ey) / (ex * ex + ey * ey)
      t = 0.0 if t < 0.0
      t = 1.0 if t > 1.0
      dx = a.x + t * ex - point.x
      dy = a.y + t * ey - point.y
      d = dx * dx + dy * dy
      least = d if d < least
    end
    Math.sqrt(least)
  end
end

result = (2..4).map do |lobes|
  parcel = Parcel.new(Array.new(30) do |i|
    angle = i * Math::PI / 15.0
    radius = 40.0 + 9.0 * Math.sin(angle * lobes)
    Corner.new(radius * Math.cos(angle), radius * Math.sin(angle))
  end)
  holes = Array.new(1900) { |n| Corner.new(n * 37 % 101 - 50.3, n * 53 % 103 - 51.7) }
  inside = holes.select { |hole| parcel.cover?(hole.x, hole.y) }
  [parcel.area.round(2), inside.size, inside.sum { |hole| parcel.clearance(hole) }.round(2)]
end

raise "wrong result: #{result}" unless result == [[5105.27, 932, 11563.0], [5092.06, 931, 10622.85], [5074.4, 924, 9831.46]]
p result
