module Comparable
  def <(other) = __compare(other) < 0
  def <=(other) = __compare(other) <= 0
  def >(other) = __compare(other) > 0
  def >=(other) = __compare(other) >= 0
  def between?(min, max) = __compare(min) >= 0 && __compare(max) <= 0

  def clamp(min, max = (from_range = true))
    if from_range
      raise TypeError, "wrong argument type #{min.class} (expected Range)" unless Range === min
      raise ArgumentError, "cannot clamp with an exclusive range" if min.exclude_end? && !min.end.nil?

      min, max = min.begin, min.end
    end
    if Integer === self && Integer === min && Integer === max && min <= max
      return self < min ? min : self > max ? max : self
    end
    if !min.nil? && !max.nil? && __sign(min <=> max, max) > 0
      raise ArgumentError, "min argument must be less than or equal to max argument"
    end

    unless min.nil?
      order = __compare(min)
      return order == 0 ? self : min if order <= 0
    end
    !max.nil? && __compare(max) > 0 ? max : self
  end

  def __compare(other)
    order = self <=> other
    Integer === order ? order : __sign(order, other)
  end
end
