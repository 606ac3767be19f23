class Float
  def coerce(other) = [Float(other), self]
  def quo(other) = self / other
  alias fdiv quo
  def numerator = finite? ? to_r.numerator : self
  def denominator = finite? ? to_r.denominator : 1
  def arg = nan? ? self : self < 0 || 1 / self < 0 ? Math::PI : 0
  alias angle arg
  alias phase arg

  def to_r
    fraction, exponent = Math.frexp(self)
    Math.ldexp(fraction, MANT_DIG).to_i.to_r * 2**(exponent - MANT_DIG)
  end

  # With no tolerance, the simplest fraction that rounds to this float.
  def rationalize(tolerance = (exact = true))
    return to_r.rationalize(tolerance) unless exact

    exponent = Math.frexp(self)[1] - MANT_DIG
    exponent >= 0 || self == 0 ? to_r : to_r.rationalize(Rational(1, 2 << -exponent))
  end
end
