# Plays a tile game: swaps neighbours, clears runs of three and lets the columns fall.

class Board
  attr_reader :score

  def initialize(width, height)
    @w = width
    @h = height
    @seed = 7
    @score = 0
    @cells = Array.new(height) { Array.new(width) { draw } }
  end

  def draw
    @seed = (@seed * 75 + 74) % 65_537
    @seed % 5 + 1
  end

  def swap(x, y)
    tmp = @cells[y][x]
    @cells[y][x] = @cells[y][x + 1]
    @cells[y][x + 1] = tmp
    settle while clear
  end

  def clear
    changed = false
    y = 0
    while y < @h
      x = 0
      while x < @w
        c = @cells[y][x]
        if c != 0 && x + 2 < @w && @cells[y][x + 1] == c && @cells[y][x + 2] == c
          @cells[y][x] = @cells[y][x + 1] = @cells[y][x + 2] = 0
          @score += c
          changed = true
        elsif c != 0 && y >= 2 && @cells[y - 1][x] == c && @cells[y - 2][x] == c
          3.times { |k| @cells[y - k][x] = 0 }
          @score += c * 2
          changed = true
        end
        x += 1
      end
      y += 1
    end
    changed
  end

  def settle
    @w.times do |x|
      to = y = @h - 1
      while y >= 0
        if @cells[y][x] > 0
          @cells[to][x] = @cells[y][x]
          to -= 1
        end
        y -= 1
      end
      to.downto(0) { |top| @cells[top][x] = draw }
    end
  end
end

board = Board.new(10, 12)
2200.times { |turn| board.swap(turn * 7 % 9, turn * 5 % 11) }
result = board.score

raise "wrong result: #{result}" unless result == 2918
p result
