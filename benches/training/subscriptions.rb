# Bills subscribers day by day with date and money value objects and decorated price plans.

class Day
  include Comparable

  LENGTHS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].freeze

  attr_reader :year, :month, :day

  def initialize(year, month, day)
    @year, @month, @day = year, month, day
  end

  def leap?
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
  end

  def month_length
    month == 2 && leap? ? 29 : LENGTHS[month - 1]
  end

  def succ
    return Day.new(year, month, day + 1) if day < month_length
    month == 12 ? Day.new(year + 1, 1, 1) : Day.new(year, month + 1, 1)
  end

  def <=>(other)
    return year <=> other.year unless year == other.year
    month == other.month ? day <=> other.day : month <=> other.month
  end
end

class Money
  attr_reader :cents

  def initialize(cents)
    @cents = cents
  end

  def +(other) = self.class.new(cents + other.cents)
  def *(factor) = self.class.new((cents * factor).round)
end

class Plan
  def initialize(monthly)
    @monthly = monthly
  end

  def charge(date)
    @monthly * (1.0 / date.month_length)
  end
end

class Offer
  def initialize(plan, factor, ends: nil)
    @plan = plan
    @factor = factor
    @ends = ends
  end

  def active?(date)
    @ends.nil? || date < @ends
  end

  def charge(date)
    amount = @plan.charge(date)
    active?(date) ? amount * @factor : amount
  end
end

plans = Array.new(6) do |i|
  plan = Plan.new(Money.new(999 + i * 450))
  plan = Offer.new(plan, 0.75, ends: Day.new(2000 + i * 8, i + 1, 15)) if i.odd?
  i % 3 == 0 ? Offer.new(plan, 1.2) : plan
end
date = Day.new(1999, 1, 1)
revenue = Money.new(0)
31_000.times do
  plans.each { |plan| revenue += plan.charge(date) }
  date = date.succ
end
result = [revenue.cents, date.year, date.month, date.day]

raise "wrong result: #{result}" unless result == [12_983_129, 2083, 11, 16]
p result
