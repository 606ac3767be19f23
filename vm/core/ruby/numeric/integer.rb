class Integer
  def times
    return to_enum(:times) { self < 0 ? 0 : self } unless block_given?

    index = 0
    while index < self
      yield index
      index += 1
    end
    self
  end

  def upto(limit)
    return to_enum(:upto, limit) { __span(self, limit) } unless block_given?

    index = self
    until index > limit
      yield index
      index += 1
    end
    self
  end

  def downto(limit)
    return to_enum(:downto, limit) { __span(limit, self) } unless block_given?

    index = self
    until index < limit
      yield index
      index -= 1
    end
    self
  end

  def __span(low, high)
    odd = Numeric === low ? high : low
    raise ArgumentError, "comparison of Integer with #{odd.nil? ? "nil" : odd.class} failed" unless Numeric === odd

    high < low ? 0 : high.infinite? || low.infinite? ? Float::INFINITY : (high - low).floor + 1
  end

  def [](index, length = nil)
    return __bit_field(index) if Range === index
    return length < 0 ? self >> index : (self >> index) & ((1 << length) - 1) if length

    index = __integer(index)
    index < 0 ? 0 : (self >> index) & 1
  end

  def __bit_field(range)
    first, last = range.begin, range.end
    if first.nil?
      return 0 if self & ((1 << (range.exclude_end? ? last : last + 1)) - 1) == 0

      raise ArgumentError, "The beginless range for Integer#[] results in infinity"
    end
    last.nil? || last < first ? self >> first : self[first, __integer(last) - first + (range.exclude_end? ? 0 : 1)]
  end

  def div(other)
    case other
    when Integer then self / other
    when Float, Rational then other == 0 ? raise(ZeroDivisionError, "divided by 0") : (self / other).floor
    else __coerced(:div, other)
    end
  end

  def coerce(other) = Integer === other ? [other, self] : super
  def ceildiv(other) = -div(0 - other)
  def lcm(other) = (divisor = gcd(other)) == 0 ? 0 : (self / divisor * other).abs
  def gcdlcm(other) = [gcd(other), lcm(other)]
  def integer? = true
  def denominator = 1
  def to_r = Rational.__exactly(self, 1)
  def rationalize(_tolerance = nil) = to_r
end
