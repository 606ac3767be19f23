# Reading and writing without the buffer or without blocking, and waiting until that is possible.
class IO
  module WaitReadable; end
  module WaitWritable; end

  class TimeoutError < IOError; end

  class EAGAINWaitReadable < Errno::EAGAIN
    include WaitReadable
  end

  class EAGAINWaitWritable < Errno::EAGAIN
    include WaitWritable
  end

  def self.select(readers, writers = nil, failing = nil, timeout = nil)
    timeout = timeout.nil? || timeout == Float::INFINITY ? nil : Thread.__seconds(timeout)
    groups = [readers, writers, failing].map do |group|
      next group || [] if group.nil? || Array === group

      raise TypeError, "wrong argument type #{group.class} (expected Array)"
    end
    wanted = groups.zip([IO::READABLE, IO::WRITABLE, IO::PRIORITY]).flat_map { |group, event| [event] * group.size }
    events = __poll(groups.inject(:+), wanted, timeout)
    groups.map { |group| group.select { events.shift != 0 } } if events.any?(&:nonzero?)
  end

  def wait_readable(timeout = nil)
    __check_readable
    self if __wait(IO::READABLE, timeout)
  end

  def wait_writable(timeout = nil)
    __check_writable
    self if __wait(IO::WRITABLE, timeout)
  end

  def wait_priority(timeout = nil) = (self if __wait(IO::PRIORITY, timeout))

  def wait(*arguments)
    modes, numbers = arguments.partition { |argument| Symbol === argument }
    if modes.empty? && numbers.size == 2
      raise ArgumentError, "Events must be positive integer!" unless numbers[0] > 0

      return __wait(*numbers)
    end
    raise ArgumentError, "timeout given more than once" if numbers.size > 1

    events = modes.inject(0) do |sum, mode|
      case mode
      when :r, :read, :readable then sum | IO::READABLE
      when :w, :write, :writable then sum | IO::WRITABLE
      when :rw, :read_write, :readable_writable then sum | IO::READABLE | IO::WRITABLE
      else raise ArgumentError, "unsupported mode: #{mode}"
      end
    end
    self if __wait(events.nonzero? || IO::READABLE, numbers[0])
  end

  def __wait(events, timeout) = IO.__poll([self], [events], timeout)[0].nonzero?

  def timeout = @__timeout

  def timeout=(seconds)
    __time_limit(seconds)
    @__timeout = seconds
  end

  def sysread(length, buffer = nil)
    raise ArgumentError, "negative length" if IO.__integer(length) < 0
    return buffer || "".b if length == 0

    readpartial(length, buffer)
  end

  def syswrite(object)
    __check_writable
    write(object).tap { flush }
  end

  def read_nonblock(length, buffer = nil, exception: true)
    return readpartial(length, buffer) if length <= 0 || wait_readable(0)

    exception ? raise(EAGAINWaitReadable, "read would block") : :wait_readable
  rescue EOFError
    raise if exception
  end

  def write_nonblock(object, exception: true)
    __write_some(object.to_s) || (exception ? raise(EAGAINWaitWritable, "write would block") : :wait_writable)
  end

  # The advice is checked, and changes nothing that a program can see.
  def advise(advice, offset = 0, length = 0)
    raise TypeError, "wrong argument type #{advice.class} (expected Symbol)" unless Symbol === advice

    [offset, length].each do |number|
      raise RangeError, "bignum too big to convert into 'long'" if IO.__integer(number).bit_length > 63
    end
    unless %i[normal sequential random willneed dontneed noreuse].include?(advice)
      raise NotImplementedError, "Unsupported advice: #{advice.inspect}"
    end

    fileno
    nil
  end
end

module Kernel
  module_function def select(...) = IO.select(...)
end
