# Locks and queues. Threads switch only where one waits, so none of this needs to be atomic.
class ClosedQueueError < StopIteration; end

class Thread::Mutex
  def synchronize
    raise ThreadError, "must be called with a block" unless block_given?

    __lock
    begin
      yield
    ensure
      __unlock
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

    raise TypeError, "no implicit conversion of #{timeout == !!timeout ? timeout : timeout.class} into Float"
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
