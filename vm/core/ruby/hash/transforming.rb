# Working on a copy by position hashes no key again.
class Hash
  def select(&block) = block_given? ? __copy.__retain(true, &block) : __enumerator(:select)
  alias filter select

  def reject(&block) = block_given? ? __copy.__retain(false, &block) : __enumerator(:reject)
  def keep_if(&block) = block_given? ? __retain(true, &block) : __enumerator(:keep_if)
  def delete_if(&block) = block_given? ? __retain(false, &block) : __enumerator(:delete_if)

  def select!(&block) = block_given? ? (self if size != __retain(true, &block).size) : __enumerator(:select!)
  alias filter! select!

  def reject!(&block) = block_given? ? (self if size != __retain(false, &block).size) : __enumerator(:reject!)

  def transform_values(&block)
    return __enumerator(:transform_values) unless block_given?

    copy = __copy
    copy.__take_values(copy.values.map(&block))
  end

  def transform_values!(&block) = block_given? ? __map_values(&block) : __enumerator(:transform_values!)

  def transform_keys(renames = (no_renames = true; nil), &block)
    return __enumerator(:transform_keys) if no_renames && !block_given?

    renames = __to_hash(renames) unless no_renames
    result = {}
    __each_entry { |key, value| result[__rename(key, renames, &block)] = value }
    result
  end

  def transform_keys!(renames = (no_renames = true; nil), &block)
    return __enumerator(:transform_keys!) if no_renames && !block_given?

    renames = __to_hash(renames) unless no_renames
    __check_frozen
    added = __blank
    __copy.__each_entry do |key, value|
      new_key = __rename(key, renames, &block)
      __delete(key) unless added.key?(key)
      __store(new_key, value)
      added[new_key] = true
    end
    self
  end

  def to_h
    return __plain unless block_given?

    result = {}
    __each_entry { |key, value| result.__store_pair(yield(key, value)) }
    result
  end

  def __store_pair(given)
    pair = __try_array(given)
    raise TypeError, "wrong element type #{__class_name(given)} (expected array)" unless pair
    raise ArgumentError, "element has wrong array length (expected 2, was #{__length(pair)})" if __length(pair) != 2

    self[__at(pair, 0)] = __at(pair, 1)
  end

  def __retain(wanted)
    __check_frozen
    position = -1
    __begin_iteration
    begin
      while (position = __after(position))
        __remove_at(position) if yield(__key_at(position), __value_at(position)) ? !wanted : wanted
      end
    ensure
      __end_iteration
    end
    self
  end

  def __map_values
    __check_frozen
    __each_position { |position| __set_at(position, yield(__value_at(position))) }
  end

  def __rename(key, renames)
    position = renames&.__find(key)
    return renames.__value_at(position) if position

    block_given? ? yield(key) : key
  end
end
