# A thread's life, its interrupts and its variables. Switching between threads is the Rust scheduler's.
class Thread
  class << self
    def new(...)
      thread = super
      thread.__fiber or Kernel.raise ThreadError, "uninitialized thread - check '#{self}#initialize'"
      thread
    end

    def start(*arguments, **keywords, &block)
      Kernel.raise ArgumentError, "tried to create Proc object without a block" unless block

      allocate.__launch(arguments, keywords, block)
    end
    alias fork start

    def exit = current.kill
    def kill(thread) = thread.kill
    def pending_interrupt?(...) = current.pending_interrupt?(...)
    def abort_on_exception = !!Thread.__settings[:abort]
    def report_on_exception = Thread.__settings.fetch(:report, true)
    def ignore_deadlock = !!Thread.__settings[:patient]

    def abort_on_exception=(on)
      Thread.__settings[:abort] = on
    end

    def report_on_exception=(on)
      Thread.__settings[:report] = !!on
    end

    def ignore_deadlock=(on)
      Thread.__settings[:patient] = on
    end

    def stop
      Kernel.raise ThreadError, "stopping only thread\n\tnote: use sleep to stop forever" if list.size == 1

      __block(nil)
      nil
    end

    def handle_interrupt(mask, &block)
      Kernel.raise ArgumentError, "block is needed." unless block
      unless mask.each_value.all? { |timing| %i[immediate on_blocking never].include?(timing) }
        Kernel.raise ArgumentError, "unknown mask signature"
      end

      current.__masked(mask, &block)
    end

    def each_caller_location(*range, &block)
      Kernel.raise LocalJumpError, "no block given (yield)" unless block

      __part(Fiber.current.__backtrace(true).drop(2), *range)&.each(&block)
      nil
    end

    def __settings = @__settings ||= {}
    def __now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    def __part(lines, start = 0, count = nil)
      return lines[start] if Range === start

      Kernel.raise ArgumentError, "negative level (#{start})" if start < 0
      Kernel.raise ArgumentError, "negative size (#{count})" if count&.negative?
      lines[start, count || lines.size]
    end

    # Waits for another thread. With no `timeout`, a wait that nothing can end is a deadlock.
    def __block(timeout) = __park(timeout || (1e9 if ignore_deadlock))

    # Waits in the queue `waiters` until the block is true, and says whether that was within the `timeout`.
    def __wait_until(waiters, timeout = nil)
      deadline = timeout && __now + timeout
      until yield
        remaining = deadline && deadline - __now
        return false if remaining && remaining <= 0

        waiters << current
        begin
          __block(remaining && [remaining, 1e9].min)
          returned = true
        ensure
          # A thread that was woken and then interrupted hands its turn on.
          waiters.delete(current) or returned or waiters.shift&.__wake
        end
      end
      true
    end
  end

  def initialize(*arguments, **keywords, &block)
    Kernel.raise ThreadError, "must be called with a block" unless block
    Kernel.raise ThreadError, "already initialized thread" if __fiber

    __launch(arguments, keywords, block)
  end

  def join(limit = nil)
    Kernel.raise ThreadError, "Target thread must not be current thread" if equal?(Thread.current)
    Kernel.raise ThreadError, "Target thread must not be main thread" if equal?(Thread.main)
    Kernel.raise TypeError, "timeout must be non-negative Numeric or nil" unless limit.nil? || Numeric === limit

    Thread.pass if limit && limit <= 0
    return unless __await(limit)

    Kernel.raise @__error if @__error
    self
  end

  def value = join && @__value
  def stop? = !alive? || __parked?

  def status
    return @__error ? nil : false unless alive?

    __parked? ? "sleep" : @__killed ? "aborting" : "run"
  end

  def to_s
    state = status || "dead"
    state = "sleep_forever" if state == "sleep"
    "#{super.chop}#{"@#{@__name}" if @__name}#{" #{@__location.join(":")}" if @__location} #{state}>"
  end
  alias inspect to_s

  def wakeup
    Kernel.raise ThreadError, "killed thread" unless alive?

    __wake
    self
  end

  def run
    wakeup
    Thread.pass
    self
  end

  def kill
    return self if @__killed || !alive?
    return self.raise(SystemExit.new(0, "exit")) if equal?(Thread.main)

    @__killed = true
    __post(:kill)
    self
  end
  alias terminate kill
  alias exit kill

  def raise(*arguments, **keywords)
    return unless alive?

    __post(Thread.__exception(*arguments, **keywords))
    Thread.pass
    nil
  end

  def pending_interrupt?(type = Object) = !!@__pending&.any?(type)
  def backtrace(*range) = (__fiber.backtrace(*range) if alive?)
  def backtrace_locations(*range) = (__fiber.backtrace_locations(*range) if alive?)

  def [](key) = __fiber.__locals[Fiber.__key(key)]
  def key?(key) = __fiber.__locals.key?(Fiber.__key(key))
  def keys = __fiber.__locals.keys

  def []=(key, value)
    __assign(__fiber.__locals, key, value)
  end

  def fetch(key, default = (required = true))
    warn "block supersedes default value argument", uplevel: 0 if block_given? && !required
    return self[key] if key?(key)
    return yield key if block_given?

    required ? Kernel.raise(KeyError.new("key not found: #{key.inspect}", receiver: self, key:)) : default
  end

  def thread_variable_get(key) = __variables[Fiber.__key(key)]
  def thread_variable_set(key, value) = __assign(__variables, key, value)
  def thread_variable?(key) = __variables.key?(Fiber.__key(key))
  def thread_variables = __variables.keys

  def name = @__name
  def group = @__group || ThreadGroup::Default
  def priority = @__priority || 0
  def abort_on_exception = !!@__abort
  def report_on_exception = @__report != false
  def native_thread_id = (Process.pid if alive?)

  def name=(name)
    name &&= IO.__string(name).dup.freeze
    Kernel.raise ArgumentError, "string contains null byte" if name&.include?("\0")

    @__name = name
  end

  def priority=(priority)
    @__priority = IO.__integer(priority).clamp(-3, 3)
  end

  def abort_on_exception=(on)
    @__abort = on
  end

  def report_on_exception=(on)
    @__report = !!on
  end

  def __variables = frozen? ? @__variables || {} : @__variables ||= {}
  def __masks = @__masks ||= []
  def __child_status = @__child_status
  def __note_child(status) = @__child_status = status
  def __enter_group(group) = @__group = group

  def __assign(table, key, value)
    Kernel.raise FrozenError.new("can't modify frozen thread locals", receiver: self) if frozen?

    value.nil? ? table.delete(Fiber.__key(key)) : table[Fiber.__key(key)] = value
    value
  end

  def __launch(arguments, keywords, block)
    parent = Thread.current
    @__call = [block, arguments, keywords]
    @__location = block.source_location
    @__report = Thread.report_on_exception
    @__priority = parent.priority
    @__group = parent.group
    @__masks = parent.__masks.dup
    @__joiners = []
    __start
    __fiber.__store(Fiber.current.__storage)
    self
  end

  def __run
    block, arguments, keywords = @__call
    @__call = nil
    __deliver(false)
    @__value = block.call(*arguments, **keywords)
  rescue Exception => error
    Kernel.raise if equal?(Thread.main)
    return Thread.main.__post(error) if SystemExit === error

    @__error = error
    $stderr.write("#{inspect} terminated with exception (report_on_exception is true):\n#{error.full_message(highlight: false)}") if @__report
    Thread.main.__post(error) if @__abort || Thread.abort_on_exception
  ensure
    @__joiners.each { |thread| thread.__wake }
  end

  def __end_others = (Thread.list - [self]).each(&:kill).each { |thread| thread.__await(nil) }
  def __await(limit) = Thread.__wait_until(@__joiners, limit) { !alive? }

  def __post(interrupt)
    (@__pending ||= []) << interrupt
    __interrupt
  end

  # Acts on signals and on the first interrupt that is not masked, and says whether any is left.
  def __deliver(blocking)
    Signal.__dispatch if equal?(Thread.main)
    index = @__pending&.index { |interrupt| __accepts?(interrupt, blocking) }
    return pending_interrupt? unless index

    interrupt = @__pending.delete_at(index)
    interrupt == :kill ? __cancel : Kernel.raise(interrupt)
  end

  def __accepts?(interrupt, blocking)
    types = (interrupt == :kill ? Integer : interrupt.class).ancestors
    __masks.reverse_each do |mask|
      timing = mask[types.find { |type| mask.key?(type) }] or next
      return timing == :immediate || timing == :on_blocking && blocking
    end
    true
  end

  def __masked(mask)
    __masks << mask
    __interrupt if pending_interrupt?
    yield
  ensure
    __masks.pop
    __interrupt if pending_interrupt?
  end
end

class ThreadGroup
  def list = Thread.list.select { |thread| equal?(thread.group) }
  def enclosed? = !!@__enclosed

  def enclose
    @__enclosed = true
    self
  end

  def add(thread)
    raise ThreadError, "can't move to the frozen thread group" if frozen?
    raise ThreadError, "can't move to the enclosed thread group" if enclosed?
    raise ThreadError, "can't move from the enclosed thread group" if thread.group.enclosed?

    thread.__enter_group(self)
    self
  end
end
