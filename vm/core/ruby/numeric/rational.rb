# A fraction in lowest terms, with a positive denominator.
class Rational
  # The number at the start of a text, and what follows it. The number is nil if there is none.
  def self.__scan(text)
    found = %r{\A\s*([-+]?)(\d+(?:_\d+)*)?(?:\.(\d+(?:_\d+)*))?(?:(?<=\d)\.?[eE]([-+]?\d+(?:_\d+)*)|(?<=\d)\.)?(?:/(\d+(?:_\d+)*(?:\.\d+)?))?}.match(text)
    sign, whole, fraction, exponent, denominator = found.captures
    return [nil, text] unless whole || fraction

    value = "#{sign}#{whole}#{fraction}".to_i.to_r * 10**(exponent.to_i - fraction.to_s.count("0-9"))
    [denominator ? value / __scan(denominator)[0] : value, found.post_match]
  end

  # What `Kernel#Rational` does.
  def self.__from(numerator, denominator = (whole = true), exception: true)
    return Rational.__reduced(numerator, denominator) if Integer === numerator && Integer === denominator
    return Rational.__convert(numerator) if whole

    parts = [numerator, denominator].map { |part| Numeric === part && !(Float === part) ? part : Rational.__convert(part) }
    parts[0].quo(parts[1])
  rescue StandardError
    raise if exception
  end

  def self.__convert(value)
    case value
    when Rational then value
    when Integer, Float then value.to_r
    when nil then raise TypeError, "can't convert nil into Rational"
    when String
      raise ArgumentError, "string contains null byte" if value.include?("\0")

      number, rest = __scan(value)
      number && rest.strip.empty? ? number : raise(ArgumentError, "invalid value for convert(): #{value.inspect}")
    else
      name = __class_name(value)
      unless (answer = __ask(value, :to_r))
        answer = __ask(value, :to_str) || __ask(value, :to_int)
        return __convert(answer[0]) if answer && (String === answer[0] || Integer === answer[0])

        raise TypeError, "can't convert #{name} into Rational"
      end
      exact = answer[0]
      Rational === exact ? exact : raise(TypeError, "can't convert #{name} to Rational (#{name}#to_r gives #{__class_name(exact)})")
    end
  end

  def numerator = @__numerator
  def denominator = @__denominator

  def +(other)
    case other
    when Rational, Integer
      Rational.__reduced(@__numerator * other.denominator + other.numerator * @__denominator, @__denominator * other.denominator)
    when Float then to_f + other
    else __coerced(:+, other)
    end
  end

  def -(other) = __plain?(other) ? self + -other : __coerced(:-, other)

  def *(other)
    case other
    when Rational, Integer then Rational.__reduced(@__numerator * other.numerator, @__denominator * other.denominator)
    when Float then to_f * other
    else __coerced(:*, other)
    end
  end

  def /(other)
    case other
    when Rational, Integer then Rational.__reduced(@__numerator * other.denominator, @__denominator * other.numerator)
    when Float then to_f / other
    else __coerced(:/, other)
    end
  end
  alias quo /

  def **(other)
    other = other.numerator if Rational === other && other.denominator == 1
    case other
    when Integer
      return Rational.__exactly(@__numerator**other, @__denominator**other) if other >= 0

      Rational.__reduced(@__denominator**-other, @__numerator**-other)
    when Rational then self == 1 ? self : self == 0 ? self**other.numerator : to_f**other.to_f
    when Float then to_f**other
    else __coerced(:**, other)
    end
  end

  def <=>(other)
    case other
    when Rational, Integer then @__numerator * other.denominator <=> other.numerator * @__denominator
    when Float then to_f <=> other
    else __compare_coerced(:<=>, other)
    end
  end

  def ==(other) = __plain?(other) ? (self <=> other) == 0 : other == self ? true : false
  def __plain?(other) = Rational === other || Integer === other || Float === other
  def hash = [Rational, @__numerator, @__denominator].hash

  def coerce(other)
    case other
    when Rational, Integer then [other.to_r, self]
    when Float then [other, to_f]
    when Complex then Integer === other.imaginary && other.imaginary == 0 ? [Rational(other.real), self] : [other, to_c]
    else raise TypeError, "#{other.class} can't be coerced into Rational"
    end
  end

  def -@ = Rational.__exactly(-@__numerator, @__denominator)
  def abs = @__numerator < 0 ? -self : self
  alias magnitude abs
  def fdiv(other) = other == 0 ? self / 0.0 : (self / other).to_f
  def zero? = @__numerator == 0
  def positive? = @__numerator > 0
  def negative? = @__numerator < 0

  def floor(digits = 0) = __round(:floor, digits)
  def ceil(digits = 0) = __round(:ceil, digits)
  def truncate(digits = 0) = __round(:truncate, digits)
  def round(digits = 0, half: nil) = __round(:round, digits, half)

  def __round(mode, digits, half = nil)
    raise TypeError, "not an integer" unless Integer === digits
    return @__numerator.__round_fraction(@__denominator, mode, half:) if digits == 0

    scale = 10.to_r**digits
    rounded = (self * scale).__round(mode, 0, half) / scale
    digits < 0 ? rounded.to_i : rounded
  end

  def to_i = truncate
  def to_f = @__numerator.fdiv(@__denominator)
  def to_r = self
  def to_s = "#{@__numerator}/#{@__denominator}".force_encoding(Encoding::US_ASCII)
  def inspect = "(#{self})".force_encoding(Encoding::US_ASCII)
  private def marshal_dump = [@__numerator, @__denominator]

  def rationalize(tolerance = (exact = true))
    return self if exact || tolerance == 0
    return -(-self).rationalize(tolerance) if negative?

    __simplest(self - tolerance.abs.to_r, self + tolerance.abs.to_r)
  end

  # The simplest fraction in an interval, by the continued fraction that its ends share.
  def __simplest(low, high)
    whole = low.ceil
    whole < high ? whole.to_r : whole - 1 + 1 / __simplest(1 / (high - whole + 1), 1 / (low - whole + 1))
  end
end

class String
  def to_r = Rational.__scan(self)[0] || 0.to_r
end
