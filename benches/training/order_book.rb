# Matches buy and sell orders kept in linked lists sorted by price.

class Order
  attr_accessor :price, :quantity, :next_order

  def initialize(price, quantity)
    @price = price
    @quantity = quantity
    @next_order = nil
  end

  def filled?
    quantity == 0
  end
end

class Side
  attr_reader :best, :depth

  def initialize
    @best = nil
    @depth = 0
  end

  def add(order)
    previous = nil
    current = @best
    while current != nil && !better?(order.price, current.price)
      previous = current
      current = current.next_order
    end
    order.next_order = current
    if previous == nil
      @best = order
    else
      previous.next_order = order
    end
    @depth += 1
  end

  def match(order)
    value = 0
    until order.filled? || best.nil?
      break if better?(order.price, best.price)
      amount = order.quantity < best.quantity ? order.quantity : best.quantity
      order.quantity -= amount
      best.quantity -= amount
      value += amount * best.price
      remove_best if best.filled?
    end
    value
  end

  def remove_best
    @best = @best.next_order
    @depth -= 1
  end
end

class Bids < Side
  def better?(a, b) = a > b
end

class Asks < Side
  def better?(a, b) = a < b
end

turnover = resting = 0
seed = 11
640.times do
  bids = Bids.new
  asks = Asks.new
  200.times do
    seed = seed * 16_807 % 2_147_483_647
    order = Order.new(480 + seed % 41, 1 + seed % 23)
    own, other = seed.even? ? [bids, asks] : [asks, bids]
    turnover += other.match(order)
    own.add(order) unless order.filled?
  end
  resting += bids.depth + asks.depth
end
result = [turnover, resting]

raise "wrong result: #{result}" unless result == [286_729_113, 33_234]
p result
