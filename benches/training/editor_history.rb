# An editor's undo history on immutable lists and a home-made buffer: allocation, recursion and yielding.

EDITS = 32_000

class Cell
  attr_reader :head, :tail

  def initialize(head, tail)
    @head = head
    @tail = tail
  end

  def length = tail ? 1 + tail.length : 1
  def take(count) = Cell.new(head, count > 1 && tail ? tail.take(count - 1) : nil)
end

class Buffer
  attr_reader :size

  def initialize(capacity = 4)
    @items = Array.new(capacity)
    @size = 0
  end

  def empty? = @size == 0
  def at(index) = index < @size ? @items[index] : nil

  def add(item)
    grow if @size == @items.length
    @items[@size] = item
    @size += 1
    self
  end

  def each
    (0...@size).each { |i| yield @items[i] }
  end

  def find
    each { |item| return item if yield item }
    nil
  end

  def collect
    copy = Buffer.new
    each { |item| copy.add(yield(item)) }
    copy
  end

  private

  def grow
    larger = Array.new(@items.length * 2)
    @size.times { |i| larger[i] = @items[i] }
    @items = larger
  end
end

class Span
  attr_reader :start, :finish, :style

  def initialize(start, finish, style)
    @start = start
    @finish = finish
    @style = style
  end

  def covers?(position) = start <= position && position < finish
  def width = finish - start

  def shifted(position, amount)
    return self if @finish <= position

    Span.new(covers?(position) ? @start : @start + amount, @finish + amount, @style)
  end
end

class Editor
  attr_reader :spans, :history

  def initialize(spans)
    @spans = spans
    @history = nil
  end

  def type(position, amount)
    @history = Cell.new(@spans, @history&.take(12))
    @spans = @spans.collect { |span| span.shifted(position, amount) }
  end

  def undo
    @spans, @history = @history.head, @history.tail unless @history.nil?
  end

  def style_at(position)
    span = spans.find { |candidate| candidate.covers?(position) }
    span ? span.style : :plain
  end
end

spans = Buffer.new
24.times { |n| spans.add(Span.new(n * 50, n * 50 + 40, n % 3 == 0 ? :bold : :italic)) }
editor = Editor.new(spans)
bold = 0
EDITS.times do |edit|
  extent = editor.spans.at(23).finish
  editor.type(edit * 7919 % extent, edit % 4 + 1)
  editor.undo if edit % 3 == 0
  bold += 1 if editor.style_at(edit * 104_729 % extent) == :bold
end

result = [bold, editor.history.length, editor.spans.at(5).width]

raise "wrong result: #{result}" unless result == [8221, 13, 1258]
p result
