# The ways of reading that rest on `gets`, `getc` and `getbyte`. StringIO shares them.
class IO
  def each_line(*format, chomp: false, **)
    return to_enum(:each_line, *format, chomp:) unless block_given?

    separator, limit = __line_format(*format)
    raise ArgumentError, "invalid limit: 0 for each_line" if limit == 0

    while (line = __line(separator, limit, chomp))
      yield line
    end
    self
  end
  alias each each_line

  def readlines(*format, chomp: false, **)
    separator, limit = __line_format(*format)
    raise ArgumentError, "invalid limit: 0 for readlines" if limit == 0

    lines = []
    while (line = __line(separator, limit, chomp))
      lines << line
    end
    lines
  end
  alias to_a readlines

  def each_char
    return to_enum(:each_char) unless block_given?

    while (character = getc)
      yield character
    end
    self
  end

  def each_byte
    return to_enum(:each_byte) unless block_given?

    while (byte = getbyte)
      yield byte
    end
    self
  end

  def each_codepoint
    return to_enum(:each_codepoint) unless block_given?

    each_char { |character| yield character.ord }
  end

  def readline(*format, chomp: false) = gets(*format, chomp:) || raise(EOFError, "end of file reached")
  def readchar = getc || raise(EOFError, "end of file reached")
  def readbyte = getbyte || raise(EOFError, "end of file reached")

  def ungetbyte(bytes)
    __check_readable
    __push_back(Integer === bytes ? (bytes & 0xff).chr : IO.__string(bytes)) unless bytes.nil?
    nil
  end

  def ungetc(text)
    __check_readable
    __push_back(Integer === text ? text.chr(external_encoding || Encoding.default_external) : IO.__string(text))
    nil
  end

  def pos=(position)
    seek(position)
    pos
  end

  def rewind
    seek(0)
    self.lineno = 0 if __readable?
    0
  end
end
