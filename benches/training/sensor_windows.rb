# Smooths sensor readings through a ring buffer and tells listeners of each new mean.

class Ring
  attr_reader :size

  def initialize(capacity)
    @items = Array.new(capacity)
    @capacity = capacity
    @head = 0
    @size = 0
  end

  def full?
    @size == @capacity
  end

  def <<(item)
    @items[(@head + @size) % @capacity] = item
    if full?
      @head = (@head + 1) % @capacity
    else
      @size += 1
    end
    self
  end

  def [](index)
    @items[(@head + index) % @capacity]
  end

  def each
    i = 0
    while i < size
      yield self[i]
      i += 1
    end
    self
  end

  def mean
    total = 0.0
    each { |value| total += value }
    total / size
  end
end

class Listener
  attr_reader :alarms

  def initialize(limit)
    @limit = limit
    @alarms = 0
    @ringing = false
  end

  def update(value)
    now = triggered?(value)
    @alarms += 1 if now && !@ringing
    @ringing = now
  end

  def triggered?(value)
    value > @limit
  end
end

class JumpListener < Listener
  def triggered?(value)
    last = @last
    @last = value
    !last.nil? && super((value - last).abs)
  end
end

window = Ring.new(8)
listeners = [Listener.new(22.0), Listener.new(24.5), JumpListener.new(0.35)]
86_000.times do |t|
  window << 20.0 + 4.0 * Math.sin(t * 0.05) + t * 7 % 13 * 0.2
  next unless window.full?
  mean = window.mean
  listeners.each { |listener| listener.update(mean) }
end
result = listeners.map(&:alarms)

raise "wrong result: #{result}" unless result == [717, 835, 7514]
p result
