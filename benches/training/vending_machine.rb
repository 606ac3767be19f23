# Feeds coins and button presses to a vending machine whose states are objects.

class State
  def coin(machine, value)
    machine.credit += value
    machine.state = PAYING
  end

  def press(machine, _slot); end
  def cancel(machine); end
end

class Paying < State
  def coin(machine, value)
    return machine.refund(value) if machine.full?
    super
  end

  def press(machine, slot)
    return if slot.nil? || !machine.affords?(slot)
    return cancel(machine) if slot.empty?
    machine.sell(slot)
    machine.state = WAITING if machine.credit.zero?
  end

  def cancel(machine)
    machine.refund(machine.credit)
    machine.credit = 0
    machine.state = WAITING
  end
end

WAITING = State.new
PAYING = Paying.new
COINS = [5, 10, 20, 50, 100].freeze

class Slot
  attr_accessor :price, :stock

  def initialize(price)
    self.price = price
    refill
  end

  def refill = self.stock = 12
  def empty? = stock <= 0
end

class Machine
  LIMIT = 250

  attr_accessor :state, :credit
  attr_reader :slots, :takings, :refunded

  def initialize
    @state = WAITING
    @slots = Array.new(9) { |i| Slot.new(45 + i * 15) }
    @credit = @takings = @refunded = 0
  end

  def coin(value) = @state.coin(self, value)
  def press(index) = @state.press(self, @slots[index])
  def cancel = @state.cancel(self)
  def full? = @credit >= LIMIT
  def affords?(slot) = @credit >= slot.price

  def refund(value)
    @refunded += value
  end

  def sell(slot)
    slot.stock -= 1
    @credit -= slot.price
    @takings += slot.price
  end
end

machine = Machine.new
seed = 5
1.upto(570_000) do |i|
  seed = (seed * 75 + 74) % 65_537
  action = seed % 16
  if action < 9
    machine.coin(COINS[seed % 5])
  elsif action < 15
    machine.press(seed % 11)
  else
    machine.cancel
  end
  machine.slots.each(&:refill) if i % 500 == 0
end
result = [machine.takings, machine.refunded]

raise "wrong result: #{result}" unless result == [6_830_040, 5_028_275]
p result
