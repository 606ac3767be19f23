# Quotes parcels against a hierarchy of carriers: inheritance, mixins, super and polymorphic calls.

ROUNDS = 680

Parcel = Struct.new(:grams, :length, :width, :height, :zone, :fragile) do
  def volume
    length * width * height
  end

  def bulky?
    length > 60 || volume > 50_000
  end
end

module Insured
  def surcharge(parcel)
    parcel.fragile ? super + 150 : super
  end
end

class Carrier
  ZONE_FACTORS = { local: 2, national: 3, overseas: 7 }.freeze

  attr_reader :name, :wins

  def initialize(name, base)
    @name = name
    @base = base
    @wins = 0
  end

  def accepts?(_parcel)
    true
  end

  def quote(parcel)
    @base + billable_grams(parcel) * rate(parcel.zone) / 100 + surcharge(parcel)
  end

  def win!
    @wins += 1
  end

  protected

  def rate(zone) = ZONE_FACTORS[zone]
  def billable_grams(parcel) = parcel.grams
  def surcharge(_parcel) = 0
end

class Post < Carrier
  def accepts?(parcel)
    !parcel.bulky? && parcel.grams <= 5000
  end
end

class Courier < Carrier
  include Insured

  def initialize(name, base, divisor)
    super(name, base)
    @divisor = divisor
  end

  def billable_grams(parcel)
    [parcel.grams, parcel.volume / @divisor].max
  end
end

class Bicycle < Courier
  def accepts?(parcel) = parcel.zone == :local && super
  def rate(_zone) = 1
end

class Freight < Carrier
  include Insured

  def rate(zone)
    case zone
    when :local, :national then 1
    when :overseas then 2
    else raise ArgumentError, "unknown zone #{zone}"
    end
  end
end

zones = Carrier::ZONE_FACTORS.keys
parcels = (1..500).map do |n|
  Parcel.new(n * 37 % 9000 + 50, n % 70 + 5, n % 31 + 5, n % 43 + 2, zones[n % 3], n % 5 == 0)
end
carriers = [Post.new("post", 300), Courier.new("van", 320, 5), Bicycle.new("bike", 350, 3), Freight.new("ship", 520)]

revenue = 0
ROUNDS.times do
  parcels.each do |parcel|
    best = nil
    lowest = nil
    carriers.each do |carrier|
      next unless carrier.accepts?(parcel)

      price = carrier.quote(parcel)
      if lowest.nil? || price < lowest
        best = carrier
        lowest = price
      end
    end
    best.win!
    revenue += lowest
  end
end

result = [revenue, carriers.map { |carrier| carrier.wins }]

raise "wrong result: #{result}" unless result == [165_580_680, [144_840, 70_720, 51_000, 73_440]]
p result
