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
    return __coerced(:remainder, other) unless Numeric === other || other.respond_to?(:coerce)

    this, other = Numeric === other ? [self, other] : other.coerce(self)
    left = this % other
    return left unless !(left == 0) && ((this < 0 && other > 0) || (this > 0 && other < 0))

    Float === other && other.infinite? ? this : left - other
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

  # Keywords arrive as a last argument, which keeps the common call quick.
  def step(limit = (count = 0; nil), stride = (count ||= 1; 1), options = (count ||= 2; nil), &block)
    unless count && Integer === self && Integer === limit && Integer === stride && stride > 0 && block_given?
      return __step([limit, stride, options].first(count || 3), &block)
    end

    index = self
    while index <= limit
      yield index
      index += stride
    end
    self
  end

  def __step(arguments, &block)
    limit, stride = __step_terms(arguments)
    raise ArgumentError, "step can't be 0" if stride == 0
    return __step_sequence(arguments, limit, stride.nil? ? 1 : stride) unless block_given?
    raise TypeError, "step must be numeric" if stride.nil? && !(Hash === arguments.last)

    stride ||= 1
    Enumerator::ArithmeticSequence.__each(self, limit, stride, false, &block)
    self
  end

  def __step_terms(arguments)
    options = Hash === arguments.last ? arguments.last : {}
    count = __length(arguments) - (Hash === arguments.last ? 1 : 0)
    raise ArgumentError, "wrong number of arguments (given #{count}, expected 0..2)" if count > 2

    options.each_key { |key| raise ArgumentError, "unknown keyword: #{key.inspect}" unless key == :to || key == :by }
    raise ArgumentError, "to is given twice" if options.key?(:to) && count > 0
    raise ArgumentError, "step is given twice" if options.key?(:by) && count > 1

    [count > 0 ? arguments[0] : options[:to], count > 1 ? arguments[1] : options.fetch(:by, 1)]
  end

  def __step_sequence(arguments, limit, stride)
    return to_enum(:step, *arguments) { 0 > stride } unless Numeric === stride && (limit.nil? || Numeric === limit)

    Enumerator::ArithmeticSequence.__create(self, :step, arguments, self, limit, stride, false)
  end
end
