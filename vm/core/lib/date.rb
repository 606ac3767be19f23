# Dates, in the Julian calendar before a day of reform and in the Gregorian from then on.
require "date/native"

class Date
  include Comparable

  class Error < ArgumentError; end

  VERSION = "3.5.1"
  ITALY = 2_299_161
  ENGLAND = 2_361_222
  JULIAN = Float::INFINITY
  GREGORIAN = -Float::INFINITY
  MONTHNAMES = [nil, *%w[January February March April May June July August September October November December]].each(&:freeze).freeze
  DAYNAMES = %w[Sunday Monday Tuesday Wednesday Thursday Friday Saturday].each(&:freeze).freeze
  ABBR_MONTHNAMES = MONTHNAMES.map { |name| name&.slice(0, 3).freeze }.freeze
  ABBR_DAYNAMES = DAYNAMES.map { |name| name[0, 3].freeze }.freeze

  DAY = 86_400
  UNIX_EPOCH = 2_440_588
  private_constant :DAY, :UNIX_EPOCH

  # Conversions to and from Julian day numbers. Those to a number give nil for a day that does not exist.
  module Calendar
    module_function

    # Years here start in March, so that a leap day comes last.
    def number(year, month, day, start)
      years = year + 4800 - (month < 3 ? 1 : 0)
      julian = day + (153 * ((month + 9) % 12) + 2) / 5 + 365 * years + years / 4 - 32_083
      gregorian = julian - years / 100 + years / 400 + 38
      gregorian < start ? julian : gregorian
    end

    def civil(number, start)
      centuries, days = number < start ? [0, 4 * (number + 32_082)] : (4 * (number + 32_044) + 3).divmod(146_097)
      years, quarters = (days | 3).divmod(1461)
      months, fifths = (quarters / 4 * 5 + 2).divmod(153)
      [100 * centuries + years - 4800 + months / 10, (months + 2) % 12 + 1, fifths / 5 + 1]
    end

    def from_civil(year, month, day, start)
      month += 13 if month < 0
      return unless month >= 1 && month <= 12

      found = day < 0 ? number(year + month / 12, month % 12 + 1, 1, start) + day : number(year, month, day, start)
      actual = civil(found, start)
      found if actual[0] == year && actual[1] == month && (day < 0 || actual[2] == day)
    end

    def from_ordinal(year, day, start)
      found = day < 0 ? number(year + 1, 1, 1, start) + day : number(year, 1, 1, start) + day - 1
      found if civil(found, start)[0] == year
    end

    def first_monday(year, start) = number(year, 1, 4, start) / 7 * 7

    def from_commercial(year, week, day, start)
      day += 8 if day < 0
      first, following = first_monday(year, start), first_monday(year + 1, start)
      found = (week < 0 ? following + 7 * week : first + 7 * (week - 1)) + day - 1
      found if day >= 1 && day <= 7 && found >= first && found < following
    end

    # Week 1 starts on the year's first `first_weekday`.
    def from_week(year, week, weekday, first_weekday, start)
      new_year = number(year, 1, 1, start)
      found = new_year + (first_weekday - new_year - 1) % 7 + 7 * (week - 1) + (weekday - first_weekday) % 7
      found if civil(found, start)[0] == year
    end
  end
  private_constant :Calendar

  class << self
    def civil(...) = new(...)
    def jd(number = 0, start = ITALY) = build(whole(number, "jd"), 0, 0, start)
    def ordinal(year = -4712, day = 1, start = ITALY) = build(Calendar.from_ordinal(whole(year, "year"), whole(day, "yday"), start), 0, 0, start)
    def today(start = ITALY) = Time.now.then { |now| build(Calendar.number(now.year, now.month, now.day, GREGORIAN), 0, 0, start) }

    def commercial(year = -4712, week = 1, day = 1, start = ITALY)
      build(Calendar.from_commercial(whole(year, "year"), whole(week, "cweek"), whole(day, "cwday"), start), 0, 0, start)
    end

    def valid_civil?(year, month, day, start = ITALY) = valid?(:from_civil, [year, month, day], start)
    alias valid_date? valid_civil?

    def valid_ordinal?(year, day, start = ITALY) = valid?(:from_ordinal, [year, day], start)
    def valid_commercial?(year, week, day, start = ITALY) = valid?(:from_commercial, [year, week, day], start)
    def valid_jd?(number, _start = ITALY) = number.respond_to?(:to_int)
    def julian_leap?(year) = whole(year, "year") % 4 == 0

    def gregorian_leap?(year) = julian_leap?(year) && (year % 100 != 0 || year % 400 == 0)
    alias leap? gregorian_leap?

    private

    def build(...) = allocate.__send__(:place, ...)
    def whole(number, name) = Numeric === number ? number.floor : raise(TypeError, "invalid #{name} (not numeric)")
    def valid?(conversion, parts, start) = parts.all?(Numeric) && !Calendar.public_send(conversion, *parts.map(&:floor), start).nil?
  end

  attr_reader :jd

  def initialize(year = -4712, month = 1, day = 1, start = ITALY)
    unless Integer === year && Integer === month && Integer === day
      year, month, day = { "year" => year, "month" => month, "day" => day }.map { |name, part| Date.__send__(:whole, part, name) }
    end
    place(Calendar.from_civil(year, month, day, start), 0, 0, start)
  end

  def year = @civil[0]
  def month = @civil[1]
  def day = @civil[2]
  alias mon month
  alias mday day

  def wday = (@jd + 1) % 7
  def yday = @jd - Calendar.number(year, 1, 1, @start) + 1
  def cwday = @jd % 7 + 1
  def cwyear = Calendar.civil(@jd - cwday + 4, @start)[0]
  def cweek = (@jd - Calendar.first_monday(cwyear, @start)) / 7 + 1
  def mjd = @jd - 2_400_001
  def ld = @jd - 2_299_160
  def ajd = Rational(instant, DAY) - Rational(1, 2)
  def amjd = Rational(instant, DAY) - 2_400_001
  def day_fraction = @seconds == 0 && !(DateTime === self) ? 0 : Rational(@seconds, DAY)
  DAYNAMES.each_with_index { |name, number| define_method(:"#{name.downcase}?") { wday == number } }

  def start = @start.to_f
  def julian? = @jd < @start
  def gregorian? = !julian?
  def leap? = gregorian? ? Date.leap?(year) : Date.julian_leap?(year)
  def new_start(start = ITALY) = self.class.allocate.place(@jd, @seconds, @offset, start)
  def italy = new_start(ITALY)
  def england = new_start(ENGLAND)
  def julian = new_start(JULIAN)
  def gregorian = new_start(GREGORIAN)

  def +(days)
    return at(@jd + days, @seconds) if Integer === days
    raise TypeError, "expected numeric" unless Numeric === days

    at(@jd, @seconds + (Float === days ? (days.to_r * DAY).round(9) : days.to_r * DAY))
  end

  def -(other)
    case other
    when Date then Rational(instant - other.instant, DAY)
    when Numeric then self + -other
    else raise TypeError, "expected numeric"
    end
  end

  def >>(months)
    raise TypeError, "expected numeric" unless Numeric === months

    new_year, new_month = (year * 12 + month - 1 + months.floor).divmod(12)
    new_day = day
    new_day -= 1 until (found = Calendar.from_civil(new_year, new_month + 1, new_day, @start))
    at(found, @seconds)
  end

  def <<(months) = Numeric === months ? self >> -months : raise(TypeError, "expected numeric")
  def next_day(count = 1) = self + count
  def prev_day(count = 1) = self - count
  def next_month(count = 1) = self >> count
  def prev_month(count = 1) = self << count
  def next_year(count = 1) = self >> count * 12
  def prev_year(count = 1) = self << count * 12

  def succ = self + 1
  alias next succ

  def step(limit, by = 1)
    return to_enum(:step, limit, by) unless block_given?

    direction = (by <=> 0) or raise ArgumentError, "#{by.inspect} not comparable with 0"
    date = self
    while direction == 0 || (date <=> limit) != direction
      yield date
      date += by
    end
    self
  end

  def upto(last, &block) = block ? step(last, 1, &block) : to_enum(:upto, last)
  def downto(last, &block) = block ? step(last, -1, &block) : to_enum(:downto, last)

  def <=>(other) = Date === other ? instant <=> other.instant : (ajd <=> other if Numeric === other)
  def ===(other) = @jd == (Date === other ? other.jd : other)
  def eql?(other) = Date === other && self == other
  def hash = instant.hash

  def strftime(format = "%F")
    whole = @seconds.floor
    nanosecond, finer = ((@seconds - whole) * 1_000_000_000).divmod(1)
    numbers = [*@civil, yday, wday, cwyear, cweek, whole, instant.floor - UNIX_EPOCH * DAY, @offset, nanosecond]
    format_fields(format, numbers, finer == 0 ? "" : (finer * 10**30).floor.to_s.rjust(30, "0"), zone)
  end

  def to_s = format("%.4d-%02d-%02d", *@civil).force_encoding(Encoding::US_ASCII)
  def iso8601 = to_s
  def rfc3339 = ascii("%FT%T%:z")
  def rfc2822 = ascii("%a, %-d %b %Y %T %z")
  def httpdate = new_offset(0).ascii("%a, %d %b %Y %T GMT")
  def ctime = ascii("%c")
  alias xmlschema iso8601
  alias rfc822 rfc2822
  alias asctime ctime

  def inspect
    days, seconds = instant.divmod(DAY)
    nanoseconds = (seconds % 1 * 1_000_000_000).then { |count| count == count.floor ? count.floor : count.inspect }
    "#<#{self.class}: #{self} ((#{days}j,#{seconds.floor}s,#{nanoseconds}n),#{format("%+d", @offset)}s,#{format("%.0f", @start)}j)>"
  end

  def to_date = self
  def to_datetime = DateTime.allocate.place(@jd, 0, 0, @start)
  def to_time = Time.local(*Calendar.civil(@jd, GREGORIAN))

  def deconstruct_keys(keys)
    raise TypeError, "wrong argument type #{keys.class} (expected Array or nil)" unless keys.nil? || Array === keys

    keys ? parts.slice(*keys) : parts
  end

  def marshal_dump
    days, seconds = instant.divmod(DAY)
    [0, days, seconds.floor, exact(seconds % 1 * 1_000_000_000), @offset, start]
  end

  def marshal_load((_, days, seconds, nanoseconds, offset, start))
    place(days, seconds + Rational(nanoseconds, 1_000_000_000) + offset, offset, start)
  end

  protected

  # The seconds since Julian day 0 began at midnight in UTC.
  def instant = @jd * DAY + @seconds - @offset
  def ascii(format) = strftime(format).force_encoding(Encoding::US_ASCII)

  def place(number, seconds, offset, start)
    raise Error, "invalid date" unless number

    @jd = seconds == 0 ? number : number + seconds.div(DAY)
    @seconds = seconds == 0 ? 0 : exact(seconds % DAY)
    @offset = offset
    @start = start
    @civil = Calendar.civil(@jd, start)
    self
  end

  private

  def at(number, seconds) = self.class.allocate.place(number, seconds, @offset, @start)
  def exact(number) = Integer === number || number.denominator != 1 ? number : number.numerator
  def parts = { year:, month:, day:, yday:, wday: }
  def zone = format("%s%02d:%02d", @offset < 0 ? "-" : "+", @offset.abs / 3600, @offset.abs / 60 % 60)

  def new_offset(offset = 0)
    offset = DateTime.__send__(:offset_seconds, offset)
    self.class.allocate.place(@jd, @seconds - @offset + offset, offset, @start)
  end
