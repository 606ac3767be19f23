class Enumerator
  # Each stage is an enumerator of a private method of the stage before it, such as `__map`, so its
  # state is in that method's variables. `@__label` is the call that `inspect` shows.
  class Lazy < Enumerator
    def initialize(source, size = nil, &step)
      raise ArgumentError, "tried to call lazy new without a block" unless step

      generator = Generator.new do |output, *arguments|
        source.each(*arguments) { |*values| step.call(output, *values) }
      end
      __setup(generator, :each, [], size).__label(source, :each, [])
    end

    def lazy = self
    def force(...) = to_a(...)
    def eager = Enumerator.allocate.__setup(self, :each, [], :__size)

    def to_a(*arguments)
      elements = []
      each(*arguments) { |*values| elements << __pack(values) }
      elements
    end

    # A method that is lazy here is enumerated as it is elsewhere.
    def to_enum(method = :each, *arguments, &size)
      method = __symbol(method)
      overridden = method != :to_a && Lazy.method_defined?(method, false) && Enumerator.method_defined?(method)
      enumerator = Lazy.allocate.__label(self, method, arguments)
      return enumerator.__setup(self, method, arguments, size) unless overridden

      enumerator.__setup(Enumerator.instance_method(method).bind(self), :call, arguments, size)
    end
    alias enum_for to_enum

    def map(&block) = __stage(:map, :__map, __needed(block, :map), :__size)
    alias collect map
    def flat_map(&block) = __stage(:flat_map, :__flat_map, __needed(block, :flat_map), nil)
    alias collect_concat flat_map
    def filter_map(&block) = __stage(:filter_map, :__filter_map, __needed(block, :filter_map), nil)
    def select(&block) = __stage(:select, :__select, __needed(block, :select), nil)
    alias filter select
    alias find_all select
    def reject(&block) = __stage(:reject, :__reject, __needed(block, :reject), nil)
    def take_while(&block) = __stage(:take_while, :__take_while, __needed(block, :take_while), nil)
    def drop_while(&block) = __stage(:drop_while, :__drop_while, __needed(block, :drop_while), nil)
    def grep(pattern, &block) = __stage(:grep, :__matching, [pattern, true, block], nil, pattern)
    def grep_v(pattern, &block) = __stage(:grep_v, :__matching, [pattern, false, block], nil, pattern)
    def compact = __stage(:compact, :__reject, ->(element) { nil.equal?(element) }, nil)
    def uniq(&block) = __stage(:uniq, :__uniq, block, nil)
    def take(count) = __stage(:take, :__first, __count_argument(count, "take"), :__first_size, count)
    def drop(count) = __stage(:drop, :__rest, __count_argument(count, "drop"), :__rest_size, count)
    def zip(*others) = block_given? ? super : __stage(:zip, :__zip, __zip_sources(others), :__size, *others)

    def with_index(offset = 0, &block)
      __stage(:with_index, :__number, [offset.nil? ? 0 : __integer(offset), block], :__size, offset)
    end

    def each_with_index(*, &block) = with_index(0, &block)

    def chunk(...) = super.lazy
    def chunk_while(...) = super.lazy
    def slice_when(...) = super.lazy
    def slice_before(...) = super.lazy
    def slice_after(...) = super.lazy

    def __enumerator(method, size = :__size, *arguments)
      Lazy.allocate.__setup(self, method, arguments, size).__label(self, method, arguments)
    end

    def __needed(block, name) = block || raise(ArgumentError, "tried to call lazy #{name} without a block")

    def __stage(name, method, operand, size, *shown)
      Lazy.allocate.__setup(self, method, [operand], size).__label(self, name, shown)
    end

    def __label(source, name, arguments)
      @__label = [source, name, arguments]
      self
    end

    def __description
      source, name, arguments = @__label
      name ? "#{source.inspect}:#{__call_text(name, arguments)}" : source.inspect
    end

    # Arguments of `force` are passed back through the stages to the source.
    def __upstream(arguments) = __length(arguments) == 0 ? self : each(*arguments)

    def __map(function, *arguments)
      source = __upstream(arguments)
      single = source.__yields_singly?
      source.__each_given(single) { |given| yield single ? function.call(given) : function.call(*given) }
    end

    def __flat_map(function, *arguments)
      __map(function, *arguments) do |result|
        nested = result if Array === result || result.respond_to?(:force) && result.respond_to?(:each)
        nested ||= __try_array(result)
        nested ? nested.each { |*values| yield(*values) } : yield(result)
      end
    end

    def __filter_map(function, *arguments) = __map(function, *arguments) { |result| yield result if result }

    def __select(test, *arguments)
      __upstream(arguments).__each_packed { |element| yield element if test.call(element) }
    end

    def __reject(test, *arguments)
      __upstream(arguments).__each_packed { |element| yield element unless test.call(element) }
    end

    def __take_while(test, *arguments)
      each(*arguments) { |*values| test.call(*values) ? yield(__pack(values)) : break }
    end

    def __drop_while(test, *arguments)
      dropping = true
      each(*arguments) { |*values| yield __pack(values) unless dropping &&= test.call(*values) }
    end

    def __matching((pattern, wanted, function), *arguments)
      __upstream(arguments).__each_packed do |element|
        yield function ? function.call(element) : element if pattern === element ? wanted : !wanted
      end
    end

    def __uniq(function, *arguments)
      seen = Set.new
      __upstream(arguments).__each_packed do |element|
        yield element if seen.add?(function ? function.call(element) : element)
      end
    end

    def __first(count, *arguments)
      return if count == 0

      __upstream(arguments).__each_packed do |element|
        yield element
        break if (count -= 1) == 0
      end
    end

    def __rest(count, *arguments)
      __upstream(arguments).__each_packed { |element| count > 0 ? count -= 1 : yield(element) }
    end

    def __first_size(count) = (total = size) && (total < count ? total : count)
    def __rest_size(count) = (total = size) && (total < count ? 0 : total - count)

    def __zip(sources, *arguments)
      row_for = __zipper(sources)
      __upstream(arguments).__each_packed { |element| yield row_for.call(element) }
    end

    def __number((index, observer), *arguments)
      __upstream(arguments).__each_packed do |element|
        observer&.call(element, index)
        yield observer ? element : [element, index]
        index += 1
      end
    end
  end
end
