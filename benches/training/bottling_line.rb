# Moves bottles along a chain of stations joined by bounded linked queues.

class Bottle
  attr_accessor :volume, :capped, :link

  def initialize
    @volume = 0.0
    @capped = false
    @link = nil
  end

  def good?
    capped && volume > 0.495 && volume < 0.508
  end
end

class Belt
  CAPACITY = 4

  def initialize
    @head = @tail = nil
    @length = 0
  end

  def empty? = @head.nil?
  def full? = @length >= CAPACITY

  def put(bottle)
    bottle.link = nil
    @tail ? @tail.link = bottle : @head = bottle
    @tail = bottle
    @length += 1
  end

  def take
    return nil if empty?
    bottle = @head
    @head = bottle.link
    @tail = nil unless @head
    @length -= 1
    bottle
  end
end

class Station
  attr_reader :inbox, :successor, :done

  def initialize(period, successor)
    @period = period
    @successor = successor
    @inbox = Belt.new
    @wait = @done = 0
  end

  def blocked?
    successor && successor.inbox.full?
  end

  def step
    return @wait -= 1 if @wait > 0
    return if blocked?
    bottle = inbox.take or return
    process(bottle)
    successor.inbox.put(bottle) if successor
    @wait = @done % @period
  end

  def process(_bottle)
    @done += 1
  end
end

class Filler < Station
  def process(bottle) = bottle.volume = 0.49 + super % 11 * 0.002
end

class Capper < Station
  def process(bottle) = bottle.capped = super % 29 != 0
end

class Packer < Station
  def process(bottle) = bottle.good? && super
end

packer = Packer.new(2, nil)
washer = Station.new(2, Filler.new(3, Capper.new(4, packer)))
99_000.times do
  washer.inbox.put(Bottle.new) unless washer.inbox.full?
  station = washer
  while station
    station.step
    station = station.successor
  end
end
result = [washer.done, packer.done]

raise "wrong result: #{result}" unless result == [39_607, 20_855]
p result
