def scope(counter) = binding
kept = scope(1)
kept.eval("counter += 1; fresh = :new")
kept.local_variable_set(:if, :keyword)
p kept.local_variables.sort, kept.eval("[counter, fresh]"), kept.local_variable_get(:if)
eval("hidden = 1")
p defined?(hidden), eval("[__FILE__, __LINE__]", nil, "given.rb", 7), TOPLEVEL_BINDING.local_variable_defined?(:kept)

class Box
  SIZE = 3
  def initialize = (@content = :toy)
end
Box.class_eval("def size = SIZE")
Box.class_eval { def weight = 2 }
Box.instance_eval { def build = new }
p Box.build.size, Box.new.weight, Box.new.instance_eval("@content"), Box.new.instance_exec(1) { |n| [@content, n] }

p(catch(:outer) do
  catch(:inner) { throw :outer, :far }
ensure
  puts "unwound"
end)
begin
  throw :nowhere
rescue UncaughtThrowError => error
  p error.message, error.tag
end
