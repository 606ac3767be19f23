# Locks and queues. Threads switch only where one waits, so none of this needs to be atomic.
class ClosedQueueError < StopIteration; end

class Thread::Mutex
  def locked? = !@__owner.nil?
  def owned? = Fiber.current.equal?(@__owner)

  def try_lock
    return false if @__owner

    @__owner = Fiber.current
    (@__thread = Thread.current).__locks << self
    true
  end

  def lock
    return self if try_lock
    raise ThreadError, "deadlock; recursive locking" if owned?
    if @__thread.equal?(Thread.current)
      raise ThreadError, "deadlock; lock already owned by another fiber belonging to the same thread"
    end

    Thread.__wait_until(@__waiters ||= []) { try_lock }
    self
  end

  def unlock
    raise ThreadError, "Attempt to unlock a mutex which is not locked" unless @__owner
    raise ThreadError, "Attempt to unlock a mutex which is locked by another thread/fiber" unless owned?

    locks = @__thread.__locks
    equal?(locks[-1]) ? locks.pop : locks.delete(self)
    __release
    self
  end

  def synchronize
    raise ThreadError, "must be called with a block" unless block_given?

    lock
    begin
      yield
    ensure
      unlock
    end
  end

  def sleep(timeout = nil)
    timeout &&= Thread.__seconds(timeout)
    start = Thread.__now
    unlock
    begin
      (Thread.__now - start).round if Thread.__block(timeout)
    ensure
      try_lock or Thread.handle_interrupt(Object => :never) { lock }
    end
  end

  def __release
    @__owner = @__thread = nil
    @__waiters&.shift&.__wake
  end
end

class Thread::ConditionVariable
  def initialize
    @__waiters = []
  end

  def wait(mutex, timeout = nil)
    @__waiters << Thread.current
    mutex.sleep(timeout)
  ensure
    @__waiters.delete(Thread.current)
  end

  def signal
    @__waiters.shift&.__wake
    self
  end

  def broadcast
    signal until @__waiters.empty?
    self
  end

  def marshal_dump = raise(TypeError, "can't dump #{self.class}")
end

class Thread::Queue
  def initialize(items = (empty = true))
    @__items = empty ? [] : IO.__try_convert(items, Array, :to_a)&.dup
    raise TypeError, "can't convert #{items.class} into Array" unless @__items

    @__readers = []
    @__writers = []
  end

  def push(item)
    raise ClosedQueueError, "queue closed" if @__closed

    @__items << item
    @__readers.shift&.__wake
    self
  end
  alias << push
  alias enq push

  def pop(nonblocking = false, timeout: nil)
    timeout = __timeout(timeout, nonblocking) unless timeout.nil?
    if @__items.empty?
      raise ThreadError, "queue empty" if nonblocking
      return unless Thread.__wait_until(@__readers, timeout) { @__closed || !@__items.empty? }
    end
    @__writers.shift&.__wake
    @__items.shift
  end
  alias shift pop
  alias deq pop

  def size = @__items.size
  alias length size

  def empty? = @__items.empty?
  def closed? = !!@__closed
  def num_waiting = @__readers.size + @__writers.size
  def freeze = raise(TypeError, "cannot freeze #{inspect}")
  def marshal_dump = raise(TypeError, "can't dump #{self.class}")

  def clear
    @__items.clear
    __wake_all(@__writers)
  end

  def close
    @__closed = true
    __wake_all(@__readers)
    __wake_all(@__writers)
  end

  def __wake_all(waiters)
    waiters.shift.__wake until waiters.empty?
    self
  end

  def __timeout(timeout, nonblocking)
    raise ArgumentError, "can't set a timeout if non_block is enabled" if nonblocking
    return timeout.to_f if Numeric === timeout

    raise TypeError, "no implicit conversion to float from #{String === timeout ? "string" : timeout.inspect}"
  end
end

class Thread::SizedQueue < Thread::Queue
  def initialize(max)
    super()
    self.max = max
  end

  def max = @__max

  def max=(max)
    max = IO.__integer(max)
    raise ArgumentError, "queue size must be positive" unless max > 0

    @__max = max
    __wake_all(@__writers)
  end

  def push(item, nonblocking = false, timeout: nil)
    timeout = __timeout(timeout, nonblocking) unless timeout.nil?
    if @__items.size >= @__max && !@__closed
      raise ThreadError, "queue full" if nonblocking
      return unless Thread.__wait_until(@__writers, timeout) { @__closed || @__items.size < @__max }
    end
    super(item)
  end
  alias << push
  alias enq push
end
