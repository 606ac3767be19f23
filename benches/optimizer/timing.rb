# Times a statement inside a `while` loop, whose own cost is included.
ITERATIONS = 200_000
ROUNDS = 5

def loop_source(statement, setup) = <<~RUBY
  def repeat(input, count)
    #{setup}
    i = 0
    while i < count
      #{statement}
      i += 1
    end
  end
RUBY

def seconds
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  yield
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

# The best round's time for one iteration.
def nanoseconds(statement, input, setup = "")
  runner = Class.new { class_eval loop_source(statement, setup) }.new
  Array.new(ROUNDS) { seconds { runner.repeat(input, ITERATIONS) } }.min * 1e9 / ITERATIONS
end
