# A `direction` is -1 for the least elements and 1 for the greatest.
module Enumerable
  def sort(&block) = __to_a.__sort(&block)
  def sort_by(&block) = block_given? ? __to_a.__sort_by(&block) : __enumerator(:sort_by)

  def min(count = nil, &block) = __extreme(-1, count, &block)
  def max(count = nil, &block) = __extreme(1, count, &block)

  def min_by(count = nil, &block)
    block_given? ? __extreme_by(-1, count, &block) : __enumerator(:min_by, :__size, *count)
  end

  def max_by(count = nil, &block)
    block_given? ? __extreme_by(1, count, &block) : __enumerator(:max_by, :__size, *count)
  end

  def minmax
    least = greatest = started = nil
    __each_packed do |element|
      if !started
        started = true
        least = greatest = element
      elsif block_given?
        least = element if __sign(yield(element, least), element, least) < 0
        greatest = element if __sign(yield(element, greatest), element, greatest) > 0
      else
        least = element if __compare(element, least) < 0
        greatest = element if __compare(element, greatest) > 0
      end
    end
    [least, greatest]
  end

  def minmax_by
    return __enumerator(:minmax_by) unless block_given?

    least = greatest = least_key = greatest_key = started = nil
    __each_packed do |element|
      key = yield element
      least, least_key = element, key if !started || __compare(key, least_key) < 0
      greatest, greatest_key = element, key if !started || __compare(key, greatest_key) > 0
      started = true
    end
    [least, greatest]
  end

  def __extreme(direction, count, &block)
    return __extremes(direction, count) { |elements| elements.__sort(&block) } unless count.nil?

    __fold(nil, true) do |best, element|
      order = block_given? ? __sign(yield(element, best), element, best) : __compare(element, best)
      order == direction ? element : best
    end
  end

  def __extreme_by(direction, count, &block)
    return __extremes(direction, count) { |elements| elements.__sort_by(&block) } unless count.nil?

    best = best_key = started = nil
    __each_packed do |element|
      key = yield element
      next if started && __compare(key, best_key) != direction

      started = true
      best = element
      best_key = key
    end
    best
  end

  # The block sorts the elements.
  def __extremes(direction, count)
    count = __index(count)
    raise ArgumentError, "negative size (#{count})" if count < 0
    return [] if count == 0

    sorted = yield __to_a
    direction < 0 ? sorted.first(count) : sorted.last(count).reverse!
  end
end
