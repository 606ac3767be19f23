class Array
  def select
    return __enumerator(:select) unless block_given?

    kept = []
    index = 0
    while index < __length(self)
      element = __at(self, index)
      kept << element if yield element
      index += 1
    end
    kept
  end
  alias filter select

  def reject
    return __enumerator(:reject) unless block_given?

    kept = []
    index = 0
    while index < __length(self)
      element = __at(self, index)
      kept << element unless yield element
      index += 1
    end
    kept
  end

  def select!(&block) = block_given? ? __retain(true, &block) : __enumerator(:select!)
  alias filter! select!

  def reject!(&block) = block_given? ? __retain(false, &block) : __enumerator(:reject!)
  def keep_if(&block) = block_given? ? __retain(true, &block) || self : __enumerator(:keep_if)
  def delete_if(&block) = block_given? ? __retain(false, &block) || self : __enumerator(:delete_if)

  def take_while
    return to_enum(:take_while) unless block_given?

    __slice(0, __position { |element| yield(element) ? false : true } || __length(self))
  end

  def drop_while
    return to_enum(:drop_while) unless block_given?

    __slice(__position { |element| yield(element) ? false : true } || __length(self), __length(self)) || []
  end

  def uniq(&block) = __uniq(&block)

  def __uniq
    return __distinct if !block_given? || __length(self) < 2

    firsts = {}
    __each do |element|
      key = yield element
      firsts[key] = element unless firsts.key?(key)
    end
    firsts.values
  end

  def uniq!(&block)
    __check_frozen
    kept = __uniq(&block)
    __replace(kept) if __length(kept) != __length(self)
  end

  # Keeps the elements for which the block's answer is `wanted`, and gives nil if that is all of them.
  # If the block leaves early, those that it has not judged stay.
  def __retain(wanted)
    __check_frozen
    kept = index = 0
    begin
      while index < __length(self)
        element = __at(self, index)
        if (yield(element) ? true : false) == wanted
          __store(kept, element) if kept != index
          kept += 1
        end
        index += 1
      end
    ensure
      __remove(kept, index) if kept != index
    end
    self if kept != index
  end
end
