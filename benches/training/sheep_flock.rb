# Moves a flock of sheep that keep together, keep apart and flee a circling dog.

class Sheep
  attr_accessor :x, :y, :vx, :vy

  def initialize(x, y)
    @x = x
    @y = y
    @vx = 0.0
    @vy = 0.0
  end

  def steer(flock, dog_x, dog_y)
    ax = ay = 0.0
    flock.each do |other|
      next if other.equal?(self)
      dx = other.x - @x
      dy = other.y - @y
      d2 = dx * dx + dy * dy
      next if d2 > 90.0
      near = 1.0 - d2 / 90.0
      ax += near * (0.02 * dx - dx / (d2 + 1.0) + 0.1 * (other.vx - @vx))
      ay += near * (0.02 * dy - dy / (d2 + 1.0) + 0.1 * (other.vy - @vy))
    end
    fear = 2.0 / (1.0 + (@x - dog_x) * (@x - dog_x) + (@y - dog_y) * (@y - dog_y))
    @vx = @vx * 0.9 + (ax + fear * (@x - dog_x)) * 0.1
    @vy = @vy * 0.9 + (ay + fear * (@y - dog_y)) * 0.1
  end

  def walk(dt)
    speed = Math.sqrt(@vx * @vx + @vy * @vy)
    if speed > 1.5
      @vx *= 1.5 / speed
      @vy *= 1.5 / speed
    end
    @x += @vx * dt
    @y += @vy * dt
    speed * dt
  end
end

flock = Array.new(48) { |i| Sheep.new(i % 8 * 2.5 + i * 0.03, i / 8 * 3.0) }
walked = 0.0
140.times do |tick|
  dog_x = 10.0 + 18.0 * Math.cos(tick * 0.05)
  dog_y = 8.0 + 18.0 * Math.sin(tick * 0.05)
  flock.each { |sheep| sheep.steer(flock, dog_x, dog_y) }
  flock.each { |sheep| walked += sheep.walk(0.2) }
end
result = [walked.round(2), flock.sum(&:x).round(2)]

raise "wrong result: #{result}" unless result == [213.95, 448.02]
p result
