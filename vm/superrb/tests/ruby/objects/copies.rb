class Sheep
  attr_accessor :wool
  def initialize_copy(original) = (@wool = original.wool.dup)
end
dolly = Sheep.new
dolly.wool = +"white"
def dolly.fame = :high
dolly.freeze
p [dolly.dup.frozen?, dolly.clone.frozen?, dolly.clone(freeze: false).frozen?]
p [dolly.dup.respond_to?(:fame), dolly.clone.fame, dolly.dup.wool.equal?(dolly.wool)]

class Counter
  START = 3
  @instances = 0
  def self.describe = "counter"
  def value = START
end
Twin = Counter.dup
Twin.define_method(:extra) { 1 }
p [Twin.name, Twin.describe, Twin.new.value, Twin.instance_variables, Counter.method_defined?(:extra)]
p [1.dup, nil.clone, :a.dup, 2.5.clone]
p 100.times.map { Object.new.object_id }.uniq.size
