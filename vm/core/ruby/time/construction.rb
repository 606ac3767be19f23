# Making a Time from a count of seconds, from the parts of a date, or from text.
class Time
  class << self
    def __at(time, fraction = (whole = true), unit = :microsecond, **options)
      zone = __zone_option(options)
      return allocate.__place(time.__nanoseconds).__show_like(time) if Time === time && whole && zone.nil?

      nanoseconds = Time === time && whole ? time.__nanoseconds : __exact(time) * 1_000_000_000
      nanoseconds += __exact(fraction) * __unit_length(unit) unless whole
      allocate.__place(nanoseconds).__show_in(zone)
    end

    def utc(*parts) = allocate.__compose(*__in_order(parts), "UTC")
    alias gm utc

    def local(*parts) = allocate.__compose(*__in_order(parts), parts.size == 10 && !parts[8] ? :std : nil)
    alias mktime local

    # The keyword `in`, which cannot be a variable's name.
    def __zone_option(options)
      zone = options.delete(:in)
      options.empty? ? zone : raise(ArgumentError, "unknown keyword: #{options.keys[0].inspect}")
    end

    def __unit_length(unit)
      case unit
      when :millisecond then 1_000_000
      when :usec, :microsecond then 1000
      when :nsec, :nanosecond then 1
      else raise ArgumentError, "unexpected unit: #{unit}"
      end
    end

    # The year, month, day, hour, minute and second, from either order of arguments.
    def __in_order(parts)
      return parts if parts.size == 6
      return parts.first(6).reverse if parts.size == 10
      raise ArgumentError, "wrong number of arguments (given #{parts.size}, expected 1..8)" unless (1..8).cover?(parts.size)

      ordered = parts.values_at(0..5)
      if parts.size == 7 && parts[6]
        microseconds = String === parts[6] ? __whole(parts[6]) : __exact(parts[6])
        raise ArgumentError, "subsecx out of range" unless microseconds >= 0 && microseconds < 1_000_000

        ordered[5] = __whole(ordered[5] || 0) + microseconds.to_r / 1_000_000
      end
      ordered
    end

    def __exact(number)
      return number if Integer === number
      return number.to_r if Float === number || Rational === number

      if !(String === number) && number.respond_to?(:to_int)
        return number.respond_to?(:to_r) ? number.to_r : IO.__integer(number)
      end

      raise TypeError, "can't convert #{number.nil? ? "nil" : number.class} into an exact number"
    end

    def __whole(part) = Integer === part ? part : String === part ? Integer(part, 10) : IO.__integer(part)

    def __bounded(part, name, least, most)
      number = Integer === part ? part : part.nil? ? least : __whole(part)
      return number if number >= least && number <= most

      raise ArgumentError, "#{number < 0 || name == "hour" ? "argument" : name} out of range"
    end

    def __month(part)
      name = String.try_convert(part) unless Integer === part
      index = name && %w[jan feb mar apr may jun jul aug sep oct nov dec].index(name.downcase)
      index ? index + 1 : __bounded(name || part, "mon", 1, 12)
    end

    # The parts and the zone of text such as "2024-12-25 00:00:00 +09:00".
    def __parse(text, precision)
      raise ArgumentError, "time string should have ASCII compatible encoding" unless text.encoding.ascii_compatible?
      return [text, nil, nil, nil, nil, nil] if text.match?(/\A\d{4,}\z/)

      found = /\A([-+]?\d+)(?:-(\d+)(?:-(\d+)(?:(?:\s+|T)(\d+)(?::(\d*)(?::(\d*)(?:\.(\d*))?)?)?)?)?)?\s*(\S+)?\z/.match(text)
      raise ArgumentError, "can't parse: #{text.inspect}" if found.nil? || text.match?(/\s\z/)

      year, month, day, hour, minute, second, fraction, zone = found.captures
      raise ArgumentError, "can't parse: #{text.inspect}" if year.count("0-9") < 4

      { "mon" => month, "mday" => day, "hour" => hour, "min" => minute, "sec" => second }.each do |name, digits|
        raise ArgumentError, "two digits #{name} expected: #{digits}" if digits && digits.size != 2
      end
      raise ArgumentError, "no time information in #{text.inspect}" unless hour
      raise ArgumentError, "missing #{minute ? "sec" : "min"} part: #{text[found.begin(4)..found.end(minute ? 5 : 4)]}" unless second
      raise ArgumentError, "subsecond expected after dot: #{text[found.begin(4)..found.end(7)]}" if fraction == ""

      precision &&= IO.__integer(precision)
      fraction = fraction[0, precision] if fraction && precision && precision >= 0
      [year, month, day, hour, minute, second.to_i + (fraction ? Rational(fraction.to_i, 10**fraction.size) : 0), zone]
    end
  end

  def initialize(year = (now = true), month = (alone = true; nil), day = nil, hour = nil, minute = nil, second = nil, zone = nil, precision: 9, **options)
    given = Time.__zone_option(options)
    raise ArgumentError, "timezone argument given as positional and keyword arguments" if zone && given
    return __place(Time.now.__nanoseconds).__show_in(given) if now

    year, month, day, hour, minute, second, zone = Time.__parse(year, precision) if alone && String === year
    __compose(year, month, day, hour, minute, second, zone || given)
  end

  def __compose(year, month, day, hour, minute, second, zone)
    second = String === second ? Time.__whole(second) : Time.__exact(second || 0)
    days = Time.__bounded(day, "mday", 1, 31) - 1
    hour = Time.__bounded(hour, "hour", 0, 24)
    minute = Time.__bounded(minute, "min", 0, hour == 24 ? 0 : 59)
    Time.__bounded(second.floor, "sec", 0, hour == 24 ? 0 : 60)
    clock = Time.__start_of_month(Time.__whole(year), Time.__month(month)) + ((days * 24 + hour) * 60 + minute) * 60 + second
    if zone.nil? || zone == :std || zone == :dst
      return __place((clock - Time.__local_offset(clock.floor, zone == :std)) * 1_000_000_000).__show_locally
    end
    return __place(clock * 1_000_000_000) if "UTC" == zone

    offset, zone = __zone(zone, :local_to_utc)
    offset ||= __checked_offset(clock.floor - __clock_of(zone.local_to_utc(Time.at(clock.floor).utc)))
    __place((clock - offset) * 1_000_000_000).__show_at(offset, zone)
  end

  # Sets the moment to an exact number of nanoseconds after the epoch.
  def __place(nanoseconds)
    return __set(nanoseconds, nil) if Integer === nanoseconds

    whole = nanoseconds.floor
    __set(whole, (nanoseconds - whole).nonzero?)
  end
end
