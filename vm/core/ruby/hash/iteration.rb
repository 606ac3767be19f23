class Hash
  def [](key) = (position = __find(key)) ? __value_at(position) : default(key)

  def default(key = (no_key = true; nil))
    compute = __default_proc
    return __default unless compute

    compute.call(self, key) unless no_key
  end

  def to_proc
    hash = self
    ->(key) { (position = hash.__find(key)) ? hash.__value_at(position) : hash.default(key) }
  end

  def each(&block)
    return __enumerator(:each) unless block_given?

    spread = __takes_pair?(&block)
    position = -1
    __begin_iteration
    begin
      while (position = __after(position))
        if spread
          yield __key_at(position), __value_at(position)
        else
          yield [__key_at(position), __value_at(position)]
        end
      end
    ensure
      __end_iteration
    end
    self
  end
  alias each_pair each

  def each_key
    return __enumerator(:each_key) unless block_given?

    __each_position { |position| yield __key_at(position) }
  end

  def each_value
    return __enumerator(:each_value) unless block_given?

    __each_position { |position| yield __value_at(position) }
  end

  def any?(pattern = (no_pattern = true; nil), &block)
    return size > 0 if no_pattern && !block_given?

    __warn_unused_block if !no_pattern && block_given?
    spread = no_pattern && __block_width(&block) == 2
    __each_entry do |key, value|
      return true if spread ? yield(key, value) : no_pattern ? yield([key, value]) : pattern === [key, value]
    end
    false
  end

  def __each_position
    position = -1
    __begin_iteration
    begin
      yield position while (position = __after(position))
    ensure
      __end_iteration
    end
    self
  end

  def __each_entry = __each_position { |position| yield __key_at(position), __value_at(position) }
end
