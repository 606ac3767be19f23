# Screens insurance applications with rules composed from small specification objects.

Address = Struct.new(:zone, :flooded)

class Applicant
  attr_accessor :age, :claims, :address, :guarantor

  def young? = age < 25
  def senior? = age >= 70
  def clean? = claims.nil? || claims.zero?
  def guaranteed? = !!guarantor&.clean?
end

class Rule
  def &(other) = Both.new(self, other)
  def |(other) = Either.new(self, other)
  def negate = Negation.new(self)
end

class Pair < Rule
  def initialize(left, right)
    super()
    @left = left
    @right = right
  end
end

class Both < Pair
  def met_by?(person)
    @left.met_by?(person) && @right.met_by?(person)
  end
end

class Either < Pair
  def met_by?(person)
    @left.met_by?(person) || @right.met_by?(person)
  end
end

class Negation < Rule
  def initialize(rule)
    @rule = rule
  end

  def met_by?(person)
    !@rule.met_by?(person)
  end
end

class RiskyAge < Rule
  def met_by?(person)
    person.young? || person.senior?
  end
end

class Trusted < Rule
  def met_by?(person)
    person.clean? || person.guaranteed?
  end
end

class SafeHome < Rule
  def met_by?(person)
    return false unless person.address
    person.address.zone < 4 && !person.address.flooded
  end
end

age, trust, home = RiskyAge.new, Trusted.new, SafeHome.new
tiers = [age.negate & trust & home, trust & (home | age.negate), home | trust]
counts = [0, 0, 0, 0]
previous = nil
100_000.times do |n|
  person = Applicant.new
  person.age = 18 + n * 13 % 67
  person.claims = n % 4 if n % 3 != 0
  person.address = Address.new(n % 7, n % 11 == 0) unless n % 13 == 0
  person.guarantor = previous if n % 5 == 0
  tier = tiers.index { |rule| rule.met_by?(person) }
  counts[tier || 3] += 1
  previous = person
end
result = counts

raise "wrong result: #{result}" unless result == [18_237, 28_753, 30_462, 22_548]
p result
