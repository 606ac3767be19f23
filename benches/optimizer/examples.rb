# Small loops that each give one pass something to do.
#
#   examples.rb            lists each one's name and pass
#   examples.rb time NAME  prints its nanoseconds per iteration
#   examples.rb show NAME  prints it as a program of 1,000 iterations
require_relative "timing"

SUPPORT = "class Point; def initialize(x, y) = (@x, @y = x, y); def x = @x; end"
EXAMPLES = {
  "range" => ["peephole", 'x = ("a".."z")'],
  "splat" => ["peephole", 'x = [*["hello", "world"]]'],
  "self-assignment" => ["peephole", "x = input; x = x"],
  "concatenation" => ["peephole", "x = [*input, *[1, 2, 3, 4, 5]]"],
  "constants" => ["fold", "day = 24 * 60 * 60; x = i % (day * 7 + 1)"],
  "stores" => ["dead-code", "x = 0; y = 0; x = i; y = i"],
  "reader" => ["inline", "x = point.x"],
  "new" => ["opt-new", "x = Point.new(i, i)"]
}
SETUP = "point = Point.new(1, 2)"

command, name = ARGV
case command
when "time"
  eval SUPPORT
  puts nanoseconds(EXAMPLES.fetch(name).last, [0], SETUP)
when "show"
  puts SUPPORT, loop_source(EXAMPLES.fetch(name).last, SETUP), "repeat([0], 1000)"
else
  EXAMPLES.each { |name, (pass, code)| puts [name, pass, code].join("\t") }
end
