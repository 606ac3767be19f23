# Marshal's arguments, and the stored forms of core objects whose state is hidden.
module Marshal
  module_function def dump(object, target = (bare = true), limit = nil)
    return Marshal.__write(object, bare ? -1 : target) if bare || Integer === target && limit.nil?
    raise TypeError, "instance of IO needed" unless target.respond_to?(:write)

    target.binmode if target.respond_to?(:binmode)
    target.write(Marshal.__write(object, limit || -1))
    target
  end

  class << self
    def load(source, visitor = nil, freeze: false)
      text = String.try_convert(source)
      return __read(text, visitor, freeze) if text
      raise TypeError, "instance of IO needed" unless source.respond_to?(:getbyte) && source.respond_to?(:read)

      source.binmode if source.respond_to?(:binmode)
      __read(source, visitor, freeze)
    end
    alias restore load

    def __core(type, name, object, ...) = type.instance_method(name).bind_call(object, ...)
    def __record_type(object) = Struct === object ? Struct : (Data if Data === object)
    def __members(object) = (type = __record_type(object)) && __core(type, :to_h, object).flatten

    def __fill(object, members)
      type = __record_type(object) or raise TypeError, "class #{object.class} not a struct"
      names = __core(type, :members, object)
      raise TypeError, "struct #{object.class} not compatible (struct size differs)" unless names.size == members.size

      names.zip(members.keys) do |name, stored|
        raise TypeError, "struct #{object.class} not compatible (:#{stored} for :#{name})" unless name == stored
      end
      return __core(Data, :initialize, object, **members) if type == Data

      members.each { |name, value| __core(Struct, :[]=, object, name, value) }
    end

    def __fields(object)
      case object
      when Range then [:excl, object.exclude_end?, :begin, object.begin, :end, object.end]
      when Exception then object.__marshal_fields
      when Set then [:@hash, object.each_with_object(Hash.new(false).tap { |hash| hash.compare_by_identity if object.compare_by_identity? }) { |item, hash| hash[item] = true }]
      when IO then raise TypeError, "instance of IO needed"
      when MatchData then raise TypeError, "can't dump MatchData"
      else raise TypeError, "no _dump_data is defined for class #{object.class}"
      end
    end

    def __restore(object, fields)
      fields = fields.each_slice(2).to_h
      case object
      when Range then __core(Range, :initialize, object, *fields.values_at(:begin, :end, :excl))
      when Exception then object.__marshal_restore(fields)
      when Set
        items = object.remove_instance_variable(:@hash)
        __core(Set, :initialize, object)
        object.compare_by_identity if items.compare_by_identity?
        object.merge(items.keys)
      end
    end

    def __compile(regexp, source, options)
      source.instance_variables.each { |name| regexp.instance_variable_set(name, source.instance_variable_get(name)) }
      __core(Regexp, :initialize, regexp, source, options)
    end

    def __number(type, parts)
      raise ArgumentError, "marshaled #{type.name.downcase} must have an array whose length is 2" unless Array === parts && parts.size == 2

      type == Rational ? Rational(*parts) : Complex(*parts)
    end
  end
end

class Rational < Numeric
  private def marshal_dump = [numerator, denominator]
end

class Complex < Numeric
  private def marshal_dump = [real, imaginary]
end

class Exception
  def __marshal_fields
    details = { cause: @__cause, name: @__name, key: @__key, errno: @__errno, status: @__status, signo: @__signo }
    [:mesg, @__message, :bt, backtrace, *details.compact.flatten]
  end

  def __marshal_restore(fields)
    @__message, @__name, @__key = fields.values_at(:mesg, :name, :key)
    @__errno, @__status, @__signo = fields.values_at(:errno, :status, :signo).map { |number| number if Integer === number }
    @__cause = fields[:cause] if Exception === fields[:cause]
    set_backtrace(fields[:bt])
  end
end

# A time is two words of fields in UTC, with the rest in variables of that string.
class Time
  private def _dump(_limit = nil)
    time = getutc
    raise ArgumentError, "year too big to marshal: #{time.year} UTC" if time.year > 1900 + 0xffff

    year = (time.year - 1900).clamp(0, 0xffff)
    bytes = [1 << 31 | (utc? ? 1 << 30 : 0) | year << 14 | time.mon - 1 << 10 | time.day << 5 | time.hour,
             time.min << 26 | time.sec << 20 | usec].pack("VV")
    if time.year < 1900
      extension = (1900 - time.year).digits(256)
      bytes << extension.size + 5 << extension.pack("C*")
    end
    instance_variables.each { |name| bytes.instance_variable_set(name, instance_variable_get(name)) }
    bytes.__note_time((utc_offset unless utc?), __nanoseconds % 1000, zone.respond_to?(:name) ? zone.name : zone)
  end

  class << self
    private def _load(bytes)
      high, low = bytes.unpack("VV")
      raise TypeError, "marshaled time format differ" unless low
      return at(high, low) if high[31] == 0

      year = 1900 + (high >> 14 & 0xffff) - (bytes.bytes.drop(9).reverse.inject(0) { |sum, byte| sum << 8 | byte })
      offset, nanoseconds, zone = bytes.__noted_time
      time = utc(year, (high >> 10 & 15) + 1, high >> 5 & 31, high & 31, low >> 26, low >> 20 & 63, (low & 0xfffff) + nanoseconds / 1000)
      bytes.instance_variables.each { |name| time.instance_variable_set(name, bytes.instance_variable_get(name)) }
      return time if high[30] == 1

      offset ? time.__show_at(time.__checked_offset(offset), (find_timezone(zone) if zone && respond_to?(:find_timezone)) || zone) : time.localtime
    end
  end
end

class String
  def __note_time(offset, nanoseconds, zone)
    @__marshal_offset = offset if offset
    @__marshal_nano_num, @__marshal_nano_den = nanoseconds.numerator, nanoseconds.denominator unless nanoseconds == 0
    @__marshal_zone = zone
    self
  end

  def __noted_time = [@__marshal_offset, Rational(@__marshal_nano_num || 0, @__marshal_nano_den || 1), @__marshal_zone]
end
