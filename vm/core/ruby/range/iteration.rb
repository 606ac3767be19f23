class Range
  def each(&block)
    return __enumerator(:each) unless block_given?

    stop = __fixnum_stop
    return __each_successor(&block) unless stop

    element = __begin
    while element < stop
      yield element
      element += 1
    end
    self
  end

  def reverse_each(&block)
    return __enumerator(:reverse_each, :__reverse_size) unless block_given?

    first = __begin
    element = __end
    __refuse_start(element) if element.nil?
    return super unless Integer === element && (Integer === first || first.nil?)

    element -= 1 if __exclusive?
    while first.nil? || element >= first
      yield element
      element -= 1
    end
    self
  end

  def step(step = (no_step = true; nil), &block)
    stop = __fixnum_stop
    return __step(:step, step, no_step, &block) unless stop && Integer === step && step > 0 && block_given?

    element = __begin
    while element < stop
      yield element
      element += step
    end
    self
  end

  def %(step, &block) = __step(:%, step, false, &block)

  def to_a
    raise RangeError, "cannot convert endless range to an array" if __end.nil?

    __yields_singly? && __fixnum_array || __to_a
  end
  alias entries to_a

  def to_set(...)
    raise RangeError, "cannot convert endless range to a set" if __end.nil?

    super
  end

  def __refuse_start(start) = raise(TypeError, "can't iterate from #{__class_name(start)}")

  def __each_successor(&block)
    element = __begin
    last = __end
    if Symbol === element && Symbol === last
      element.to_s.upto(last.to_s, __exclusive?) { |name| yield name.to_sym }
    elsif String === element && !last.nil?
      element.upto(last, __exclusive?, &block)
    else
      __refuse_start(element) unless element.respond_to?(:succ)
      if last.nil?
        while true
          yield element
          element = Integer === element ? element + 1 : element.succ
        end
      end
      while (order = __order(element, last)) && order < 0
        yield element
        element = element.succ
      end
      yield element if order == 0 && !__exclusive?
    end
    self
  end

  def __step(name, step, no_step, &block)
    first = __begin
    last = __end
    textual = String === first || Symbol === first
    if no_step
      raise ArgumentError, "step is required for non-numeric ranges" unless textual || Numeric === (first || last)

      step = 1
    end
    raise ArgumentError, "step can't be 0" if Numeric === first && __equal?(step, 0)

    numeric = Numeric === step && Numeric === (first || last) && Numeric === (last || first)
    unless block_given?
      arguments = no_step ? [] : [step]
      return Enumerator::ArithmeticSequence.__create(self, name, arguments, first, last, step, __exclusive?) if numeric
      raise ArgumentError, "#step for non-numeric beginless ranges is meaningless" if first.nil?

      return __enumerator(name, nil, *arguments)
    end
    raise ArgumentError, "#step iteration for beginless ranges is meaningless" if first.nil?

    if numeric
      Enumerator::ArithmeticSequence.__each(first, last, step, __exclusive?, &block)
    elsif textual && Integer === step
      index = -1
      __each_successor { |element| yield element if (index += 1) % step == 0 } if step > 0
    else
      __step_by_adding(first, last, step, &block)
    end
    self
  end

  def __step_by_adding(element, last, step)
    while last.nil?
      yield element
      element += step
    end
    direction = __order(element, last)
    return (yield element unless __exclusive?) if direction == 0
    return unless direction && direction == __order(element, element + step)

    while (order = __order(element, last)) == direction
      yield element
      element += step
    end
    yield element if order == 0 && !__exclusive?
  end

  def __character?(string) = string.bytesize == 1 && string.ascii_only?

  # Whether iterating comes to `value`.
  def __reaches?(value)
    if String === __begin
      return false unless (value = String.try_convert(value))
      return value.bytesize == 1 && cover?(value) if __character?(__begin) && __character?(__end)
    end
    each { |element| return true if __equal?(element, value) }
    false
  end
end
