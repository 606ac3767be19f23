queue = SizedQueue.new(1)
producer = Thread.new { 3.times { |number| queue << number }; queue.close }
p Thread.new { Enumerator.produce { queue.pop }.take_while(&:itself) }.value, producer.join.status

# A thread may wait inside an enumerator's fiber.
items = Queue.new
reader = Thread.new { Enumerator.new { |out| out << items.pop }.next }
Thread.pass until reader.stop?
items << :item
p reader.value

lock, condition, ready = Mutex.new, ConditionVariable.new, false
waiter = Thread.new { lock.synchronize { condition.wait(lock) until ready; :woken } }
Thread.pass until waiter.stop?
lock.synchronize { ready = true; condition.signal }
p waiter.value

sleeper = Thread.new { lock.lock; begin; sleep; ensure; puts "ensured"; end }
Thread.pass until sleeper.stop?
p sleeper.kill.join.alive?, lock.locked?

IO.pipe do |input, output|
  writer = Thread.new { output.write("x" * 200_000); output.close }
  p input.read.size
  writer.join
end

begin
  Queue.new.pop
rescue Exception => error
  puts error.message.lines.first
end
