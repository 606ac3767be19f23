# Defaults, destructuring, forwarding and bare super see the parameters that Ruby gives them.
def all(a, (b, *c), d = a + 1, *e, f, g: d * 2, h:, **i, &j) = [a, b, c, d, e, f, g, h, i, j&.call]
def forward(first, ...) = all(first, ...)
def anonymous(*, **, &) = all(*, 0, **, &)
p all(1, [2, 3], 4, h: 5), forward(1, 2, 3, 4, 5, h: 6, z: 7) { 8 }, anonymous(1, 2, h: 3)

class Base
  def show(*rest, **keywords) = [rest, keywords, (yield if block_given?)]
end

class Derived < Base
  def show(a, b = 2, *c, d, e: 5, **f)
    a = :changed
    [[1].map { super }.first, super(a), super(&nil)]
  end
end
Derived.new.show(1, 4, g: 6) { :block }.each { p it }

def spread = yield([1, 2])
p spread { |a| a }, spread { |a,| a }, spread { |a, b| b }, spread { |*a| a }, spread { |a = 0, *b| b }
p spread { it }, spread { _1 }, spread { _2 }, spread { |a, k: 1| a }, spread { |_, _| _ }

def passes(&block) = block ? spread(&block) : :none
def calls(&block) = block.call(1) + [2].sum { block.call(it) }
def keeps(&block) = [block.class, block.equal?(block)]
def replaces(&block) = (block = proc { :new }; [block.call, yield])
p passes, passes { |a, b| a + b }, calls { it * 10 }, keeps {}, replaces { :old }
p((calls rescue $!.class))

convertible = Object.new
def convertible.to_ary = [:x, :y]
lone = [[1, 2, 3, 4], [1], [], nil, 5, convertible]
2.times { p lone.map { |a, b| c ||= 0; [a, b, c] }, lone.map { |a, (b, c), d| [a, b, c, d] } }
p((2.times.map { spread(&->(a, b) { a }) } rescue $!.class))

def exposes(&block) = proc {}.binding.local_variable_get(:block).call
p exposes { :seen }
