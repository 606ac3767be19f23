# What a fiber stores, and how it is shown.
class Fiber
  class << self
    def [](key) = (current.__storage || {})[__key(key)]

    def []=(key, value)
      storage = current.__storage || current.__store({})
      value.nil? ? storage.delete(__key(key)) : storage[__key(key)] = value
    end

    def blocking? = current.blocking? && 1
    def blocking(&) = current.__blocking(&)

    # Fibers here always block: there is no fiber scheduler.
    def scheduler = nil
    def current_scheduler = nil

    def __key(key)
      return key if Symbol === key

      String.try_convert(key)&.to_sym or Kernel.raise TypeError, "#{key.inspect} is not a symbol nor a string"
    end
  end

  def raise(...) = __raise(Thread.__exception(...))
  def blocking? = !!@__blocking || __first?
  def backtrace(*range) = (Thread.__part(__backtrace(false), *range) if alive?)
  def backtrace_locations(*range) = (Thread.__part(__backtrace(true), *range) if alive?)

  def to_s = "#{super.chop}#{" #{__body.source_location.join(":")}" if Proc === __body && __body.source_location} (#{__status})>"
  alias inspect to_s

  def storage
    __check_current
    @__storage.dup || {}
  end

  def storage=(hash)
    __check_current
    __store(hash)
  end

  def __storage = @__storage
  def __locals = @__locals ||= {}

  def __store(hash)
    unless hash.nil?
      Kernel.raise TypeError, "storage must be a hash" unless Hash === hash
      Kernel.raise FrozenError, "storage must not be frozen" if hash.frozen?
      hash.each_key { |key| Kernel.raise TypeError, "wrong argument type #{key.class} (expected Symbol)" unless Symbol === key }
    end
    @__storage = hash.dup
  end

  def __check_current
    Kernel.raise ArgumentError, "Fiber storage can only be accessed from the Fiber it belongs to" unless equal?(Fiber.current)
  end

  def __blocking
    previous = @__blocking
    @__blocking = true
    yield self
  ensure
    @__blocking = previous
  end
end
