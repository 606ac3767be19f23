class Enumerator
  def initialize(size = nil, &block)
    raise ArgumentError, "no block given" unless block

    size = __integer(size) unless size.nil? || size.respond_to?(:call) || Float::INFINITY == size
    __setup(Generator.new(&block), :each, [], size)
  end

  def initialize_copy(other)
    raise TypeError, "can't copy execution context" if @__cursor

    super
  end

  def each(*more, &block)
    __check_initialized unless @__method
    return @__receiver.__send__(@__method, *@__arguments, &block) if __length(more) == 0 && block_given?
    return self if __length(more) == 0

    dup.__setup(@__receiver, @__method, @__arguments + more, nil).each(&block)
  end

  def size
    __check_initialized
    size = @__size
    return @__receiver.__send__(size, *@__arguments) if Symbol === size

    size.respond_to?(:call) ? size.call(*@__arguments) : size
  end

  def with_index(offset = 0)
    return __enumerator(:with_index, :__size, *[offset].compact) unless block_given?

    index = (offset.nil? ? 0 : __integer(offset)) - 1
    __each_packed { |element| yield element, index += 1 }
  end

  def each_with_index(&block) = block_given? ? with_index(0, &block) : __enumerator(:each_with_index)

  def with_object(memo)
    return __enumerator(:with_object, :__size, memo) unless block_given?

    __each_packed { |element| yield element, memo }
    memo
  end
  alias each_with_object with_object

  def +(other) = Chain.__of([self, other])

  def inspect
    name = __class_name(self)
    return "#<#{name}: uninitialized>" unless __initialized?

    __unless_recursive(:inspect) { "#<#{name}: #{__description}>" } || "#<#{name}: ...>"
  end

  def __setup(receiver, method, arguments, size)
    @__receiver = receiver
    @__method = method
    @__arguments = arguments
    @__size = size
    self
  end

  def __initialized? = @__method
  def __check_initialized = (raise ArgumentError, "uninitialized enumerator" unless __initialized?)
  def __description = "#{@__receiver.inspect}:#{__call_text(@__method, @__arguments)}"

  def __call_text(name, arguments)
    return name.to_s if __length(arguments) == 0

    parts = arguments.map(&:inspect)
    last = arguments.last
    parts[-1] = parts.last[1...-1] if Hash === last && !last.empty? && last.keys.all?(Symbol)
    "#{name}(#{parts.join(", ")})"
  end

  # What the block of `Enumerator.new` hands its elements to.
  class Yielder
    def initialize(&block)
      raise LocalJumpError, "no block given" unless block

      @__block = block
      self
    end

    def yield(*values) = @__block.call(*values)

    def <<(value)
      @__block.call(value)
      self
    end

    def to_proc = method(:yield).to_proc
  end

  class Generator
    include Enumerable

    def initialize(&block)
      raise LocalJumpError, "no block given" unless block

      @__block = block
      self
    end

    def each(*arguments, &block) = @__block.call(Enumerator::Yielder.new(&block), *arguments)
  end

  def self.produce(*initial, size: Float::INFINITY, &successor)
    raise ArgumentError, "no block given" unless successor
    if __length(initial) > 1
      raise ArgumentError, "wrong number of arguments (given #{__length(initial)}, expected 0..1)"
    end

    Enumerator.allocate.__setup(Producer.allocate.__setup(initial, successor), :each, [], size)
  end

  class Producer
    def each
      element = __length(@__initial) == 0 ? @__successor.call : __at(@__initial, 0)
      while true
        yield element
        element = @__successor.call(element)
      end
    rescue StopIteration
      element
    end

    def inspect = "#<Enumerator::Producer>"

    def __setup(initial, successor)
      @__initial = initial
      @__successor = successor
      self
    end
  end
end
