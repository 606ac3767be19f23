class Enumerator
  class ArithmeticSequence < Enumerator
    class << self
      # `receiver`, `method` and `arguments` are the call that made it, for `inspect`.
      def __create(receiver, method, arguments, first, last, step, exclusive)
        __allocate.__setup(receiver, method, arguments, nil).__bound(first, last, step, exclusive)
      end

      # Yields `first`, `first + step` and so on up to `last`, or for ever if that is nil.
      def __each(element, last, step, exclusive, &block)
        ascending = step > 0
        if Float === element || Float === last || Float === step
          __each_float(Float(element), last && Float(last), Float(step), exclusive, &block)
        elsif last.nil?
          while true
            yield element
            element += step
          end
        elsif ascending
          until exclusive ? element >= last : element > last
            yield element
            element += step
          end
        else
          until exclusive ? element <= last : element < last
            yield element
            element += step
          end
        end
      end

      # How many times `__each` yields.
      def __count(first, last, step, exclusive)
        return Float::INFINITY if last.nil? || step == 0
        if Float === first || Float === last || Float === step
          return __float_count(first.to_f, last.to_f, step.to_f, exclusive)
        end

        steps = (last - first).div(step)
        steps < 0 ? 0 : exclusive && first + steps * step == last ? steps : steps + 1
      end

      # Each element is computed afresh, so that errors do not add up, and none overshoots `last`.
      def __each_float(first, last, step, exclusive)
        last ||= step < 0 ? -Float::INFINITY : Float::INFINITY
        count = __float_count(first, last, step, exclusive)
        return (yield first if count > 0) if step.infinite?

        index = 0
        while index < count
          element = index * step + first
          yield !exclusive && (step > 0 ? last < element : step < 0 && element < last) ? last : element
          index += 1
        end
      end

      # An end that rounding has only just missed counts as reached.
      def __float_count(first, last, step, exclusive)
        return Float::INFINITY if step == 0
        return (step > 0 ? first <= last : first >= last) ? 1 : 0 if step.infinite?

        steps = (last - first) / step
        return 0 if steps.nan? || steps < 0 || exclusive && steps == 0
        return steps if steps.infinite?

        slack = [(first.abs + last.abs + (last - first).abs) / step.abs * Float::EPSILON, 0.5].min
        return (steps + slack).floor + 1 unless exclusive

        count = steps < 1 ? 1 : (steps - slack).floor + 1
        following = count * step + first
        (step > 0 ? following < last : following > last) ? count + 1 : count
      end
    end

    def begin = @__first
    def end = @__last
    def step = @__step
    def exclude_end? = @__exclusive
    def size = ArithmeticSequence.__count(@__first, @__last, @__step, @__exclusive)

    def each(&block)
      return self unless block_given?
      raise TypeError, "can't iterate from NilClass" if @__first.nil?

      ArithmeticSequence.__each(@__first, @__last, @__step, @__exclusive, &block)
      self
    end

    def last(count = (one = true; nil))
      raise RangeError, "cannot get the last element of endless arithmetic sequence" if @__last.nil?

      total = size
      return (@__first + (total - 1) * @__step if total > 0) if one

      count = __index(count)
      raise ArgumentError, "negative array size" if count < 0

      ([total - count, 0].max...total).map { |index| @__first + index * @__step }
    end

    def ==(other) = ArithmeticSequence === other && __terms == other.__terms
    alias === ==
    alias eql? ==

    def hash = __terms.hash

    def inspect
      receiver = Range === @__receiver ? "(#{@__receiver.inspect})" : @__receiver.inspect
      "(#{receiver}.#{__call_text(@__method, @__arguments)})"
    end
    alias to_s inspect

    def __terms = [@__first, @__last, @__step, @__exclusive]

    def __bound(first, last, step, exclusive)
      @__first = first
      @__last = last
      @__step = step
      @__exclusive = exclusive
      self
    end
  end
end
