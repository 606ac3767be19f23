# Traces fans of rays through a stack of lens surfaces and measures the blur spot.

class Surface
  attr_reader :centre, :radius, :ratio

  def initialize(vertex, radius, ratio)
    @centre = vertex + radius
    @radius = radius
    @ratio = ratio
  end
end

class Ray
  attr_reader :x, :y, :z, :l, :m, :n

  def initialize(x, y, tilt)
    @x, @y, @z = x, y, -10.0
    @l = 0.0
    @m = tilt
    @n = Math.sqrt(1.0 - tilt * tilt)
  end

  def refract(surface)
    oz = @z - surface.centre
    b = @x * @l + @y * @m + oz * @n
    disc = b * b - (@x * @x + @y * @y + oz * oz - surface.radius * surface.radius)
    return false if disc < 0.0
    t = surface.radius > 0.0 ? -b - Math.sqrt(disc) : Math.sqrt(disc) - b
    @x += t * @l
    @y += t * @m
    @z += t * @n
    nx = -@x / surface.radius
    ny = -@y / surface.radius
    nz = (surface.centre - @z) / surface.radius
    cos = nx * @l + ny * @m + nz * @n
    mu = surface.ratio
    k = 1.0 - mu * mu * (1.0 - cos * cos)
    return false if k <= 0.0
    g = Math.sqrt(k) - mu * cos
    @l = mu * @l + g * nx
    @m = mu * @m + g * ny
    @n = mu * @n + g * nz
    true
  end
end

lens = [Surface.new(0.0, 61.0, 1 / 1.52), Surface.new(6.0, -44.0, 1.52 / 1.62), Surface.new(8.5, -129.0, 1.62)]
result = [0.0, 0.02, 0.05].map do |tilt|
  sum = squares = 0.0
  count = 0
  -60.upto(60) do |i|
    -60.upto(60) do |j|
      next if i * i + j * j > 3600
      ray = Ray.new(i * 0.15, j * 0.15, tilt)
      next unless lens.all? { |surface| ray.refract(surface) }
      t = (104.0 - ray.z) / ray.n
      x = ray.x + t * ray.l
      y = ray.y + t * ray.m
      sum += y
      squares += x * x + y * y
      count += 1
    end
  end
  Math.sqrt(squares / count - (sum / count)**2).round(5)
end

raise "wrong result: #{result}" unless result == [0.57947, 0.58289, 0.6009]
p result
