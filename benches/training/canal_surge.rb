# Sends a surge from a lock gate down a canal and records the highest water.

class Canal
  GRAVITY = 9.81
  attr_reader :depth, :peak

  def initialize(cells)
    @n = cells
    @depth = Array.new(cells) { |i| i < cells / 5 ? 3.0 : 1.5 }
    @flow = Array.new(cells, 0.0)
    @mass = Array.new(cells + 1, 0.0)
    @push = Array.new(cells + 1, 0.0)
    @peak = 0.0
  end

  def fluxes
    h = @depth
    q = @flow
    i = 1
    while i < @n
      left = q[i - 1] / h[i - 1]
      right = q[i] / h[i]
      wave = 0.5 * (left + right).abs + Math.sqrt(GRAVITY * 0.5 * (h[i - 1] + h[i]))
      pressure = 0.25 * GRAVITY * (h[i - 1] * h[i - 1] + h[i] * h[i])
      @mass[i] = 0.5 * (q[i - 1] + q[i] - wave * (h[i] - h[i - 1]))
      @push[i] = 0.5 * (q[i - 1] * left + q[i] * right - wave * (q[i] - q[i - 1])) + pressure
      i += 1
    end
    @push[0] = 0.5 * GRAVITY * h[0] * h[0]
    @push[@n] = 0.5 * GRAVITY * h[-1] * h[-1]
  end

  def advance(ratio)
    fluxes
    for i in 0...@n
      @depth[i] -= ratio * (@mass[i + 1] - @mass[i])
      @flow[i] -= ratio * (@push[i + 1] - @push[i]) + 0.0002 * @flow[i]
    end
    @peak = @depth[@n - 1] if @depth[@n - 1] > @peak
  end
end

canal = Canal.new(160)
wet = 0
750.times do
  canal.advance(0.08)
  wet += 1 if canal.depth[100] > 2.0
end
result = [canal.peak.round(4), canal.depth.sum.round(3), wet]

raise "wrong result: #{result}" unless result == [2.9686, 288.0, 226]
p result
