# Emulates a made-up accumulator machine with a timer: masks, shifts and state in instance variables.

STEPS = 1_000_000

class Timer
  attr_reader :overflows

  def initialize
    @counter = @overflows = @shift = 0
  end

  def read(address) = address & 1 == 0 ? @counter >> 2 & 0xff : @shift & 0xff

  def tick(cycles)
    @counter += cycles
    @shift = (@shift << 1 | (@shift[6] ^ @shift[4] ^ 1)) & 0x7f
    return if @counter < 1024

    @counter -= 1024
    @overflows += 1
  end
end

class Microcontroller
  CARRY = 0x01
  ZERO = 0x02
  PORTS = 0xf8
  CYCLES = [2, 3, 3, 2, 2, 2, 1, 1, 2, 3, 4, 4, 1, 2, 3, 2].freeze
  UNARY = %i[invert swap_nibbles reverse_bits].freeze
  REVERSED = (0..255).map { |byte| (0..7).inject(0) { |bits, n| bits | byte[n] << 7 - n } }.freeze

  attr_reader :ram, :clock, :timer

  def initialize(rom)
    @rom = rom
    @ram = [0] * 256
    @stack = [0] * 8
    @timer = Timer.new
    @pc = @a = @x = @sp = @flags = @clock = 0
  end

  def step
    @opcode = fetch
    @operand = fetch
    execute
    @clock += CYCLES[@opcode & 0x0f]
    @timer.tick(CYCLES[@opcode & 0x0f])
  end

  private

  def fetch
    byte = @rom[@pc]
    @pc = (@pc + 1) & 0x3ff
    byte
  end

  def load(address)
    address >= PORTS ? @timer.read(address) : @ram[address]
  end

  def accumulate(value)
    @a = value & 0xff
    @flags = (value >> 8) & CARRY
    @flags |= ZERO if @a == 0
  end

  def invert = @a ^= 0xff
  def swap_nibbles = @a = (@a & 0x0f) << 4 | @a >> 4
  def reverse_bits = @a = REVERSED[@a]

  def execute
    case @opcode & 0x0f
    when 0x0 then accumulate(@a ^ @operand)
    when 0x1 then accumulate(@a + load((@operand + @x) & 0xff))
    when 0x2 then @ram[(@operand + @x) & 0xff] = @a
    when 0x3 then accumulate(@a + @operand + (@flags & CARRY))
    when 0x4 then accumulate(@a - @ram[@operand])
    when 0x5 then @flags &= ~ZERO
    when 0x6 then accumulate(@a << 1 | @flags & CARRY)
    when 0x7 then @a, @x = @x, @a
    when 0x8 then @pc = (@pc + 2 * (@operand & 7)) & 0x3ff if @flags & (CARRY | ZERO) != 0
    when 0x9 then @ram[@operand] = (@ram[@operand] + 1) & 0xff
    when 0xa
      @stack[@sp] = @a
      @sp = (@sp + 1) & 7
    when 0xb then @x = @stack[@sp = (@sp - 1) & 7]
    when 0xc then @x = (@x + 1) & 0xff
    when 0xd then send(UNARY[@operand % 3])
    when 0xe then @ram[@x] ^= @operand
    else @flags ^= CARRY
    end
  end
end

chip = Microcontroller.new(Array.new(1024) { |i| (i * i * 7 + i * 13) / 5 % 251 })
STEPS.times { chip.step }

result = [chip.clock, chip.timer.overflows, chip.ram.sum]

raise "wrong result: #{result}" unless result == [2_330_367, 2275, 30_280]
p result
