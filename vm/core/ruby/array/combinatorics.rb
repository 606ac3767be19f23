# Each method steps through lists of positions, and picks from a copy that the block cannot change.
class Array
  def combination(size)
    size = __index(size)
    return __enumerator(:combination, :__combination_size, size) unless block_given?
    return self if size < 0 || size > __length(self)

    source = __copy
    slack = __length(source) - size
    positions = (0...size).__fixnum_array
    while true
      yield source.__pick(positions)
      place = size - 1
      place -= 1 while place >= 0 && positions[place] == place + slack
      return self if place < 0

      position = positions[place]
      while place < size
        positions[place] = position += 1
        place += 1
      end
    end
  end

  def repeated_combination(size)
    size = __index(size)
    return __enumerator(:repeated_combination, :__repeated_combination_size, size) unless block_given?
    return self if size < 0 || size > 0 && __length(self) == 0

    source = __copy
    positions = Array.new(size, 0)
    while true
      yield source.__pick(positions)
      place = size - 1
      place -= 1 while place >= 0 && positions[place] == __length(source) - 1
      return self if place < 0

      positions.fill(positions[place] + 1, place)
    end
  end

  def permutation(size = nil)
    return __enumerator(:permutation, :__permutation_size, *[size].compact) unless block_given?

    source = __copy
    length = __length(source)
    size = size.nil? ? length : __index(size)
    return self if size < 0 || size > length

    positions = source.__positions
    begin
      yield source.__pick(positions, size)
    end while positions.__permute(size)
    self
  end

  def repeated_permutation(size, &block)
    size = __index(size)
    return __enumerator(:repeated_permutation, :__repeated_permutation_size, size) unless block_given?

    Array.new(size, __copy).__each_choice(&block) if size >= 0
    self
  end

  def product(*others, &block)
    factors = others.map! { |other| __to_array(other).__copy }.unshift(__copy)
    if block_given?
      factors.__each_choice(&block)
      return self
    end
    count = factors.inject(1) { |total, factor| total * __length(factor) }
    raise RangeError, "too big to product" if count >= 1 << 31

    rows = __buffer(count)
    factors.__each_choice { |row| rows << row }
    rows
  end

  # Yields each way to take one element from each of these arrays.
  def __each_choice
    return if any? { |factor| __length(factor) == 0 }

    positions = Array.new(__length(self), 0)
    row = map { |factor| __at(factor, 0) }
    while true
      yield row.__copy
      place = __length(self) - 1
      while place >= 0 && positions[place] == __length(self[place]) - 1
        positions[place] = 0
        row[place] = __at(self[place], 0)
        place -= 1
      end
      return if place < 0

      row[place] = __at(self[place], positions[place] += 1)
    end
  end

  def __combination_size(size) = __binomial(__length(self), size)
  def __repeated_combination_size(size) = size == 0 ? 1 : __binomial(__length(self) + size - 1, size)
  def __repeated_permutation_size(size) = size < 0 ? 0 : __length(self)**size
  def __permutation_size(size = __length(self)) = __falling_power(__length(self), __index(size))

  def __binomial(n, k)
    return 0 if k < 0 || k > n

    k = n - k if n - k < k
    __falling_power(n, k) / __falling_power(k, k)
  end

  def __falling_power(n, k) = k < 0 || k > n ? 0 : (n - k + 1..n).inject(1) { |total, factor| total * factor }
end
