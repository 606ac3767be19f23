# What a range can answer from its ends, without iterating.
class Range
  def size
    first = __begin
    last = __end
    if Integer === first
      return Float::INFINITY if last.nil?

      return Numeric === last ? Enumerator::ArithmeticSequence.__count(first, last, 1, __exclusive?) : nil
    end
    __refuse_start(first) unless first.respond_to?(:succ)
  end

  def count(*arguments)
    return super if block_given? || __length(arguments) > 0
    return Float::INFINITY if __begin.nil? || __end.nil?

    __integers? ? size : super
  end

  def sum(total = 0, &block)
    return __sum(total, &block) if block_given? || !__integers? || !(Integer === total)

    count = size
    total + count * (2 * __begin + count - 1) / 2
  end

  def first(count = (one = true; nil))
    raise RangeError, "cannot get the first element of beginless range" if __begin.nil?
    return __begin if one

    count = __index(count)
    raise ArgumentError, "negative array size (or size too big)" if count < 0

    __take(count)
  end

  def last(count = (one = true; nil))
    raise RangeError, "cannot get the last element of endless range" if __end.nil?
    return __end if one
    return to_a.last(count) unless __integers? && __yields_singly?

    count = __index(count)
    raise ArgumentError, "negative array size" if count < 0

    stop = __exclusive? ? __end : __end + 1
    ([stop - count, __begin].max...stop).to_a
  end

  def min(count = (one = true; nil))
    raise RangeError, "cannot get the minimum of beginless range" if __begin.nil?

    if block_given?
      raise RangeError, "cannot get the minimum of endless range with custom comparison method" if __end.nil?

      return super
    end
    return first(count) unless one

    __begin if __end.nil? || __compare(__begin, __end) < (__exclusive? ? 0 : 1)
  end

  def max(count = (one = true; nil))
    first = __begin
    last = __end
    raise RangeError, "cannot get the maximum of endless range" if last.nil?

    if block_given? || !one || __exclusive? && !(Numeric === last)
      return reverse_each.first(count) if !block_given? && !one && (first.nil? || __integers?)
      raise RangeError, "cannot get the maximum of beginless range with custom comparison method" if first.nil?

      return super
    end
    order = first.nil? ? -1 : __compare(first, last)
    return if order > 0
    return last unless __exclusive?
    raise TypeError, "cannot exclude non Integer end value" unless Integer === last
    return if order == 0
    raise TypeError, "cannot exclude end value with non Integer begin value" unless Integer === first || first.nil?

    last - 1
  end

  def minmax = block_given? ? super : [min, max]

  def overlap?(other)
    raise TypeError, "wrong argument type #{__class_name(other)} (expected Range)" unless Range === other
    return false unless __opens_before_end_of?(other) && other.__opens_before_end_of?(self)

    if !__begin.nil? && !other.__begin.nil?
      return false unless __order(__begin, other.__begin)
    elsif __begin.nil? && other.__begin.nil? && !__end.nil? && !other.__end.nil?
      return false unless __order(__end, other.__end)
    end
    __opens_before_end_of?(self) && other.__opens_before_end_of?(other)
  end

  def bsearch(&block)
    first = __begin
    last = __end
    floats = Float === first || Float === last
    unless floats || Integer === (first || last) && Integer === (last || first)
      raise TypeError, "can't do binary search for #{__class_name(first)}"
    end
    return __enumerator(:bsearch, nil) unless block_given?
    return __bisect_floats(Float(first || -Float::INFINITY), Float(last || Float::INFINITY), &block) if floats

    stop = last && (__exclusive? ? last : last + 1)
    reach = 1
    until stop
      __at_or_past?(yield(first + reach)) ? stop = first + reach + 1 : reach *= 2
    end
    until first
      answer = yield stop - reach
      __at_or_past?(answer) && answer != 0 ? reach *= 2 : first = stop - reach
    end
    __bisect(first, stop, &block)
  end

  def __integers? = Integer === __begin && Integer === __end

  def __reverse_size
    first = __begin
    last = __end
    iterable = first.nil? ? Integer === last : Integer === first ? Numeric === last : first.respond_to?(:succ)
    __refuse_start(last) if last.nil? || !iterable
    first.nil? ? Float::INFINITY : size
  end

  def __opens_before_end_of?(other)
    return true if __begin.nil? || other.__end.nil?

    order = __order(__begin, other.__end)
    order ? order < (other.__exclusive? ? 0 : 1) : false
  end

  # Whether an answer of a `bsearch` block says that the target is no further up.
  def __at_or_past?(answer)
    Numeric === answer ? answer <= 0 : answer
  end

  def __bisect_floats(first, last)
    stop = __float_rank(last) + (__exclusive? ? 0 : 1)
    rank = __bisect(__float_rank(first), stop) { |middle| yield __ranked_float(middle) }
    __ranked_float(rank) if rank
  end
end
