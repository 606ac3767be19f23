class Array
  def index(wanted = (nothing = true; nil), &block)
    return block_given? ? __position(&block) : to_enum(:index) if nothing

    __warn_unused_block if block_given?
    __position_of(wanted)
  end
  alias find_index index

  def rindex(wanted = (nothing = true; nil), &block)
    return block_given? ? __last_position(&block) : to_enum(:rindex) if nothing

    __warn_unused_block if block_given?
    __last_position_of(wanted)
  end

  def find(fallback = nil)
    return to_enum(:find, *[fallback].compact) unless block_given?

    index = 0
    while index < __length(self)
      element = __at(self, index)
      return element if yield element

      index += 1
    end
    fallback&.call
  end
  alias detect find

  def rfind(fallback = nil)
    return to_enum(:rfind, *[fallback].compact) unless block_given?

    __last_position { |element| return element if yield element }
    fallback&.call
  end

  def count(wanted = (nothing = true; nil))
    unless nothing
      __warn_unused_block if block_given?
      return __count(wanted)
    end
    return __length(self) unless block_given?

    count = index = 0
    while index < __length(self)
      count += 1 if yield __at(self, index)
      index += 1
    end
    count
  end

  def any?(pattern = (no_pattern = true; nil), &block) = __any_verdict?(true, pattern, no_pattern, &block)
  def all?(pattern = (no_pattern = true; nil), &block) = !__any_verdict?(false, pattern, no_pattern, &block)
  def none?(pattern = (no_pattern = true; nil), &block) = !__any_verdict?(true, pattern, no_pattern, &block)

  def bsearch(&block)
    return to_enum(:bsearch) unless block_given?

    index = __bisect(0, __length(self)) { |middle| yield __at(self, middle) }
    __at(self, index) if index
  end

  def bsearch_index
    return to_enum(:bsearch_index) unless block_given?

    __bisect(0, __length(self)) { |middle| yield __at(self, middle) }
  end

  def __any_verdict?(wanted, pattern, no_pattern)
    __warn_unused_block if !no_pattern && block_given?
    yields = no_pattern && block_given?
    index = 0
    while index < __length(self)
      element = __at(self, index)
      verdict = yields ? yield(element) : no_pattern ? element : pattern === element
      return true if verdict ? wanted : !wanted

      index += 1
    end
    false
  end

  def __position
    index = 0
    while index < __length(self)
      return index if yield __at(self, index)

      index += 1
    end
  end

  def __last_position
    index = __length(self)
    while index > 0
      index -= 1
      return index if yield __at(self, index)

      index = __length(self) if index > __length(self)
    end
  end
end
