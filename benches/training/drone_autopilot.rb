# Holds a drone at its commanded height with a tracking filter and a feedback loop.

class Tracker
  attr_reader :height, :climb

  def initialize
    @height = @climb = @p01 = 0.0
    @p00 = @p11 = 1.0
  end

  def update(reading, accel, dt)
    @height += @climb * dt + 0.5 * accel * dt * dt
    @climb += accel * dt
    @p00 += dt * (2.0 * @p01 + dt * @p11) + 0.0001
    @p01 += dt * @p11
    @p11 += 0.003
    k0 = @p00 / (@p00 + 0.25)
    k1 = @p01 / (@p00 + 0.25)
    surprise = reading - @height
    @height += k0 * surprise
    @climb += k1 * surprise
    @p11 -= k1 * @p01
    @p01 *= 1.0 - k0
    @p00 *= 1.0 - k0
  end
end

class Drone
  attr_reader :energy, :z

  def initialize(mass)
    @mass = mass
    @z = @v = @thrust = @integral = @energy = 0.0
    @tracker = Tracker.new
  end

  def tick(target, noise, dt)
    error = target - @tracker.height
    @integral += error * dt if error < 2.0 && error > -2.0
    demand = @mass * 9.81 + 4.0 * error + 0.6 * @integral - 3.5 * @tracker.climb
    demand = 0.0 if demand < 0.0
    demand = 30.0 if demand > 30.0
    @thrust += (demand - @thrust) * dt / 0.08
    accel = (@thrust - 0.12 * @v * @v.abs) / @mass - 9.81
    @v += accel * dt
    @z += @v * dt
    @energy += @thrust * Math.sqrt(@thrust) * dt
    @tracker.update(@z + noise, accel, dt)
  end
end

drone = Drone.new(1.4)
step = 0
while step < 100_000
  drone.tick(10.0 + (step >> 11) % 5 * 4.0, (step * 7919 % 201 - 100) * 0.004, 0.01)
  step += 1
end
result = [drone.z.round(3), drone.energy.round(1)]

raise "wrong result: #{result}" unless result == [22.008, 51094.3]
p result
