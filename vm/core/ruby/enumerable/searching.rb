module Enumerable
  def first(count = (one = true; nil))
    return __take(__count_argument(count, "take")) unless one

    __each_packed { |element| return element }
    nil
  end

  def find(fallback = nil)
    return __enumerator(:find, nil, *[fallback].compact) unless block_given?

    __each_packed { |element| return element if yield element }
    fallback&.call
  end
  alias detect find

  def find_index(wanted = (nothing = true; nil))
    return __enumerator(:find_index, nil) if nothing && !block_given?

    __warn_unused_block if !nothing && block_given?
    single = __yields_singly?
    index = 0
    __each_given(single) do |given|
      if nothing
        return index if single ? yield(given) : yield(*given)
      elsif __equal?(single ? given : __pack(given), wanted)
        return index
      end
      index += 1
    end
    nil
  end

  def include?(wanted)
    __each_packed { |element| return true if __equal?(element, wanted) }
    false
  end
  alias member? include?

  def count(wanted = (nothing = true; nil))
    count = 0
    if !nothing
      __warn_unused_block if block_given?
      __each_packed { |element| count += 1 if __equal?(element, wanted) }
    elsif block_given?
      single = __yields_singly?
      __each_given(single) { |given| count += 1 if single ? yield(given) : yield(*given) }
    else
      each { count += 1 }
    end
    count
  end

  def any?(pattern = (no_pattern = true; nil), &block) = __count_verdicts(1, true, pattern, no_pattern, &block) == 1
  def all?(pattern = (no_pattern = true; nil), &block) = __count_verdicts(1, false, pattern, no_pattern, &block) == 0
  def none?(pattern = (no_pattern = true; nil), &block) = __count_verdicts(1, true, pattern, no_pattern, &block) == 0
  def one?(pattern = (no_pattern = true; nil), &block) = __count_verdicts(2, true, pattern, no_pattern, &block) == 1

  # Counts, up to `limit`, the elements for which the pattern, the block or the element itself is `wanted`.
  def __count_verdicts(limit, wanted, pattern, no_pattern)
    __warn_unused_block if !no_pattern && block_given?
    yields = no_pattern && block_given?
    single = __yields_singly?
    count = 0
    __each_given(single) do |given|
      verdict = if yields then single ? yield(given) : yield(*given)
                elsif no_pattern then single ? given : __pack(given)
                else pattern === (single ? given : __pack(given))
                end
      break if (verdict ? wanted : !wanted) && (count += 1) == limit
    end
    count
  end

  # Searches the integers `low...high` by the block's answers, as `bsearch` does.
  def __bisect(low, high)
    found = nil
    while low < high
      middle = low + (high - low) / 2
      answer = yield middle
      if true == answer
        high = found = middle
      elsif !answer
        low = middle + 1
      elsif Numeric === answer
        order = __compare(answer, 0)
        return middle if order == 0

        order < 0 ? high = middle : low = middle + 1
      else
        raise TypeError, "wrong argument type #{__class_name(answer)} (must be numeric, true, false or nil)"
      end
    end
    found
  end
end
