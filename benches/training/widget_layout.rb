# Lays out a tree of widgets at many window widths and finds the widget under the pointer.

class Widget
  attr_accessor :x, :y, :width, :height, :parent

  def place(x, y, width)
    @x = x
    @y = y
    @width = width
  end

  def right = x + width
  def bottom = y + height
  def depth = parent ? parent.depth + 1 : 0

  def contains?(px, py)
    px >= x && px < right && py >= y && py < bottom
  end

  def hit(px, py)
    contains?(px, py) ? self : nil
  end
end

class Label < Widget
  def initialize(letters)
    @letters = letters
  end

  def place(x, y, width)
    super
    self.height = (@letters * 7 / width + 1) * 12
  end
end

class Container < Widget
  def initialize(children)
    @children = children
    children.each { |child| child.parent = self }
  end

  def hit(px, py)
    return unless super
    @children.each do |child|
      found = child.hit(px, py)
      return found if found
    end
    self
  end
end

class Column < Container
  def place(x, y, width)
    super
    cursor = y + 2
    @children.each do |child|
      child.place(x + 2, cursor, width - 4)
      cursor = child.bottom + 2
    end
    @height = cursor - y
  end
end

class Row < Container
  def place(x, y, width)
    super
    share = width / @children.length
    @height = 0
    @children.each_index do |i|
      child = @children[i]
      child.place(x + i * share, y, share)
      @height = child.height if child.height > @height
    end
  end
end

def build(level, n)
  return Label.new(5 + n % 40) if level == 0
  (level.even? ? Column : Row).new(Array.new(3) { |i| build(level - 1, n * 3 + i) })
end

window = build(4, 1)
heights = depths = 0
1400.times do |i|
  window.place(0, 0, 400 + i % 500)
  heights += window.height
  20.times do |j|
    widget = window.hit(j * 37 % 600, (i + j * 53) % 400)
    depths += widget.depth unless widget.nil?
  end
end
result = [heights, depths]

raise "wrong result: #{result}" unless result == [717_964, 77_197]
p result
