# Propagates signals through an adder built from gates: an object graph, observers, flags and tiny methods.

ADDITIONS = 6800
BITS = 16

class Wire
  attr_reader :high

  def initialize
    @high = false
    @listeners = []
  end

  def connect(gate) = @listeners << gate

  def drive(high)
    return if high == @high

    @high = high
    @listeners.each { |gate| gate.wake }
  end
end

class Gate
  attr_accessor :following
  attr_reader :output

  def initialize(circuit, first, second)
    @circuit = circuit
    @first = first
    @second = second
    @output = Wire.new
    @waiting = false
    @following = nil
    [first, second].each { |wire| wire.connect(self) }
    wake
  end

  def waiting? = @waiting

  def wake
    return self if waiting?

    @waiting = true
    @circuit.enqueue(self)
  end

  def fire
    @waiting = false
    output.drive(level)
  end
end

class And < Gate
  def level = @first.high && @second.high
end

class Or < Gate
  def level = @first.high || @second.high
end

class Nand < And
  def level = !super
end

class Circuit
  attr_reader :firings

  def initialize
    @head = @tail = nil
    @firings = 0
  end

  def gate(kind, first, second) = kind.new(self, first, second).output
  def exclusive(a, b) = gate(And, gate(Or, a, b), gate(Nand, a, b))

  def full_adder(a, b, carry)
    half = exclusive(a, b)
    return exclusive(half, carry), gate(Or, gate(And, a, b), gate(And, half, carry))
  end

  def enqueue(gate)
    gate.following = nil
    @tail.following = gate if @head
    @head ||= gate
    @tail = gate
  end

  def settle
    while @head
      gate = @head
      @head = gate.following
      gate.fire
      @firings += 1
    end
  end
end

circuit = Circuit.new
left, right = Array.new(2) { Array.new(BITS) { Wire.new } }
carry = Wire.new
outputs = left.zip(right).map do |a, b|
  sum, carry = circuit.full_adder(a, b, carry)
  sum
end

ADDITIONS.times do |n|
  a, b = n * 7919 % 32_768, n * n % 32_749
  BITS.times { |bit| left[bit].drive(a[bit] == 1) }
  BITS.times { |bit| right[bit].drive((b >> bit).odd?) }
  circuit.settle
  sum = outputs.reverse.inject(0) { |number, wire| number * 2 + (wire.high ? 1 : 0) }
  raise "#{a} + #{b} gave #{sum}" unless sum == a + b
end

result = circuit.firings

raise "wrong result: #{result}" unless result == 810_592
p result
