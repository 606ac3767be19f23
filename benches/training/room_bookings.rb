# Books meeting rooms, keeping each room's reservations in a search tree of time spans.

class Span
  attr_reader :from, :to

  def initialize(from, to)
    @from, @to = from, to
  end

  def length
    @to - @from
  end

  def before?(other)
    @to <= other.from
  end

  def overlaps?(other)
    !before?(other) && !other.before?(self)
  end
end

class Room
  include Enumerable

  Node = Struct.new(:span, :left, :right)

  def free?(span)
    node = @root
    while node
      return false if node.span.overlaps?(span)
      node = span.before?(node.span) ? node.left : node.right
    end
    true
  end

  def book(span)
    @root = insert(@root, span)
    self
  end

  def each(&block)
    walk(@root, &block)
  end

  def height(node = @root)
    return 0 if node.nil?
    1 + [height(node.left), height(node.right)].max
  end

  private

  def insert(node, span)
    return Node.new(span) unless node
    if span.before?(node.span)
      node.left = insert(node.left, span)
    else
      node.right = insert(node.right, span)
    end
    node
  end

  def walk(node, &block)
    return if node.nil?
    walk(node.left, &block)
    yield node.span
    walk(node.right, &block)
  end
end

refused = minutes = heights = 0
140.times do |week|
  rooms = Array.new(3) { Room.new }
  300.times do |i|
    start = (i * i * 31 + week * i * 17 + i * 997) % 4001
    span = Span.new(start, start + 15 + i % 4 * 15)
    room = rooms.find { |candidate| candidate.free?(span) }
    room ? room.book(span) : refused += 1
  end
  rooms.each do |room|
    minutes += room.sum(&:length)
    heights += room.height
  end
end
result = [refused, minutes, heights]

raise "wrong result: #{result}" unless result == [14_367, 968_280, 4924]
p result
