def everything(a, b = 1, *c, d, e:, f: 2, **g, &h) = nil
def forwarding(a, ...) = nil
%i[everything forwarding].each { |name| p method(name).arity, method(name).parameters }
p [proc { |a, b = 1| }.arity, lambda { |a, b = 1| }.arity, proc { |*| }.arity, proc { it }.parameters, :size.to_proc.arity]

class Base
  def greet(name) = "hello #{name}"
end
class Loud < Base
  def greet(name) = super.upcase
  alias shout greet
  def respond_to_missing?(name, all) = name == :ghost
  def method_missing(name, *args) = [name, args]
end
shout = Loud.new.method(:shout)
p [shout.name, shout.original_name, shout.owner, shout.call("a"), Loud.new.method(:greet).super_method.call("b")]
p %w[c d].map(&shout), Loud.new.method(:ghost).call(1)
p Base.instance_method(:greet).bind_call(Loud.new, "e")
begin
  Loud.instance_method(:greet).bind(Base.new)
rescue TypeError => error
  puts error.message
end

add = ->(a, b, c) { a + b + c }
p add.curry[1][2][3], add.curry[1, 2][3], (:succ.to_proc >> :to_s.to_proc).call(1), (shout << :reverse.to_proc).call("ab")
