# Locates receivers from noisy ranges to radio beacons by least squares.

class Beacon
  attr_reader :east, :north, :height

  def initialize(east, north, height)
    @east = east
    @north = north
    @height = height
  end

  def range(x, y)
    Math.sqrt((east - x)**2 + (north - y)**2 + height * height)
  end
end

def locate(beacons, ranges)
  x = y = 50.0
  round = 0
  while round < 20
    sxx = sxy = syy = gx = gy = 0.0
    i = 0
    while i < beacons.length
      b = beacons[i]
      dx = x - b.east
      dy = y - b.north
      r = Math.sqrt(dx * dx + dy * dy + b.height * b.height)
      miss = ranges[i] - r
      weight = miss.abs < 2.0 ? 1.0 : 2.0 / miss.abs
      ux = dx / r
      uy = dy / r
      sxx += weight * ux * ux
      sxy += weight * ux * uy
      syy += weight * uy * uy
      gx += weight * ux * miss
      gy += weight * uy * miss
      i += 1
    end
    det = sxx * syy - sxy * sxy
    break if det < 1e-12
    step_x = (syy * gx - sxy * gy) / det
    step_y = (sxx * gy - sxy * gx) / det
    x += step_x
    y += step_y
    break if step_x * step_x + step_y * step_y < 1e-10
    round += 1
  end
  [x, y]
end

beacons = Array.new(12) { |i| Beacon.new(i * 37 % 101 * 1.0, i * 59 % 103 * 1.0, 5.0 + i) }
error = 0.0
2200.times do |n|
  tx = n * 13 % 97 + 0.5
  ty = n * 29 % 89 + 0.25
  x, y = locate(beacons, beacons.map { |b| b.range(tx, ty) + 0.4 * Math.sin(n + b.east) })
  error += Math.sqrt((x - tx) * (x - tx) + (y - ty) * (y - ty))
end
result = error.round(2)

raise "wrong result: #{result}" unless result == 290.01
p result
