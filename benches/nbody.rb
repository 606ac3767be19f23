# Integrates the orbits of four planets round a star: floats behind attribute accessors.

STEPS = 250_000
TICK = 0.002

class Body
  attr_accessor :x, :y, :z, :vx, :vy, :vz
  attr_reader :mass

  # A body on a circular orbit round a unit mass, tilted out of the plane by `slope`.
  def self.orbiting(mass, radius, slope)
    speed = Math.sqrt(1.0 / radius / (1.0 + slope * slope))
    new(mass, radius, speed, speed * slope)
  end

  def initialize(mass, x, vy, vz)
    @mass = mass
    @x, @y, @z = x, 0.0, 0.0
    @vx, @vy, @vz = 0.0, vy, vz
  end

  def attract(other)
    dx = @x - other.x
    dy = @y - other.y
    dz = @z - other.z
    squared = dx * dx + dy * dy + dz * dz
    scale = TICK / (squared * Math.sqrt(squared))

    pull = other.mass * scale
    @vx -= dx * pull
    @vy -= dy * pull
    @vz -= dz * pull

    pull = @mass * scale
    other.vx += dx * pull
    other.vy += dy * pull
    other.vz += dz * pull
  end

  def drift
    @x += @vx * TICK
    @y += @vy * TICK
    @z += @vz * TICK
  end

  def kinetic_energy
    0.5 * @mass * (@vx * @vx + @vy * @vy + @vz * @vz)
  end

  def potential_energy(other)
    -@mass * other.mass / Math.sqrt((@x - other.x)**2 + (@y - other.y)**2 + (@z - other.z)**2)
  end
end

def each_pair(bodies)
  bodies.each_with_index do |body, i|
    (i + 1).upto(bodies.size - 1) { |j| yield body, bodies[j] }
  end
end

bodies = [
  Body.new(1.0, 0.0, 0.0, 0.0),
  Body.orbiting(0.001, 1.0, 0.02),
  Body.orbiting(0.003, 2.3, -0.05),
  Body.orbiting(0.002, 4.1, 0.11),
  Body.orbiting(0.0005, 7.7, -0.07)
]

STEPS.times do
  each_pair(bodies) { |body, other| body.attract(other) }
  bodies.each { |body| body.drift }
end

energy = bodies.sum { |body| body.kinetic_energy }
each_pair(bodies) { |body, other| energy += body.potential_energy(other) }

energy = energy.round(12)
raise "wrong result: #{energy}" unless energy == -0.001435462592
puts energy
