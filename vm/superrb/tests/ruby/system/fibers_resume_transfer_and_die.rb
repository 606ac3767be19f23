counter = Fiber.new { |start| start += Fiber.yield(start) while start < 5; :done }
p counter.resume(1), counter.resume(2), counter.resume(9), counter.alive?
p((counter.resume rescue $!))

root = Fiber.current
second = Fiber.new { |value| root.transfer([:second, value]) }
p Fiber.new { second.transfer(:first) }.transfer

guarded = Fiber.new do
  Fiber.yield
rescue IOError => error
  Fiber.yield error.message
ensure
  puts "cleaned up"
end
guarded.resume
p guarded.raise(IOError, "from outside"), guarded.kill.alive?

Fiber[:depth] = 1
p Fiber.new { Fiber[:depth] += 1 }.resume, Fiber[:depth]
