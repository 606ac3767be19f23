module Enumerable
  def map(&block)
    return __enumerator(:map) unless block_given?

    results = []
    case __block_width(&block)
    when 1 then each { |element| results << yield(element); nil }
    when 2 then each { |first, second| results << yield(first, second); nil }
    else
      single = __yields_singly?
      __each_given(single) { |given| results << (single ? yield(given) : yield(*given)); nil }
    end
    results
  end
  alias collect map

  def flat_map
    return __enumerator(:flat_map) unless block_given?

    results = []
    single = __yields_singly?
    __each_given(single) do |given|
      result = single ? yield(given) : yield(*given)
      (array = __try_array(result)) ? results.concat(array) : results << result
    end
    results
  end
  alias collect_concat flat_map

  def filter_map
    return __enumerator(:filter_map) unless block_given?

    results = []
    single = __yields_singly?
    __each_given(single) do |given|
      result = single ? yield(given) : yield(*given)
      results << result if result
    end
    results
  end

  def select
    return __enumerator(:select) unless block_given?

    kept = []
    __each_packed { |element| kept << element if yield element }
    kept
  end
  alias filter select
  alias find_all select

  def reject
    return __enumerator(:reject) unless block_given?

    kept = []
    __each_packed { |element| kept << element unless yield element }
    kept
  end

  def grep(pattern, &block) = __grep(pattern, true, &block)
  def grep_v(pattern, &block) = __grep(pattern, false, &block)

  def compact = __to_a.compact

  def uniq
    return __to_a.__distinct unless block_given?

    firsts = {}
    single = __yields_singly?
    __each_given(single) do |given|
      key = single ? yield(given) : yield(*given)
      firsts[key] = single ? given : __pack(given) unless firsts.key?(key)
    end
    firsts.values
  end

  def take(count) = __take(__count_argument(count, "take"))

  def take_while
    return __enumerator(:take_while, nil) unless block_given?

    taken = []
    single = __yields_singly?
    __each_given(single) do |given|
      break unless single ? yield(given) : yield(*given)

      taken << (single ? given : __pack(given))
    end
    taken
  end

  def drop(count)
    count = __count_argument(count, "drop")
    kept = []
    __each_packed { |element| count > 0 ? count -= 1 : kept << element }
    kept
  end

  def drop_while
    return __enumerator(:drop_while, nil) unless block_given?

    kept = []
    __each_packed { |element| kept << element unless __length(kept) == 0 && yield(element) }
    kept
  end

  def __take(count)
    taken = []
    return taken if count == 0

    __each_packed do |element|
      taken << element
      break if __length(taken) == count
    end
    taken
  end

  # Without a block, nothing can see the match, and so `$~` is left alone.
  def __grep(pattern, wanted)
    results = []
    quiet = !block_given? && Regexp === pattern && pattern.instance_of?(Regexp)
    __each_packed do |element|
      matches = if quiet
                  text = Symbol === element ? element : String.try_convert(element)
                  text && pattern.match?(text)
                else
                  pattern === element
                end
      results << (block_given? ? yield(element) : element) if matches ? wanted : !wanted
    end
    results
  end
end
