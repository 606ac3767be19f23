# Showing a Time in UTC, locally, at an offset, or in the zone that an object stands for.
class Time
  def utc = utc? ? self : __changing.__show_at(0, :utc)
  alias gmtime utc

  def getutc = dup.utc
  alias getgm getutc

  def localtime(zone = nil) = zone.nil? && __local? ? self : __changing.__show_in(zone)
  def getlocal(zone = nil) = dup.__show_in(zone)

  def dst? = __summer? || zone.respond_to?(:dst?) && !!zone.dst?(self)
  alias isdst dst?

  def __changing
    frozen? ? raise(FrozenError.new("can't modify frozen #{self.class}: #{inspect}", receiver: self)) : self
  end

  def __show_in(zone)
    return __show_locally if zone.nil?

    offset, zone = __zone(zone, :utc_to_local)
    __show_at(offset || __checked_offset(__clock_of(zone.utc_to_local(Time.at(to_i).utc)) - to_i), zone)
  end

  def __show_like(other)
    return __show_at(0, :utc) if other.utc?
    return __show_locally if other.__local?

    other.zone.respond_to?(:utc_to_local) ? __show_in(other.zone) : __show_at(other.utc_offset, other.zone)
  end

  # The offset that `zone` gives, unless it takes a `conversion` to tell, and what `__show_at` takes for it.
  def __zone(zone, conversion)
    return [nil, zone] if zone.respond_to?(conversion)

    name = String.try_convert(zone) or return [__checked_offset(Time.__exact(zone).round), nil]
    return [0, :utc] if name == "UTC" || name == "Z" || name == "-00:00"

    offset = __named_offset(name)
    return [__checked_offset(offset), nil] if offset

    found = self.class.find_timezone(name) if self.class.respond_to?(:find_timezone)
    return [nil, found] if found

    raise ArgumentError, %("+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z" expected for utc_offset: #{name.b})
  end

  def __named_offset(name)
    return unless name.ascii_only?

    hours = "YXWVUTSRQPONZABCDEFGHIKLM".index(name) if name.size == 1
    return (hours - 12) * 3600 if hours

    found = /\A([-+])(\d\d)(?:(:?)(\d\d)(?:\3(\d\d))?)?\z/.match(name) or return
    hours, minutes, seconds = found.values_at(2, 4, 5).map(&:to_i)
    return if minutes > 59 || seconds > 59

    (hours * 3600 + minutes * 60 + seconds) * (found[1] == "-" ? -1 : 1)
  end

  def __checked_offset(offset) = offset.abs < 86_400 ? offset : raise(ArgumentError, "utc_offset out of range")

  # The seconds since the start of 1970 on the clock that a zone object answered with.
  def __clock_of(answer)
    case answer
    when Struct then Time.utc(*answer.to_h.values_at(:year, :mon, :mday, :hour, :min, :sec)).to_i
    when Time then answer.to_i + answer.utc_offset
    else answer.to_i
    end
  end

  def __abbreviation
    return zone if String === zone
    return zone.abbr(self).to_s if zone.respond_to?(:abbr)
    return zone.strftime("%Z", self).to_s if zone.respond_to?(:strftime)

    zone.name.to_s if zone.respond_to?(:name)
  end
end
