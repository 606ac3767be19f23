# Frames, scrambles and checks binary packets: bytes in strings, lookup tables and 32-bit arithmetic in locals.

PACKETS = 3200

module Codec
  MASK = 0xffff_ffff
  TABLE = Array.new(256) do |byte|
    8.times { byte = byte & 1 == 1 ? (byte >> 1) ^ 0xa6bc : byte >> 1 }
    byte
  end

  module_function

  def checksum(packet)
    sum = 0xffff
    packet.each_byte { |byte| sum = TABLE[(sum ^ byte) & 0xff] ^ (sum >> 8) }
    sum
  end

  def rotate(word, count)
    ((word << count) | (word >> (32 - count))) & MASK
  end

  def scramble!(packet, key)
    a = key
    b = key ^ 0x5bd1_e995
    i = 0
    length = packet.bytesize
    while i < length
      a = (a + b) & MASK
      b = rotate(b, 7) ^ a
      packet.setbyte(i, packet.getbyte(i) ^ (b >> 11 & 0xff))
      i += 1
    end
    packet
  end

  def encode(numbers)
    bytes = []
    numbers.each do |number|
      while number >= 0x80
        bytes << (number & 0x7f | 0x80)
        number >>= 7
      end
      bytes << number
    end
    bytes.pack("C*")
  end

  def decode(packet)
    numbers = []
    number = shift = 0
    packet.bytesize.times do |i|
      byte = packet.getbyte(i)
      number |= (byte & 0x7f) << shift
      shift += 7
      next unless (byte & 0x80).zero?

      numbers.push(number)
      number = shift = 0
    end
    numbers
  end

  def ones(word)
    count = 0
    until word == 0
      word &= word - 1
      count += 1
    end
    count
  end
end

result = 0
PACKETS.times do |sequence|
  readings = Array.new(90) { |n| (sequence * 7919 + n * n * 131) % (1 << (n % 24 + 1)) }
  packet = Codec.scramble!(Codec.encode(readings), sequence)
  result = Codec.rotate(result, 3) ^ Codec.checksum(packet)
  received = Codec.decode(Codec.scramble!(packet, sequence))
  raise "packet #{sequence} was damaged" if received != readings

  received.each { |reading| result ^= Codec.ones(reading) }
end

raise "wrong result: #{result}" unless result == 3_240_757_031
p result
