class Cell
  attr_accessor :value

  def initialize(value) = @value = value
  def +(other) = @value + other
  def [](index) = @value + index
  def scaled(by: 2, plus: 0) = @value * 2 + plus - by
  def inspect = "Cell(#{@value.inspect})"
end

class WideCell < Cell
  def initialize(value)
    @extra = 1
    super
  end

  def scaled(**options) = super + @extra
end

def twice = [yield(1), yield(2)].last
def keep(&block) = $kept = block
def poke(scope, value) = scope.local_variable_set(:c, value)

def attempt
  p yield
rescue StandardError => error
  p error.class
end

$kept = proc { 0 }
$total = 0
LIMIT = 7

