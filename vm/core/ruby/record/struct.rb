class Struct
  def self.include(*modules)
    __forget_initializer
    super
  end

  def each
    return __enumerator(:each) unless block_given?

    __members.each_index { |index| yield __get(index) }
    self
  end

  def each_pair
    return __enumerator(:each_pair) unless block_given?

    __members.each_with_index { |member, index| yield [member, __get(index)] }
    self
  end

  def select(&block) = block_given? ? __values.select(&block) : __enumerator(:select)
  alias filter select

  def values_at(*selectors)
    selectors.flat_map { |selector| Range === selector ? __values.values_at(selector) : [__get(__index(selector))] }
  end

  def __values = __members.__positions.map! { |index| __get(index) }
  def __size(*) = __length(__members)
end
