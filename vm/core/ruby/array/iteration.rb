# A block may change the array, so each loop reads the length again.
class Array
  def initialize(length = (no_length = true; 0), filler = (no_filler = true; nil))
    return __initialize(length, filler, !no_filler) unless block_given?

    __note_unused_block if no_length
    length = __prepare(length, !no_filler)
    plain = __plain?
    index = 0
    while index < length
      element = yield index
      plain && index == __length(self) ? self << element : __store(index, element)
      index += 1
    end
    self
  end

  def each
    return __enumerator(:each) unless block_given?

    index = 0
    while index < __length(self)
      yield __at(self, index)
      index += 1
    end
    self
  end

  def each_index
    return __enumerator(:each_index) unless block_given?

    index = 0
    while index < __length(self)
      yield index
      index += 1
    end
    self
  end

  def each_with_index(&block)
    return __enumerator(:each_with_index) unless block_given?
    return __each_with_index(&block) unless __yields_singly?

    index = 0
    while index < __length(self)
      yield __at(self, index), index
      index += 1
    end
    self
  end

  def reverse_each
    return __enumerator(:reverse_each) unless block_given?

    index = __length(self)
    while index > 0
      index -= 1
      yield __at(self, index)
      index = __length(self) if index > __length(self)
    end
    self
  end

  def cycle(times = nil, &block)
    return __enumerator(:cycle, :__cycle_size, *[times].compact) unless block_given?

    times = __index(times) unless times.nil?
    __each(&block) while __length(self) > 0 && (times.nil? || (times -= 1) >= 0)
  end

  def map
    return __enumerator(:map) unless block_given?

    results = __length(self) > 3 ? __buffer(__length(self)) : []
    index = 0
    while index < __length(self)
      results << yield(__at(self, index))
      index += 1
    end
    results
  end
  alias collect map

  def map!
    return __enumerator(:map!) unless block_given?

    __check_frozen
    index = 0
    while index < __length(self)
      __store(index, yield(__at(self, index)))
      index += 1
    end
    self
  end
  alias collect! map!

  def inject(total = (no_total = true; nil), name = (no_name = true; nil), &block)
    unless block_given? && no_name && __yields_singly?
      sum = __direct_sum(no_name ? 0 : total) if :+ == (no_name ? total : name) && !block_given? && __plain_addition?
      return Integer === sum ? sum : __inject(total, no_total, name, no_name, &block)
    end

    index = 0
    if no_total
      total = __at(self, 0)
      index = 1
    end
    while index < __length(self)
      total = yield total, __at(self, index)
      index += 1
    end
    total
  end
  alias reduce inject

  def sum(total = 0)
    return __direct_sum(total) || __sum(total) unless block_given?

    lost = 0.0
    floating = false
    index = 0
    while index < __length(self)
      term = yield __at(self, index)
      index += 1
      unless floating && Float === term
        next total += term if Integer === term ? Integer === total : Rational === term && Rational === total

        total, term, lost = __align(total, term, lost)
        next total += term unless (floating = lost && Float === total)
      end
      sum = total + term
      lost += total - (sum - (sum - total)) + (term - (sum - total))
      total = sum
    end
    __settle(total, lost)
  end

  def to_h
    return __to_h unless block_given?

    pairs = []
    __each { |element| pairs << yield(element) }
    pairs.__to_h
  end

  def zip(*others)
    others.map! { |other| __try_array(other) || __leading(other, __length(self)) }
    rows = __buffer(__length(self)) unless block_given?
    only = __at(others, 0) if __length(others) == 1
    index = 0
    while index < __length(self)
      row = only ? [__at(self, index), __at(only, index)] : __row(others, index)
      rows ? rows << row : yield(row)
      index += 1
    end
    rows
  end

  def __each
    index = 0
    while index < __length(self)
      yield __at(self, index)
      index += 1
    end
  end

  def __size(*) = __length(self)
  def __plain_addition? = Integer === __at(self, 0) && __unchanged?(0, :+) && __yields_singly?

  def __fill(index, stop)
    while index < stop
      element = yield index
      break if index >= __length(self)

      __store(index, element)
      index += 1
    end
    self
  end

  def __row(others, index)
    row = [__at(self, index)]
    others.__each { |other| row << __at(other, index) }
    row
  end

  def __leading(source, count)
    __check_iterable(source)
    elements = []
    return elements if count == 0

    source.each do |*values|
      elements << __pack(values)
      break if __length(elements) == count
    end
    elements
  end

  def __stepped_slice(sequence)
    return self[__index(sequence)] unless Enumerator::ArithmeticSequence === sequence

    step = __index(sequence.step)
    raise ArgumentError, "slice step cannot be zero" if step == 0

    length = __length(self)
    low, high = [sequence.begin, sequence.end].map { |bound| bound && __index(bound) }
    exclusive = sequence.exclude_end? && high
    if step < 0
      low, high = (exclusive ? high + 1 : high), low
      exclusive = false
    end
    low = low && low < 0 ? low + length : low || 0
    high = high && high < 0 ? high + length : high || length - 1
    count = [high - low + (exclusive ? 0 : 1), 0].max
    if step.abs > 1 && (low < 0 || low > length || count > length)
      raise RangeError, "#{sequence.inspect} out of range"
    end
    return unless low >= 0 && (part = __slice(low, count))

    part.reverse! if step < 0
    part.__pick((0...__length(part)).step(step.abs).to_a)
  end
end
