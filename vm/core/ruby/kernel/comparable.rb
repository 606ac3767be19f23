module Comparable
  def <(other) = __order_against(other) < 0
  def <=(other) = __order_against(other) <= 0
  def >(other) = __order_against(other) > 0
  def >=(other) = __order_against(other) >= 0
  def between?(min, max) = __order_against(min) >= 0 && __order_against(max) <= 0

  def clamp(min, max = (from_range = true))
    if from_range
      raise TypeError, "wrong argument type #{min.class} (expected Range)" unless Range === min
      raise ArgumentError, "cannot clamp with an exclusive range" if min.exclude_end? && !min.end.nil?

      min, max = min.begin, min.end
    end
    if Integer === self && Integer === min && Integer === max && min <= max
      return self < min ? min : self > max ? max : self
    end
    if !min.nil? && !max.nil? && __order_sign(min <=> max, max) > 0
      raise ArgumentError, "min argument must be less than or equal to max argument"
    end

    unless min.nil?
      order = __order_against(min)
      return order == 0 ? self : min if order <= 0
    end
    !max.nil? && __order_against(max) > 0 ? max : self
  end

  def __order_against(other)
    order = self <=> other
    Integer === order ? order : __order_sign(order, other)
  end
end
