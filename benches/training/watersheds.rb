# Divides a height map into drainage basins and floods it: grids, neighbour offsets, union-find and a work list.

SIDE = 300
NEIGHBOURS = [[0, 1], [1, 0], [0, -1], [-1, 0]].freeze

class Partition
  def initialize(size)
    @parent = (0...size).to_a
    @weight = Array.new(size, 1)
  end

  def find(item)
    while @parent[item] != item
      @parent[item] = @parent[@parent[item]]
      item = @parent[item]
    end
    item
  end

  def join(a, b)
    a = find(a)
    b = find(b)
    return false if a == b

    a, b = b, a if @weight[a] < @weight[b]
    @parent[b] = a
    @weight[a] += @weight[b]
    true
  end

  def largest = @weight.max
end

class Terrain
  def initialize(width, height)
    @width = width
    @height = height
    @cells = Array.new(height) { |y| Array.new(width) { |x| (x % 23 - 11).abs * (y % 17 - 8).abs + (x * y) % 5 } }
  end

  def inside?(x, y)
    x >= 0 && y >= 0 && x < @width && y < @height
  end

  def each_cell
    @height.times { |y| @width.times { |x| yield x, y, @cells[y][x] } }
  end

  def each_neighbour(x, y)
    NEIGHBOURS.each do |dx, dy|
      yield x + dx, y + dy if inside?(x + dx, y + dy)
    end
  end

  def basins
    partition = Partition.new(@width * @height)
    count = @width * @height
    each_cell do |x, y, level|
      outlet = -1
      each_neighbour(x, y) do |nx, ny|
        if @cells[ny][nx] < level
          level = @cells[ny][nx]
          outlet = ny * @width + nx
        end
      end
      count -= 1 if outlet >= 0 && partition.join(y * @width + x, outlet)
    end
    [count, partition.largest]
  end

  def flood(level)
    distance = Array.new(@height) { [nil] * @width }
    distance[8][11] = farthest = 0
    pending = [[11, 8]]
    while (cell = pending.shift)
      x, y = cell
      farthest = distance[y][x]
      each_neighbour(x, y) do |nx, ny|
        next if distance[ny][nx] || @cells[ny][nx] > level

        distance[ny][nx] = farthest + 1
        pending << [nx, ny]
      end
    end
    farthest
  end
end

terrain = Terrain.new(SIDE, SIDE)
result = terrain.basins + [4, 12, 25, 40, 60, 90].map { |level| terrain.flood(level) }

raise "wrong result: #{result}" unless result == [4508, 96, 577, 577, 579, 579, 579, 579]
p result
