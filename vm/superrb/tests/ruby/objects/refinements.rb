module Shouting
  refine String do
    def shout = "#{upcase}!"
    def length = super * 10
  end

  refine Integer do
    def +(other) = "#{self} and #{other}"
    def shout = to_s.shout
  end
end

def before = "abc".length

module Inside
  using Shouting

  def self.mixed = 30.times.flat_map { ["a", 1].map { |item| item.shout } }.uniq
  p "abc".length, 1 + 2, %w[x y].map(&:shout), "z".send(:shout), Module.used_modules
end

p Inside.mixed, before, "abc".length, 1 + 2, "a".respond_to?(:shout), Shouting.refinements.map(&:target)