end

# A date with a time of day and an offset from UTC.
class DateTime < Date
  class << self
    undef_method :today

    def now(start = Date::ITALY) = from_time(Time.now, start)
    def jd(number = 0, *clock) = build(*moment(number, *clock) { number.floor })
    def ordinal(year = -4712, day = 1, *clock) = build(*moment(day, *clock) { |start| Date.ordinal(year, day, start).jd })

    def commercial(year = -4712, week = 1, day = 1, *clock)
      build(*moment(day, *clock) { |start| Date.commercial(year, week, day, start).jd })
    end

    private

    def from_time(time, start)
      number = Date.new(time.year, time.month, time.day, Date::GREGORIAN).jd
      build(number, time.hour * 3600 + time.min * 60 + time.sec + time.subsec, time.utc_offset, start)
    end

    # What `place` takes. The block gives the day's number.
    def moment(day, hour = 0, minute = 0, second = 0, offset = 0, start = Date::ITALY)
      { "hour" => hour, "minute" => minute, "second" => second }.each { |name, part| whole(part, name) }
      hour, minute, second = [[hour, 24], [minute, 60], [second, 60]].map { |part, size| part < 0 ? part + size : part }
      seconds = (hour.to_r * 60 + minute.to_r) * 60 + second.to_r
      raise Date::Error, "invalid date" unless [hour, minute, second].min >= 0 && [minute, second].max < 60 && seconds <= 86_400

      [yield(start), seconds + day.to_r % 1 * 86_400, offset_seconds(offset), start]
    end

    def offset_seconds(offset)
      seconds = String === offset ? zone_offset(offset) : (offset * 86_400).round
      seconds && seconds.abs <= 86_400 ? seconds : 0
    end
  end

  def initialize(year = -4712, month = 1, day = 1, *clock)
    place(*DateTime.__send__(:moment, day, *clock) { |start| Date.new(year, month, day, start).jd })
  end

  public :zone, :new_offset

  def hour = @seconds.floor / 3600
  def minute = @seconds.floor / 60 % 60
  def second = @seconds.floor % 60
  def second_fraction = @seconds.to_r % 1
  def offset = Rational(@offset, 86_400)
  alias min minute
  alias sec second
  alias sec_fraction second_fraction

  def strftime(format = "%FT%T%:z") = super
  def to_s = iso8601
  def iso8601(digits = 0) = ascii("%FT%T#{".%#{digits.to_i}N" if digits > 0}%:z")
  alias xmlschema iso8601
  alias rfc3339 iso8601

  def to_date = Date.jd(@jd, @start)
  def to_datetime = self
  def to_time = gregorian.then { |date| Time.new(date.year, date.month, date.day, hour, min, sec + sec_fraction, @offset) }

  private

  def parts = super.merge(hour:, min:, sec:, sec_fraction:, zone:)
end

class Time
  def to_time = self
  def to_date = Date.new(year, month, day, Date::GREGORIAN).new_start
  def to_datetime = DateTime.__send__(:from_time, self, Date::ITALY)
end

require "date/parsing"
require "date/strptime"
