# Finds ambulance travel times across a street grid with a binary heap.

class Frontier
  attr_reader :size

  def initialize
    @items = []
    @size = 0
  end

  def push(item)
    i = @size
    @size += 1
    while i > 0
      parent = (i - 1) >> 1
      break if @items[parent] <= item
      @items[i] = @items[parent]
      i = parent
    end
    @items[i] = item
  end

  def pop
    top = @items[0]
    @size -= 1
    @items[0] = @items[@size]
    i = 0
    while (child = 2 * i + 1) < @size
      child += 1 if child + 1 < @size && @items[child + 1] < @items[child]
      break unless @items[child] < @items[i]
      @items[i], @items[child] = @items[child], @items[i]
      i = child
    end
    top
  end
end

W = 90
DX = [1, 0, -1, 0].freeze
DY = [0, 1, 0, -1].freeze
delay = Array.new(W) { |y| Array.new(W) { |x| 1 + (x * x + y * 7 + x * y) % 9 } }
result = [0, 417, 2222, 4095, 6001, 8099].map do |station|
  time = Array.new(W * W, 1 << 20)
  time[station] = 0
  frontier = Frontier.new
  frontier.push(station)
  until frontier.size == 0
    item = frontier.pop
    at = item & 0x3fff
    next if item >> 14 > time[at]
    for d in 0...4
      x = at % W + DX[d]
      y = at / W + DY[d]
      next if x < 0 || y < 0 || x >= W || y >= W
      t = time[at] + delay[y][x]
      if t < time[y * W + x]
        time[y * W + x] = t
        frontier.push(t << 14 | y * W + x)
      end
    end
  end
  time.max
end

raise "wrong result: #{result}" unless result == [598, 501, 433, 305, 430, 598]
p result
