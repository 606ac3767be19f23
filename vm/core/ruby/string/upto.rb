class String
  def upto(last, exclusive = false)
    return to_enum(:upto, last, exclusive) unless block_given?

    last = __check_compatible(last)
    if bytesize == 1 && last.bytesize == 1 && ascii_only? && last.ascii_only?
      Range.new(ord, last.ord, exclusive).each { |code| yield String.new(encoding:) << code }
    elsif __decimal? && last.__decimal?
      Range.new(to_i, last.to_i, exclusive).each { |number| yield number.to_s }
    else
      __each_successor(last, exclusive) { |string| yield string }
    end
    self
  end

  def __decimal? = ascii_only? && match?(/\A(?:0|[1-9][0-9]*)\z/)

  def __each_successor(last, exclusive)
    order = self <=> last
    return if order > 0 || (exclusive && order == 0)

    after_last = last.succ
    current = String.new(self)
    until current == after_last
      following = current.succ if exclusive || current != last
      is_last = !exclusive && current == last
      yield current
      return if is_last

      current = following
      return if (exclusive && current == last) || current.bytesize > last.bytesize || current.empty?
    end
  end
end
