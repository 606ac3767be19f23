# Finding a date in text of no fixed form, or of a standard one. Each `_` method gives the parts that it found.
class Date
  ZONES = {
    "z" => 0, "ut" => 0, "utc" => 0, "gmt" => 0, "wet" => 0, "est" => -5, "edt" => -4, "cst" => -6, "cdt" => -5, "mst" => -7,
    "mdt" => -6, "pst" => -8, "pdt" => -7, "akst" => -9, "akdt" => -8, "hst" => -10, "ast" => -4, "adt" => -3, "bst" => 1,
    "west" => 1, "cet" => 1, "cest" => 2, "met" => 1, "mest" => 2, "eet" => 2, "eest" => 3, "msk" => 3, "ist" => 5.5, "sgt" => 8,
    "hkt" => 8, "jst" => 9, "kst" => 9, "aest" => 10, "aedt" => 11, "nzst" => 12, "nzdt" => 13,
    **"yxwvutsrqponzabcdefghiklm".each_char.zip(-12..12).to_h
  }.freeze
  MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
  WEEKDAY = "(sun|mon|tue|wed|thu|fri|sat)"
  ZONE = '((?:gmt|utc?)?[-+]\d+(?::\d+){0,2}|[a-z]+\b)'
  CLOCK = '(\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?'
  private_constant :ZONES, :MONTH, :WEEKDAY, :ZONE, :CLOCK

  class << self
    def _parse(text, complete = true, limit: 128)
      text = limited(text, limit)
      return { year: $1.to_i, mon: $2.to_i, mday: $3.to_i } if text =~ /\A(\d{4})-(\d\d)-(\d\d)\z/

      text = text.gsub(%r{[^-+',./:@[:alnum:]\[\]]+}, " ")
      parts = {}
      take(text, /\b#{WEEKDAY}[^-\/\d\s]*/io) { |name| parts[:wday] = name_index(ABBR_DAYNAMES, name) }
      take_clock(text, parts)
      take_date(text, parts)
      take(text, /\A\s*(\d\d?)\s*\z/) do |number|
        parts[parts[:hour] ? :mday : :hour] ||= number.to_i if parts[:hour] || parts[:mday]
      end
      short = parts.delete(:short)
      parts[:year] = full_year(parts[:year]) if short && complete
      parts[:year] = 1 - parts[:year] if parts[:year] && text.match?(/\bb\.?c\b/i)
      with_offset(parts)
    end

    def _iso8601(text, limit: 128)
      date = '(?:[-+]?\d{2,}-\d\d(?:-\d\d)?|\d{4}-?\d{3}|\d{8}|\d{6}|\d{4}-?w\d\d-?\d)'
      time = '\d\d:?\d\d(?::?\d\d(?:[.,]\d+)?)?(?:z|[-+]\d+(?::?\d\d)?)?'
      standard(text, limit, /\A\s*(?:#{date}(?:t#{time})?|(?=\d\d:)#{time})\s*\z/io)
    end

    def _xmlschema(text, limit: 128) = standard(text, limit, /\A\s*-?\d{4,}-\d\d(?:-\d\d)?(?:t#{CLOCK})?(?:z|[-+]\d\d:\d\d)?\s*\z/io)
    def _rfc3339(text, limit: 128) = standard(text, limit, /\A\s*-?\d{4}-\d\d-\d\d[t\s]#{CLOCK}(?:z|[-+]\d\d:\d\d)\s*\z/io)
    def _rfc2822(text, limit: 128) = standard(text, limit, /\A\s*(?:#{WEEKDAY}\s*,\s+)?\d\d?\s+#{MONTH}\s+-?\d{2,}\s+#{CLOCK}\s*#{ZONE}\s*\z/io)
    alias _rfc822 _rfc2822

    def _httpdate(text, limit: 128)
      standard(text, limit, /\A\s*#{WEEKDAY}(?:[a-z]*,\s+\d\d[-\s]#{MONTH}[-\s]\d+\s+#{CLOCK}\s+gmt|\s+#{MONTH}\s+\d\d?\s+#{CLOCK}\s+\d{4})\s*\z/io)
    end

    def parse(text = "-4712-01-01", complete = true, start = ITALY, limit: 128) = from_parts(_parse(text, complete, limit:), start)

    %i[iso8601 xmlschema rfc3339 rfc2822 rfc822 httpdate].each do |name|
      define_method(name) do |text = (absent = true), start = ITALY, limit: 128|
        absent ? new : from_parts(public_send(:"_#{name}", text, limit:), start)
      end
    end

    private

    def limited(text, limit)
      text = IO.__send__(:__string, text)
      limit && text.size > limit ? raise(ArgumentError, "string length too long: #{text.size}") : text
    end

    def standard(text, limit, form) = text && limited(text, limit).match?(form) ? _parse(text, limit:) : {}
    def name_index(names, name) = names.index(name[0, 3].capitalize)
    def full_year(year) = year + (year < 69 ? 2000 : 1900)
    def with_offset(parts) = parts[:zone] ? parts.merge(offset: zone_offset(parts[:zone])) : parts
    def fraction(digits) = Rational(digits.to_i, 10**digits.size)

    def zone_offset(zone)
      found = /\A(?:gmt|utc?)?([-+])(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?\z/i.match(zone.sub(/(?<=[-+])(?=\d{3}\z)/, "0"))
      return ZONES[zone.downcase]&.*(3600)&.to_i unless found

      hours, minutes, seconds = found.captures.drop(1).map(&:to_i)
      ((hours * 60 + minutes) * 60 + seconds) * (found[1] == "-" ? -1 : 1) if hours < 24 && minutes < 60 && seconds < 60
    end

    # Yields the groups of the first match of `pattern`, and blanks it out of `text`.
    def take(text, pattern)
      found = pattern.match(text) or return false
      text.replace("#{found.pre_match} #{found.post_match}")
      yield(*found.captures)
      true
    end

    def note(parts, **fields) = fields.each { |name, digits| parts[name] = digits.delete("'").to_i if digits }

    def take_clock(text, parts)
      take(text, /(\d+)(?::(\d+)(?::(\d+)(?:[.,](\d+))?)?|(?=\s*[ap]\.?m\b))(?:\s*([ap])\.?m\b\.?)?(?:\s*#{ZONE})?/io) do |hour, min, sec, digits, half, zone|
        note(parts, hour:, min:, sec:)
        parts[:hour] = parts[:hour] % 12 + (half.casecmp?("p") ? 12 : 0) if half
        parts[:sec_fraction] = fraction(digits) if digits
        zone&.match?(/\A#{MONTH}/io) ? text << " #{zone} " : zone && parts[:zone] = zone
      end
    end

    def take_date(text, parts)
      take(text, /('?\d+)(?:st|nd|rd|th)?[\s.\/]*#{MONTH}[^-\d\s']*(?:\s*('?-?\d+))?/io) { |day, month, year| note_date(parts, year, month, day) } or
        take(text, /\b#{MONTH}[^-\d\s']*\s*('?\d+)(?:st|nd|rd|th)?(?:[\s,.\/]*('?-?\d+))?/io) { |month, day, year| note_date(parts, year, month, day) } or
        take(text, /('?[-+]?\d+)-(\d+)-('?-?\d+)/) { |*fields| note_date(parts, *fields) } or
        take(text, /('?-?\d+)-#{MONTH}[^-.]*-('?-?\d+)/io) { |day, month, year| note_date(parts, year, month, day) } or
        take(text, %r{('?-?\d+)/\s*('?\d+)(?:\D\s*('?-?\d+))?}) { |*fields| note_date(parts, *(fields[2] || fields[0].size > 2 ? fields : fields.rotate(-1))) } or
        take(text, /('?-?\d+)\.\s*('?\d+)\.\s*('?-?\d+)/) { |*fields| note_date(parts, *fields) } or
        take(text, /\b(\d{4})?-?w(\d\d)(?:-?(\d))?/i) { |cwyear, cweek, cwday| note(parts, cwyear:, cweek:, cwday:) } or
        take(text, /\b(\d{4})-(\d{3})(?!\d)/) { |year, yday| note(parts, year:, yday:) } or
        take(text, /\b(\d{4})-(\d\d)(?!\d)/) { |year, mon| note(parts, year:, mon:) } or
        take(text, /\b#{MONTH}\S*/io) { |month| note_date(parts, nil, month, nil) } or
        take(text, /(\d+)(?:st|nd|rd|th)\b/i) { |mday| note(parts, mday:) } or
        take(text, /(\d{2,14})(?:\s*t?\s*(\d{2,6})(?:[.,](\d+))?)?(?:\s*(z\b|[-+]\d{1,4}\b))?/i) { |*fields| note_digits(parts, *fields) }
    end

    # A field of more than two digits, or with an apostrophe, is the year wherever it stands.
    def note_date(parts, year, month, day)
      long = ->(field) { field&.match?(/'|\d{3}/) }
      year, day = day, year if long.(day) && !long.(year)
      month = name_index(ABBR_MONTHNAMES, month).to_s if month.match?(/\A[a-z]/i)
      note(parts, year:, mon: month, mday: day)
      parts[:short] = year&.match?(/\A'?\d\d?\z/)
    end

    # A date without separators, whose length tells its form.
    def note_digits(parts, digits, time, decimals, zone)
      digits, time = digits[0, digits.size == 14 ? 8 : 6], digits[(digits.size == 14 ? 8 : 6)..] if digits.size >= 10
      case digits.size
      when 2 then note(parts, mday: digits)
      when 3 then note(parts, yday: digits)
      when 4 then note(parts, mon: digits[0, 2], mday: digits[2, 2])
      when 5, 7 then note(parts, year: digits[...-3], yday: digits[-3..])
      when 6, 8 then note(parts, year: digits[...-4], mon: digits[-4, 2], mday: digits[-2..])
      end
      parts[:short] = digits.size.between?(5, 6)
      note(parts, **%i[hour min sec].zip(time.scan(/\d\d/)).to_h) if time
      parts[:sec_fraction] = fraction(decimals) if decimals
      parts[:zone] = zone if zone
    end

    def from_parts(parts, start)
      raise Error, "invalid date" if parts.nil? || parts[:leftover]

      offset = parts[:offset] || 0
      number, seconds = (UNIX_EPOCH * DAY + parts[:seconds] + offset).divmod(DAY) if parts[:seconds]
      number ||= day_number(parts, start)
      return build(number, 0, 0, start) unless self <= DateTime

      hour, minute, second = parts.values_at(:hour, :min, :sec).map(&:to_i)
      return build(number, seconds, offset, start) if seconds
      raise Error, "invalid date" unless number

      jd(number, hour, minute, (second == 60 ? 59 : second) + parts.fetch(:sec_fraction, 0), Rational(offset, DAY), start)
    end

    # Parts greater than the first that is given are today's, and lesser ones are the least.
    def day_number(parts, start)
      year, month, day, weekday = parts.values_at(:year, :mon, :mday, :wday)
      weekday ||= parts[:cwday]&.%(7)
      now = Date.today unless year
      if parts[:yday] && !(month && day) then Calendar.from_ordinal(year || now.year, parts[:yday], start)
      elsif month || day then Calendar.from_civil(year || now.year, month || now&.month || 1, day || 1, start)
      elsif parts[:cweek] || parts[:cwyear] then Calendar.from_commercial(parts[:cwyear] || Date.today.cwyear, parts[:cweek] || 1, weekday ? weekday.nonzero? || 7 : 1, start)
      elsif parts[:wnum0] then Calendar.from_week(year || now.year, parts[:wnum0], weekday || 0, 0, start)
      elsif parts[:wnum1] then Calendar.from_week(year || now.year, parts[:wnum1], weekday || 1, 1, start)
      elsif year && weekday then Calendar.from_week(year, 0, weekday, 0, start)
      elsif year then Calendar.from_civil(year, 1, 1, start)
      elsif weekday then now.jd - now.wday + weekday
      elsif self <= DateTime && (parts[:hour] || parts[:min] || parts[:sec]) then now.jd
      end
    end
  end
end
