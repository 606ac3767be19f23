class Numeric
  def coerce(other) = other.class == self.class ? [other, self] : [Float(other), Float(self)]
  def +@ = self
  def <=>(other) = equal?(other) || self == other ? 0 : nil
  def eql?(other) = self.class == other.class && self == other ? true : false
  def integer? = false
  def finite? = true
  def infinite? = nil
  def real? = true
  def zero? = self == 0 ? true : false
  def nonzero? = zero? ? nil : self
  def positive? = self > 0 ? true : false
  def negative? = self < 0 ? true : false
  def to_int = to_i
  def abs = self < 0 ? -self : self
  alias magnitude abs
  def dup = self

  def -@
    zero, this = coerce(0)
    zero - this
  end

  def clone(freeze: true)
    raise ArgumentError, "can't unfreeze #{self.class}" if freeze == false
    raise ArgumentError, "unexpected value for freeze: #{freeze.class}" unless freeze == true || freeze.nil?

    self
  end

  private def singleton_method_added(name)
    singleton_class.remove_method(name)
    raise TypeError, "can't define singleton method \"#{name}\" for #{self.class}"
  end

  def div(other) = 0 == other ? raise(ZeroDivisionError, "divided by 0") : (self / other).floor
  def fdiv(other) = Float(self) / other
  def %(other) = self - other * div(other)
  alias modulo %
  def divmod(other) = [div(other), self % other]

  def quo(other)
    return fdiv(other) if Float === other
    raise TypeError, "can't convert #{self.class} into Rational" unless respond_to?(:to_r)

    exact = to_r
    Rational === exact ? exact / other : raise(TypeError, "can't convert #{self.class} to Rational (#{self.class}#to_r gives #{exact.class})")
  end

  def remainder(other)
    return __coerced(:remainder, other) unless Numeric === other

    left = self % other
    return left unless !(left == 0) && ((self < 0 && other > 0) || (self > 0 && other < 0))

    Float === other && other.infinite? ? self : left - other
  end

  def floor(*digits) = Float(self).floor(*digits)
  def ceil(*digits) = Float(self).ceil(*digits)
  def round(*digits) = Float(self).round(*digits)
  def truncate(*digits) = Float(self).truncate(*digits)
  def numerator = to_r.numerator
  def denominator = to_r.denominator

  def real = self
  def imaginary = 0
  alias imag imaginary
  def conjugate = self
  alias conj conjugate
  def abs2 = self * self
  def arg = self < 0 ? Math::PI : 0
  alias angle arg
  alias phase arg
  def rectangular = [self, 0]
  alias rect rectangular
  def polar = [abs, arg]
  def to_c = Complex.__exactly(self, 0)
  def i = Complex.__exactly(0, self)

  def step(limit = (no_limit = true; nil), stride = (no_stride = true; 1), **options)
    arguments = no_limit ? [] : no_stride ? [limit] : [limit, stride] unless block_given?
    unless options.empty?
      unknown = options.keys - %i[to by]
      raise ArgumentError, "unknown keyword: #{unknown.first.inspect}" unless unknown.empty?
      raise ArgumentError, "to is given twice" if options.key?(:to) && !no_limit
      raise ArgumentError, "step is given twice" if options.key?(:by) && !no_stride

      limit = options.fetch(:to, limit)
      stride = options.fetch(:by, stride)
    end
    raise ArgumentError, "step can't be 0" if stride == 0
    return __step_sequence(arguments, options, limit, stride.nil? ? 1 : stride) unless block_given?
    raise TypeError, "step must be numeric" if stride.nil? && !options.key?(:by)

    stride ||= 1
    ascending = stride > 0
    index = self
    if Float === self || Float === limit || Float === stride
      to_f.__step_float(limit, stride) { |value| yield value }
    elsif ascending
      until limit && index > limit
        yield index
        index += stride
      end
    else
      until limit && index < limit
        yield index
        index += stride
      end
    end
    self
  end

  def __step_sequence(arguments, options, limit, stride)
    return to_enum(:step, *arguments, **options) { 0 > stride } unless Numeric === stride && (limit.nil? || Numeric === limit)

    Enumerator::ArithmeticSequence.__create(self, :step, options.empty? ? arguments : arguments << options, self, limit, stride, false)
  end

  # Multiplies rather than adds, so that rounding errors do not build up.
  def __step_float(limit, stride)
    stride = Float(stride)
    limit = limit ? Float(limit) : stride * Float::INFINITY
    return (yield self if stride > 0 ? self <= limit : self >= limit) if stride.infinite?

    slack = ((abs + limit.abs + (limit - self).abs) / stride.abs * Float::EPSILON)
    last = (limit - self) / stride + (slack > 0.5 ? 0.5 : slack)
    index = 0
    while index <= last
      value = index * stride + self
      yield((stride > 0 ? limit < value : value < limit) ? limit : value)
      index += 1
    end
  end
end
