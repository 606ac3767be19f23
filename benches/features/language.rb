# Calls, blocks, variables and control flow.
class Shape
  SIDES = 4
  @@made = 0
  attr_accessor :width

  def self.tally = @tally = (@tally || 0) + 1
  def initialize(width = 1, height: 1) = (@width, @height = width, height)
  def area = @width * @height
  def count = @@made += 1
  def options(first: 1, second: 2) = first + second
  def rest(*items) = items.size
  def forward(...) = options(...)
  def pass(&block) = once(&block)
  def keep(&block) = @block = block
  def once = yield(1)
  def first_even(items) = items.each { |item| return item if item.even? }
  def method_missing(name, *) = name == :ghost ? 1 : super
  def respond_to_missing?(name, _private) = name == :ghost
  define_method(:defined) { |item| item }
end

class Square < Shape
  def area = super + 1
end

SHAPE = Shape.new
SHAPES = [Shape.new, Square.new, Class.new(Shape).new, Class.new(Square).new].freeze

feature("call") { |input| input.size.times { SHAPE.area } }
feature("call, polymorphic") { |input| input.size.times { |index| SHAPES[index & 3].area } }
feature("call with keywords") { |input| input.size.times { |index| SHAPE.options(second: index) } }
feature("call with a rest parameter") { |input| input.size.times { |index| SHAPE.rest(index, index) } }
feature("call with forwarding") { |input| input.size.times { |index| SHAPE.forward(first: index) } }
feature("call with a keyword splat") { |input| { first: 2 }.then { |options| input.size.times { SHAPE.options(**options) } } }
feature("send") { |input| input.size.times { SHAPE.send(:area) } }
feature("define_method") { |input| input.size.times { |index| SHAPE.defined(index) } }
feature("method_missing") { |input| input.size.times { SHAPE.ghost } }
feature("respond_to?") { |input| input.size.times { SHAPE.respond_to?(:area) } }
feature("Method#call") { |input| SHAPE.method(:area).then { |area| input.size.times { area.call } } }
feature("new") { |input| input.size.times { |index| Shape.new(index, height: 2) } }
feature("dup") { |input| input.size.times { SHAPE.dup } }
feature("block passed on") { |input| input.size.times { SHAPE.pass { |item| item } } }
feature("block kept") { |input| input.size.times { |index| SHAPE.keep { index } } }
feature("lambda") { |input| input.size.times { |index| ->(item) { item + index }.call(1) } }
feature("instance_eval") { |input| input.size.times { SHAPE.instance_eval { @width } } }
feature("instance_variable_get") { |input| input.size.times { SHAPE.instance_variable_get(:@width) } }
feature("instance variable of a class") { |input| input.size.times { Shape.tally } }
feature("class variable") { |input| input.size.times { SHAPE.count } }
feature("constant") { |input| input.size.times { Shape::SIDES } }
feature("constant of a computed class") { |input| input.size.times { SHAPE.class::SIDES } }
feature("is_a?") { |input| input.words.each { |word| word.is_a?(Comparable) } }
feature("case on classes") { |input| input.words.each { |word| case word when Integer, Symbol then 1 when String then 2 end } }
feature("pattern matching") { |input| input.nested.each { |pair| pair in [Integer, Integer] } }
feature("multiple assignment") { |input| input.nested.each { |pair| _first, *_others = pair } }
feature("break") { |input| input.size.times { loop { break } } }
feature("return from a block") { |input| input.size.times { SHAPE.first_even([1, 2]) } }
feature("catch and throw") { |input| input.size.times { catch(:done) { throw :done } } }
feature("raise and rescue") { |input| input.size.times { raise ArgumentError rescue nil } }
feature("eval") { |input| [input.size, 50].min.times { eval("1 + 2") } }
feature("Fiber switch") { |input| Fiber.new { loop { Fiber.yield } }.then { |fiber| input.size.times { fiber.resume } } }
feature("Marshal") { |input| Marshal.load(Marshal.dump(input.table)) }
