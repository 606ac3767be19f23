# External iteration. `@__cursor` is a fiber that runs `each`, or a position in a plain array.
# `@__ahead` holds values that were peeked at, and `@__stop` what `each` returned, in an array.
class Enumerator
  def next = __pack(__advance)
  def peek = __pack(__look.__copy)
  def next_values = __advance
  def peek_values = __look.__copy

  def feed(value)
    raise TypeError, "feed value already set" if @__feed

    @__feed = [value]
    nil
  end

  def rewind
    __check_frozen
    @__receiver.rewind if Kernel === @__receiver && @__receiver.respond_to?(:rewind)
    __forget_position
  end

  def __forget_position
    @__cursor = @__ahead = @__stop = @__feed = nil
    self
  end

  def __look = @__ahead ||= __draw

  def __advance
    values = @__ahead
    @__ahead = nil
    values || __draw
  end

  def __draw
    __check_frozen
    values = __over_array? ? __draw_from_array : __draw_from_fiber unless @__stop
    values || raise(StopIteration.new("iteration reached an end").__with_result(@__stop[0]))
  end

  def __over_array?
    return Integer === @__cursor if @__cursor

    @__method == :each && Array === @__receiver && __length(@__arguments) == 0 && __yields_singly?
  end

  def __draw_from_array
    position = @__cursor || 0
    @__cursor = position + 1
    @__feed = nil if position > 0
    return [__at(@__receiver, position)] if position < __length(@__receiver)

    @__stop = [@__receiver]
    nil
  end

  def __draw_from_fiber
    @__cursor = __new_fiber unless @__cursor&.alive?
    @__cursor.resume
  end

  def __new_fiber
    Fiber.new do
      result = each do |*values|
        Fiber.yield(values)
        fed = @__feed
        @__feed = nil
        fed && fed[0]
      end
      @__stop = [result]
      nil
    end
  end
end

class StopIteration < IndexError
  def __with_result(result)
    @__result = result
    self
  end
end
