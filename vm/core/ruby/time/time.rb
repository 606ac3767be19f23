# Arithmetic on a Time, its parts, and its usual forms as text.
class Time
  def __add(seconds)
    raise TypeError, "time + time?" if Time === seconds

    __at(__nanoseconds + Time.__exact(seconds) * 1_000_000_000)
  end

  def eql?(other) = Time === other && __nanoseconds == other.__nanoseconds
  def to_r = __nanoseconds.to_r / 1_000_000_000
  def subsec = (to_r % 1).nonzero? || 0
  def round(digits = 0) = __rounded(digits) { |units| (units + Rational(1, 2)).floor }
  def floor(digits = 0) = __rounded(digits, &:floor)
  def ceil(digits = 0) = __rounded(digits, &:ceil)

  def sunday? = wday == 0
  def monday? = wday == 1
  def tuesday? = wday == 2
  def wednesday? = wday == 3
  def thursday? = wday == 4
  def friday? = wday == 5
  def saturday? = wday == 6
  def to_a = [sec, min, hour, day, month, year, wday, yday, dst?, zone]

  def deconstruct_keys(keys)
    raise TypeError, "wrong argument type #{keys.class} (expected Array or nil)" unless keys.nil? || Array === keys

    parts = { year:, month:, day:, yday:, wday:, hour:, min:, sec:, subsec:, dst: dst?, zone: }
    keys ? parts.merge(mon:).slice(*keys) : parts
  end

  def to_s = __ascii(utc? ? "%F %T UTC" : "%F %T %z")

  def ctime = __ascii("%c")
  alias asctime ctime

  def inspect
    fraction = if !(Integer === __nanoseconds) then " #{subsec}"
               elsif nsec > 0 then strftime(".%N").sub(/0+\z/, "")
               end
    __ascii("%F %T#{fraction} #{utc? ? "UTC" : utc_offset % 60 == 0 ? "%z" : strftime("%::z").delete(":")}")
  end

  def xmlschema(digits = 0)
    digits = IO.__integer(digits)
    strftime("%FT%T#{".%#{digits}N" if digits > 0}#{utc? ? "Z" : "%:z"}")
  end
  alias iso8601 xmlschema

  def __ascii(format) = strftime(format).force_encoding(Encoding::US_ASCII)
  def __at(nanoseconds) = Time.allocate.__place(nanoseconds).__show_like(self)
  def __excess_digits = (__nanoseconds % 1 * 10**100).floor.to_s.rjust(100, "0")

  def __subtract(other)
    Time === other ? (to_r - other.to_r).to_f : __at(__nanoseconds - Time.__exact(other) * 1_000_000_000)
  end

  def __rounded(digits)
    digits = IO.__integer(digits || 0)
    raise ArgumentError, "negative ndigits given" if digits < 0

    __at(Rational(yield(to_r * 10**digits) * 1_000_000_000, 10**digits))
  end
end
