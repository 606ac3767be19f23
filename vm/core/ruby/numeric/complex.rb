class Complex
  def self.rectangular(real, imaginary = 0) = __exactly(__real(real), __real(imaginary))

  def self.polar(magnitude, angle = 0)
    magnitude, angle = __real(magnitude), __real(angle)
    return __exactly(magnitude, 0) if angle.eql?(0) || magnitude.eql?(0)
    return __exactly(-magnitude, 0) if angle == Math::PI
    return __exactly(0, magnitude) if angle == Math::PI / 2

    __exactly(magnitude * Math.cos(angle), magnitude * Math.sin(angle))
  end

  class << self
    alias rect rectangular
  end

  # As `polar`, with the angle in units of pi, so that right angles are exact.
  def self.__half_turns(magnitude, turns)
    turns %= 2
    return __exactly(0.0, turns == 0.5 ? magnitude : -magnitude) if turns % 1 == 0.5

    polar(magnitude, turns * Math::PI)
  end

  def self.__real(value)
    value = value.real if Complex === value && value.imaginary == 0
    Numeric === value && value.real? ? value : raise(TypeError, "not a real")
  end

  # The number at the start of a text, and what follows it. The number is nil if there is none.
  def self.__scan(text)
    part = %r{(?:\d+(?:_\d+)*(?:\.\d+(?:_\d+)*)?|\.\d+)(?:[eE][-+]?\d+(?:_\d+)*)?(?:/\d+(?:_\d+)*)?}
    number = case text
             when /\A\s*([-+]?#{part})@([-+]?#{part})/ then polar(__part($1), __part($2))
             when /\A\s*([-+]?#{part}?)[ijIJ]/ then __exactly(0, __part($1))
             when /\A\s*([-+]?#{part})(?:([-+]#{part}?)[ijIJ])?/ then __exactly(__part($1), $2 ? __part($2) : 0)
             end
    [number, number ? $' : text]
  end

  def self.__part(text)
    return "#{text}1".to_i if text.count("0-9") == 0

    text.include?("/") ? text.to_r : text.count(".eE") > 0 ? text.to_f : text.to_i
  end

  # What `Kernel#Complex` does.
  def self.__from(real, imaginary = (alone = true; 0), exception: true)
    real, imaginary = Complex.__convert(real), Complex.__convert(imaginary)
    if alone
      return Numeric === real && !real.real? ? real : real.to_c if Numeric === real || real.respond_to?(:to_c)

      raise TypeError, "can't convert #{real.class} into Complex"
    end
    real, imaginary = [real, imaginary].map { |part| Complex === part && part.imaginary.eql?(0) ? part.real : part }
    return real + imaginary * Complex::I if Numeric === real && Numeric === imaginary && !(real.real? && imaginary.real?)

    Complex.rectangular(real, imaginary)
  rescue StandardError
    raise if exception
  end

  def self.__convert(value)
    raise TypeError, "can't convert nil into Complex" if value.nil?
    return value unless String === value
    raise ArgumentError, "string contains null byte" if value.include?("\0")

    number, rest = __scan(value)
    number && rest.strip.empty? ? number : raise(ArgumentError, "invalid value for convert(): #{value.inspect}")
  end

  def real = @__real
  def imaginary = @__imaginary
  alias imag imaginary
  def real? = false
  def rectangular = [@__real, @__imaginary]
  alias rect rectangular
  def polar = [abs, arg]
  def abs = Math.hypot(@__real, @__imaginary)
  alias magnitude abs
  def abs2 = @__real * @__real + @__imaginary * @__imaginary
  def arg = Math.atan2(@__imaginary, @__real)
  alias angle arg
  alias phase arg
  def conjugate = Complex.__exactly(@__real, -@__imaginary)
  alias conj conjugate
  def -@ = Complex.__exactly(-@__real, -@__imaginary)
  def finite? = @__real.finite? && @__imaginary.finite?
  def infinite? = @__real.infinite? || @__imaginary.infinite? ? 1 : nil
  def __scalar?(other) = Numeric === other && other.real?

  def +(other)
    return Complex.__exactly(@__real + other.real, @__imaginary + other.imaginary) if Complex === other

    __scalar?(other) ? Complex.__exactly(@__real + other, @__imaginary) : __coerced(:+, other)
  end

  def -(other)
    return Complex.__exactly(@__real - other.real, @__imaginary - other.imaginary) if Complex === other

    __scalar?(other) ? Complex.__exactly(@__real - other, @__imaginary) : __coerced(:-, other)
  end

  def *(other)
    if Complex === other
      Complex.__exactly(@__real * other.real - @__imaginary * other.imaginary, @__real * other.imaginary + @__imaginary * other.real)
    else
      __scalar?(other) ? Complex.__exactly(@__real * other, @__imaginary * other) : __coerced(:*, other)
    end
  end

  def /(other) = __divide(other, :quo)
  alias quo /
  def fdiv(other) = __divide(other, :fdiv)

  # Smith's method, which divides by the larger part first so that nothing overflows.
  def __divide(other, operator)
    if Complex === other
      real, imaginary = other.rectangular
      if real.abs > imaginary.abs
        ratio = imaginary.__send__(operator, real)
        parts, divisor = [@__real + @__imaginary * ratio, @__imaginary - @__real * ratio], real * (1 + ratio * ratio)
      else
        ratio = real.__send__(operator, imaginary)
        parts, divisor = [@__real * ratio + @__imaginary, @__imaginary * ratio - @__real], imaginary * (1 + ratio * ratio)
      end
    else
      return __coerced(operator, other) unless __scalar?(other)

      parts, divisor = rectangular, other
    end
    Complex.__exactly(*parts.map { |part| __lowest(part.__send__(operator, divisor)) })
  end

  def __lowest(number) = Rational === number && number.denominator == 1 ? number.numerator : number

  def **(other)
    other = other.real if Complex === other && other.imaginary.eql?(0)
    other = __lowest(other)
    return Complex.__exactly(1, 0) if other.eql?(0)
    return Complex.__exactly(0, 0) if Numeric === other && self == 0

    if Complex === other
      logarithm = Math.log(abs)
      Complex.polar(Math.exp(other.real * logarithm - other.imaginary * arg), arg * other.real + other.imaginary * logarithm)
    elsif Integer === other
      return (1.to_r / self)**-other if other < 0

      other == 1 ? self : other.odd? ? self * self**(other - 1) : (self * self)**(other / 2)
    else
      __scalar?(other) ? Complex.polar(abs**other, arg * other) : __coerced(:**, other)
    end
  end
  alias pow **

  def ==(other)
    return @__real == other.real && @__imaginary == other.imaginary ? true : false if Complex === other

    (__scalar?(other) ? @__real == other && @__imaginary == 0 : other == self) ? true : false
  end

  def <=>(other)
    return unless @__imaginary == 0 && Numeric === other

    Complex === other ? (@__real <=> other.real if other.imaginary == 0) : (@__real <=> other if other.real?)
  end

  def eql?(other) = Complex === other && @__real.class == other.real.class && @__imaginary.class == other.imaginary.class && self == other
  def hash = [Complex, @__real, @__imaginary].hash

  def coerce(other)
    return [other, self] if Complex === other

    __scalar?(other) ? [Complex.__exactly(other, 0), self] : raise(TypeError, "#{other.class} can't be coerced into Complex")
  end

  def denominator = @__real.denominator.lcm(@__imaginary.denominator)
  def numerator = Complex.__exactly(*rectangular.map { |part| part.numerator * (denominator / part.denominator) })
  def to_c = self
  def to_i = __only_real("Integer").to_i
  def to_f = __only_real("Float").to_f
  def to_r = (@__imaginary.eql?(0.0) ? @__real : __only_real("Rational")).to_r
  def rationalize(*tolerance) = __only_real("Rational").rationalize(*tolerance)

  def __only_real(type)
    Float === @__imaginary || @__imaginary != 0 ? raise(RangeError, "can't convert #{self} into #{type}") : @__real
  end

  def to_s = __format(:to_s)
  def inspect = "(#{__format(:inspect)})"

  def __format(conversion)
    negative = @__imaginary < 0 || (Float === @__imaginary && 1 / @__imaginary < 0)
    imaginary = @__imaginary.abs.__send__(conversion)
    "#{@__real.__send__(conversion)}#{negative ? "-" : "+"}#{imaginary}#{"*" unless imaginary.match?(/\d\z/)}i"
  end

  private def marshal_dump = rectangular
end

class String
  def to_c = Complex.__scan(self)[0] || 0.to_c
end
