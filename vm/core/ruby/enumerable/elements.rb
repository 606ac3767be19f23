# How the other methods draw on `each`, which may yield any number of values at a time. Where it is
# known to yield one, their blocks are handed to it as they are.
module Enumerable
  # Yields each element as one value: several become an array.
  def __each_packed(&block)
    return each(&block) if __yields_singly?

    each { |*values| yield __length(values) > 1 ? values : __at(values, 0) }
  end

  # Yields each element if `single`, and otherwise each list of values.
  def __each_given(single, &block) = single ? each(&block) : each { |*values| yield values }

  def __pack(values) = __length(values) > 1 ? values : __at(values, 0)

  def __size(*) = (size if respond_to?(:size))

  def __to_a
    elements = []
    __each_packed do |element|
      elements << element
      nil
    end
    elements
  end

  def __count_argument(given, verb)
    count = __index(given)
    raise ArgumentError, "attempt to #{verb} negative size" if count < 0

    count
  end

  def __check_iterable(source)
    unless source.respond_to?(:each)
      raise TypeError, "wrong argument type #{__class_name(source)} (must respond to :each)"
    end
  end

  def to_a(*arguments, **keywords)
    __length(arguments) == 0 && keywords.empty? ? __to_a : to_enum(:each, *arguments, **keywords).__to_a
  end
  alias entries to_a

  def to_h(*arguments)
    hash = {}
    single = __length(arguments) == 0 && __yields_singly?
    (__length(arguments) == 0 ? self : __enumerator(:each, nil, *arguments)).__each_given(single) do |given|
      if block_given?
        hash.__store_pair(single ? yield(given) : yield(*given))
      else
        hash.__store_pair(single ? given : __pack(given))
      end
    end
    hash
  end

  def to_set(set_class = (default = true; Set), *arguments, &block)
    Kernel.warn("passing arguments to Enumerable#to_set is deprecated", uplevel: 0) unless default
    set_class.new(self, *arguments, &block)
  end

  def lazy = Enumerator::Lazy.allocate.__setup(self, :each, [], :__size).__label(self, nil, [])
  def chain(*others) = Enumerator::Chain.__of([self, *others])
end
