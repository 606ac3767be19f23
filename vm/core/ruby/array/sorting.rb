class Array
  def sort(&block) = __copy.__sort(&block)

  def sort!(&block)
    __check_frozen
    !block_given? && __sort_fixnums ? self : __replace(__copy.__sort(&block))
  end

  def sort_by!(&block)
    return __enumerator(:sort_by!) unless block_given?

    __check_frozen
    __length(self) > 1 ? __replace(__sort_by(&block)) : self
  end

  def minmax(&block) = block_given? ? super : [min, max]

  # For a plain array that nothing else refers to.
  def __sort(&block) = !block_given? && __sort_fixnums ? self : __arrange_by(self, &block)

  def __sort_by
    elements = []
    keys = []
    __each do |element|
      elements << element
      keys << yield(element)
    end
    elements.__arrange_by(keys)
  end

  def __positions = (0...__length(self)).__fixnum_array
end
