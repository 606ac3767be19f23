# Models a flash controller that remaps pages, collects blocks and keeps a checksum register.

class Flash
  PAGES = 16
  attr_reader :erases, :check, :moves

  def initialize(blocks)
    @blocks = blocks
    @valid = Array.new(blocks, 0)
    @live = Array.new(blocks, 0)
    @erases = Array.new(blocks, 0)
    @owner = Array.new(blocks * PAGES, 0)
    @map = []
    @block = @page = @moves = 0
    @check = 0xffff
  end

  def write(sector, byte)
    if (old = @map[sector])
      @valid[old >> 4] &= ~(1 << (old & 15))
      @live[old >> 4] -= 1
    end
    collect while @page == PAGES
    at = (@block << 4) | @page
    @map[sector] = at
    @owner[at] = sector
    @valid[@block] |= 1 << @page
    @live[@block] += 1
    @page += 1
    skip_live
    @check = ((@check << 5) ^ (@check >> 11) ^ byte ^ at) & 0xffff
  end

  def skip_live
    while @page < PAGES && (@valid[@block] >> @page) & 1 != 0
      @page += 1
      @moves += 1
    end
  end

  def collect
    best = 0
    b = 1
    while b < @blocks
      best = b if @live[b] * 4 + @erases[b] < @live[best] * 4 + @erases[best]
      b += 1
    end
    @erases[best] += 1
    @block = best
    @page = 0
    skip_live
  end
end

flash = Flash.new(32)
state = 1
90_000.times do |n|
  state ^= (state << 7) & 0xffff
  state ^= state >> 9
  state ^= (state << 8) & 0xffff
  flash.write(n & 3 == 0 ? state % 380 : state % 60, state & 0xff)
end
result = [flash.check, flash.moves, flash.erases.minmax]

raise "wrong result: #{result}" unless result == [22526, 120855, [408, 415]]
p result
