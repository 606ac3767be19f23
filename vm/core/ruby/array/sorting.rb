class Array
  def sort(&block) = __copy.__sort(&block)

  def sort!(&block)
    __check_frozen
    !block_given? && __sort_directly ? self : __replace(__copy.__sort(&block))
  end

  def sort_by!(&block)
    return __enumerator(:sort_by!) unless block_given?

    __check_frozen
    __length(self) > 1 ? __replace(__copy.__sort_by(&block)) : self
  end

  def minmax(&block) = block_given? ? super : [min, max]

  # The methods below are for a plain array that nothing else refers to, and may reuse it.

  def __sort(&block)
    return __merge_sort(&block) if block_given?
    return self if __sort_directly

    (order = __direct_order) ? __pick(order) : __merge_sort { |a, b| __compare(a, b) }
  end

  def __sort_by(&block)
    keys = []
    __each { |element| keys << yield(element) }
    __pick(keys.__direct_order || keys.__positions.__merge_sort { |a, b| __compare(__at(keys, a), __at(keys, b)) })
  end

  def __positions = (0...__length(self)).__fixnum_array

  def __merge_sort(&block)
    __merge_range(__buffer(__length(self) / 2).fill(nil, 0, __length(self) / 2), 0, __length(self), &block)
    self
  end

  # Sorts `low...high`. The first half is set aside in `spare`, and merged back with the second.
  def __merge_range(spare, low, high, &block)
    return if high - low < 2

    count = (high - low) >> 1
    right = low + count
    __merge_range(spare, low, right, &block) if count > 1
    __merge_range(spare, right, high, &block) if high - right > 1
    left = 0
    while left < count
      spare[left] = self[low + left]
      left += 1
    end
    left = 0
    while left < count
      a = spare[left]
      if right < high
        b = self[right]
        order = yield a, b
        if (Integer === order ? order : __sign(order, a, b)) > 0
          self[low] = b
          low += 1
          right += 1
          next
        end
      end
      self[low] = a
      low += 1
      left += 1
    end
  end
end
