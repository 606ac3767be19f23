module Enumerable
  def each_with_index(*arguments, &block)
    return __enumerator(:each_with_index, :__size, *arguments) unless block_given?

    (__length(arguments) == 0 ? self : __enumerator(:each, nil, *arguments)).__each_with_index(&block)
    self
  end

  def each_with_object(memo)
    return __enumerator(:each_with_object, :__size, memo) unless block_given?

    __each_packed { |element| yield element, memo }
    memo
  end

  def each_entry(*arguments)
    return __enumerator(:each_entry, :__size, *arguments) unless block_given?

    each(*arguments) { |*values| yield __pack(values) }
    self
  end

  def reverse_each(*arguments, &block)
    return __enumerator(:reverse_each, :__size, *arguments) unless block_given?

    __enumerator(:each, nil, *arguments).__to_a.reverse_each(&block)
    self
  end

  def each_slice(size)
    size = __index(size)
    raise ArgumentError, "invalid slice size" if size <= 0
    return __enumerator(:each_slice, :__slice_count, size) unless block_given?

    slice = []
    __each_packed do |element|
      slice << element
      next if __length(slice) < size

      full = slice
      slice = size > 3 ? __buffer(size) : []
      yield full
    end
    yield slice if __length(slice) > 0
    self
  end

  def each_cons(size)
    size = __index(size)
    raise ArgumentError, "invalid size" if size <= 0
    return __enumerator(:each_cons, :__window_count, size) unless block_given?

    window = []
    __each_packed do |element|
      full = window.__slide(element, size)
      yield full if full
    end
    self
  end

  def cycle(times = nil, &block)
    return __enumerator(:cycle, :__cycle_size, *[times].compact) unless block_given?
    return if !times.nil? && (times = __index(times)) <= 0

    seen = []
    __each_packed do |element|
      seen << element
      yield element
    end
    seen.cycle(times && times - 1, &block)
  end

  def zip(*others)
    rows = [] unless block_given?
    row_for = __zipper(__zip_sources(others))
    __each_packed do |element|
      row = row_for.call(element)
      rows ? rows << row : yield(row)
    end
    rows
  end

  def __each_with_index
    index = -1
    __each_packed { |element| yield element, index += 1 }
    self
  end

  def __slice_count(size)
    (total = __size) && (Float === total && total.infinite? ? total : (total + size - 1).div(size))
  end

  def __window_count(size) = (total = __size) && [total - size + 1, 0].max

  def __cycle_size(times = nil)
    total = __size
    return total if total.nil? || total == 0

    times.nil? ? Float::INFINITY : total * [__index(times), 0].max
  end

  # The arguments of `zip`: all as arrays, or else all as things with `each`.
  def __zip_sources(others)
    arrays = others.map { |other| __try_array(other) || break }
    arrays || others.each { |other| __check_iterable(other) }
  end

  # A lambda that makes each row in turn, from its first element.
  def __zipper(sources)
    index = -1
    if sources.all?(Array)
      return ->(element) do
        index += 1
        row = [element]
        sources.__each { |source| row << __at(source, index) }
        row
      end
    end
    cursors = sources.map { |source| source.to_enum(:each) }
    ->(element) do
      row = [element]
      cursors.each_index do |place|
        row << cursors[place]&.next
      rescue StopIteration
        row << (cursors[place] = nil)
      end
      row
    end
  end
end
