# Reading a date by a format like those of `strftime`.
class Date
  COMPOSITES = {
    "c" => "%a %b %e %H:%M:%S %Y", "D" => "%m/%d/%y", "x" => "%m/%d/%y", "F" => "%Y-%m-%d", "T" => "%H:%M:%S", "X" => "%H:%M:%S",
    "R" => "%H:%M", "r" => "%I:%M:%S %p", "v" => "%e-%b-%Y", "+" => "%a %b %e %H:%M:%S %Z %Y", "n" => " ", "t" => " "
  }.freeze
  # The part that each numeric directive reads, and its range.
  NUMBERS = {
    "d" => [:mday, 1..31], "e" => [:mday, 1..31], "m" => [:mon, 1..12], "j" => [:yday, 1..366], "H" => [:hour, 0..24],
    "k" => [:hour, 0..24], "I" => [:hour, 1..12], "l" => [:hour, 1..12], "M" => [:min, 0..59], "S" => [:sec, 0..60],
    "U" => [:wnum0, 0..53], "W" => [:wnum1, 0..53], "V" => [:cweek, 1..53], "u" => [:cwday, 1..7], "w" => [:wday, 0..6],
    "y" => [:year, 0..99], "g" => [:cwyear, 0..99], "C" => [:century, 0..99]
  }.freeze
  private_constant :COMPOSITES, :NUMBERS

  class << self
    def strptime(text = (absent = true), format = default_format, start = ITALY) = absent ? new : from_parts(_strptime(text, format), start)

    def _strptime(text, format = default_format)
      rest = limited(text, nil).dup
      parts = {}
      steps = format.gsub(/%[-0^#_]?[EO]?(.)/m) { |directive| COMPOSITES.fetch($1, directive) }.scan(/%[-0^#_:]*[EO]?(.)|(.)/m)
      steps.each_with_index do |(directive, literal), index|
        following = steps[index + 1]
        crowded = following && (following[0] ? NUMBERS.key?(following[0]) || "YGLNsQ".include?(following[0]) : following[1].match?(/\d/))
        matched = directive ? read_directive(rest, directive, parts, crowded) : literal.match?(/\s/) ? rest.slice!(/\A\s*/) : rest.delete_prefix!(literal)
        return unless matched
      end
      century, half = parts.delete(:century), parts.delete(:half)
      %i[year cwyear].each { |name| parts[name] += century * 100 if century && parts[name] }
      parts[:hour] = parts[:hour] % 12 + half if half && parts[:hour]
      parts[:leftover] = rest unless rest.empty?
      with_offset(parts)
    end

    private

    def default_format = self <= DateTime ? "%FT%T%z" : "%F"

    # Takes one field off the front of `rest`. It is `crowded` if digits follow it directly.
    def read_directive(rest, directive, parts, crowded)
      case directive
      when "Y", "G"
        parts.delete(:century)
        parts[directive == "Y" ? :year : :cwyear] = rest.slice!(crowded ? /\A[-+]?\d{1,4}/ : /\A[-+]?\d+/)&.to_i
      when "B", "b", "h" then parts[:mon] = read_name(rest, MONTHNAMES, ABBR_MONTHNAMES)
      when "A", "a" then parts[:wday] = read_name(rest, DAYNAMES, ABBR_DAYNAMES)
      when "L", "N"
        digits = rest.slice!(!crowded ? /\A\d+/ : directive == "L" ? /\A\d{1,3}/ : /\A\d{1,9}/)
        parts[:sec_fraction] = digits && fraction(digits)
      when "p", "P" then (half = rest.slice!(/\A[ap](?:m\b|\.m\.)/i)) && parts[:half] = half.start_with?("p", "P") ? 12 : 0
      when "s" then parts[:seconds] = rest.slice!(/\A-?\d+/)&.to_i
      when "Q" then parts[:seconds] = rest.slice!(/\A-?\d+/)&.to_r&./(1000)
      when "z", "Z" then parts[:zone] = rest.slice!(/\A#{ZONE}/io)
      when "%" then rest.delete_prefix!("%")
      else NUMBERS.key?(directive) ? read_number(rest, directive, parts) : rest.delete_prefix!("%#{directive}")
      end
    end

    def read_number(rest, directive, parts)
      name, range = NUMBERS[directive]
      number = rest.slice!(range.end < 10 ? /\A\d/ : range.end < 100 ? /\A(?: \d|\d\d?)/ : /\A\d{1,3}/)&.to_i
      return unless range.cover?(number)

      parts[:century] ||= full_year(number) / 100 if name == :year || name == :cwyear
      parts[name] = number
    end

    def read_name(rest, *lists)
      lists.each do |names|
        index = names.index { |name| name&.casecmp?(rest[0, name.size]) } or next
        rest.slice!(0, names[index].size)
        return index
      end
      nil
    end
  end
end
