# Splits and recovers secrets with polynomials over a prime field: integer arithmetic in counted loops.

SECRETS = 950
PRIME = 1_000_003

def power(base, exponent)
  product = 1
  while exponent > 0
    product = product * base % PRIME if exponent % 2 == 1
    base = base * base % PRIME
    exponent /= 2
  end
  product
end

def common_divisor(a, b)
  a, b = b, a % b while b != 0
  a
end

def digit_sum(number)
  number < 10 ? number : number % 10 + digit_sum(number / 10)
end

class Polynomial
  attr_reader :terms

  def initialize(terms)
    @terms = terms
  end

  def degree
    @terms.length - 1
  end

  def [](index)
    index > degree ? 0 : @terms[index]
  end

  def at(x)
    value = 0
    degree.downto(0) { |i| value = (value * x + @terms[i]) % PRIME }
    value
  end

  def +(other)
    Polynomial.new((0..[degree, other.degree].max).map { |i| (self[i] + other[i]) % PRIME })
  end

  def *(other)
    a = terms
    b = other.terms
    product = Array.new(a.size + b.size - 1, 0)
    0.upto(a.size - 1) do |i|
      0.upto(b.size - 1) do |j|
        product[i + j] += a[i] * b[j]
      end
    end
    product.map! { |term| term % PRIME }
    self.class.new(product)
  end
end

def interpolate(shares)
  shares.reduce(Polynomial.new([0])) do |sum, (x, y)|
    basis = Polynomial.new([1])
    scale = 1
    shares.each do |other, _|
      next if other == x

      basis *= Polynomial.new([PRIME - other, 1])
      scale = scale * (x - other) % PRIME
    end
    sum + basis * Polynomial.new([y * power(scale, PRIME - 2) % PRIME])
  end
end

result = 0
(1..SECRETS).each do |secret|
  hidden = Polynomial.new(Array.new(10) { |i| power(secret + 1, i * 5 + 3) })
  shares = []
  3.step(300, 3) { |x| shares << [x, hidden.at(x)] }
  recovered = interpolate(shares[secret % 80, 10])
  raise "secret #{secret} was lost" unless recovered.terms == hidden.terms

  shares.each { |x, y| result += common_divisor(y, x * 360) + digit_sum(y) }
end

raise "wrong result: #{result}" unless result == 5_585_067
p result
