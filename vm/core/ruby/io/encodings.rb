# The encodings that a stream's text is stored in and read as.
class IO
  def external_encoding = @__external || (Encoding.default_external unless __writable?)
  def internal_encoding = @__internal
  def binmode? = fileno && !!@__binary

  def binmode
    fileno
    @__binary = true
    __convert_newlines(@__newline = nil)
    __use_encodings(Encoding::BINARY, nil)
  end

  def set_encoding(external, internal = nil, **options)
    if external.nil?
      IO.__string(external) if internal
    elsif internal.nil? && !(Encoding === external)
      external, internal = IO.__string(external).split(":", 2)
      external = external.sub(/\Abom\|/i, "")
    end
    external &&= __find_encoding(external)
    internal = internal.nil? ? Encoding.default_internal : internal == "-" ? nil : __find_encoding(internal)
    external ||= Encoding.default_external if internal
    if external && !external.ascii_compatible? && __readable? && !internal && !@__binary
      raise ArgumentError, "ASCII incompatible encoding needs binmode"
    end

    __configure_conversion(options) unless options.empty?
    __use_encodings(external, internal == external || external == Encoding::BINARY ? nil : internal)
  end

  def set_encoding_by_bom
    raise ArgumentError, "ASCII incompatible encoding needs binmode" unless binmode?
    raise ArgumentError, "encoding conversion is set" if @__internal
    raise ArgumentError, "encoding is set to #{@__external} already" unless @__external == Encoding::BINARY

    encoding = __skip_byte_order_mark or return
    __use_encodings(encoding, nil)
    encoding
  end

  def __configure_text(options, binary, external, internal = nil)
    binmode if binary
    __configure_conversion(options) unless options.empty?
    if external
      marked = String === external && external[0, 4].casecmp?("bom|") && __skip_byte_order_mark
      marked ? set_encoding(marked, internal || external.split(":", 2)[1]) : set_encoding(external, internal)
    elsif !binary && (Encoding.default_internal || Encoding.default_external != Encoding::UTF_8)
      set_encoding(nil)
    end
  end

  def __find_encoding(name)
    Encoding.find(name)
  rescue ArgumentError
    warn "Unsupported encoding #{name} ignored", uplevel: 0
  end

  def __use_encodings(external, internal)
    @__external = external
    @__internal = internal
    __read_as(external || Encoding.default_external, !!internal, !!external && external != Encoding::BINARY)
    self
  end

  def __decode(text)
    text = text.encode(@__internal, **@__conversion) if @__internal
    @__newline == :universal ? text.b.gsub(/\r\n?/, "\n").force_encoding(text.encoding) : text
  end

  def __encode(text)
    ending = { crlf: "\r\n", cr: "\r" }[@__newline]
    text = text.b.gsub("\n", ending).force_encoding(text.encoding) if ending
    @__external && @__external != Encoding::BINARY ? text.encode(@__external, **@__conversion) : text
  end

  # Takes the options that say how to convert text, from among any others.
  def __configure_conversion(options)
    newline = options[:newline] || %i[universal crlf cr].find { |style| options[:"#{style}_newline"] }
    raise ArgumentError, "unexpected value for newline option: #{newline}" unless [nil, :universal, :crlf, :cr, :lf].include?(newline)
    raise ArgumentError, "newline decorator with binary mode" if newline && @__binary

    @__conversion = options.slice(:invalid, :undef, :replace, :fallback, :xml)
    __convert_newlines(@__newline = newline)
  end

  def __text_settings = [@__binary, @__external, @__internal]

  def __copy_text_settings(other)
    @__binary, *encodings = other.__text_settings
    __use_encodings(*encodings)
  end

  # Consumes a byte order mark, and gives its encoding.
  def __skip_byte_order_mark
    start = __readable? && read(4) or return
    length, encoding = IO.__byte_order_mark(start)
    ungetbyte(start.byteslice(length..))
    encoding
  end

  # The length of the byte order mark that the binary string `start` begins with, and its encoding.
  def self.__byte_order_mark(start)
    marks = { "\xFF\xFE\0\0" => "UTF-32LE", "\0\0\xFE\xFF" => "UTF-32BE", "\xEF\xBB\xBF" => "UTF-8",
              "\xFF\xFE" => "UTF-16LE", "\xFE\xFF" => "UTF-16BE" }
    mark, name = marks.find { |bytes, _| start.start_with?(bytes.b) }
    mark ? [mark.bytesize, Encoding.find(name)] : [0, nil]
  end
end
