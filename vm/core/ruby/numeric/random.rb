class Random
  module Formatter
    def random_number(limit = 0)
      limit.nil? || (Numeric === limit && limit <= 0) ? __fraction(false) : __draw(limit) || __fraction(false)
    end

    def rand(limit = (unlimited = true))
      return __fraction(false) if unlimited

      __draw(limit) or raise ArgumentError, "invalid argument - #{limit.nil? ? "" : limit}"
    end

    # A number below a limit or within a range; nil if there is none.
    def __draw(limit)
      case limit
      when Integer then __up_to(limit - 1) if limit > 0
      when Float then __fraction(false) * __finite(limit) unless limit <= 0
      when Range then __draw_within(limit)
      when nil then nil
      else __draw(0.__integer(limit))
      end
    end

    def __draw_within(range)
      first, last = range.begin, range.end
      raise Errno::EDOM if first.nil? || last.nil?
      return unless last.respond_to?(:-)

      width = last - first
      if Float === width
        first + __fraction(!range.exclude_end?) * __finite(width) unless width < 0 || (width == 0 && range.exclude_end?)
      else
        width = 0.__integer(width) - (range.exclude_end? ? 1 : 0)
        first + __up_to(width) if width >= 0
      end
    end

    def __finite(float) = float.finite? ? float : raise(Errno::EDOM)

    # For a source that has only `bytes`.
    def __fraction(_inclusive) = (bytes(8).unpack1("Q<") >> 11) / 9007199254740992.0

    def __up_to(limit)
      bits = limit.bit_length
      while true
        drawn = bytes((bits + 7) / 8).unpack1("H*").to_i(16) & ((1 << bits) - 1)
        return drawn if drawn <= limit
      end
    end
  end

  include Formatter

  class << self
    include Formatter

    def urandom(count) = count < 0 ? raise(ArgumentError, "negative string size (or size too big)") : File.binread("/dev/urandom", count)
  end
end

module Kernel
  module_function def rand(limit = nil)
    return Random.__draw(limit) if Range === limit

    limit = limit ? 0.__integer(limit).abs : 0
    limit == 0 ? Random.__fraction(false) : Random.__up_to(limit - 1)
  end
end
