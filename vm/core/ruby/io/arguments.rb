# ARGF: the files that the command line names, or else standard input, read as one stream.
class IO::Arguments
  include Enumerable

  def initialize(*paths)
    @__paths = paths
  end

  def argv = @__paths || ARGV
  def to_s = "ARGF"
  alias inspect to_s

  def file
    __advance
    @__file
  end
  alias to_io file

  def filename = file.equal?($stdin) ? "-" : file.path
  alias path filename

  def lineno = @__lineno || 0

  def lineno=(number)
    $. = @__lineno = IO.__integer(number)
  end

  def gets(*format, chomp: false)
    line = __from_next { |file| file.gets(*format, chomp:) }
    self.lineno += 1 if line
    $_ = line
  end

  def getc = __from_next(&:getc)
  def getbyte = __from_next(&:getbyte)
  def readline(...) = gets(...) || raise(EOFError, "end of file reached")
  def readchar = getc || raise(EOFError, "end of file reached")
  def readbyte = getbyte || raise(EOFError, "end of file reached")

  def each_line(*format, chomp: false)
    return to_enum(:each_line, *format, chomp:) unless block_given?

    while (line = gets(*format, chomp:))
      yield line
    end
    self
  end
  alias each each_line

  def readlines(...) = each_line(...).to_a
  alias to_a readlines

  def each_char(&block) = block ? __each(:getc, &block) : to_enum(:each_char)
  def each_byte(&block) = block ? __each(:getbyte, &block) : to_enum(:each_byte)
  def each_codepoint = block_given? ? each_char { |character| yield character.ord } : to_enum(:each_codepoint)

  def read(length = nil, buffer = nil)
    text = buffer&.clear
    while __advance
      piece = @__file.read(length)
      text = text ? text << piece : piece if piece
      break if length && (length -= piece&.bytesize || 0) == 0

      skip
      break unless @__named
    end
    text
  end

  def readpartial(length, buffer = nil) = __read_some(buffer) { @__file.readpartial(length, buffer) }

  def read_nonblock(length, buffer = nil, exception: true)
    __read_some(buffer) { @__file.read_nonblock(length, buffer, exception:) or raise EOFError }
  rescue EOFError
    raise if exception
  end

  def eof? = __advance ? @__file.eof? : raise(IOError, "closed stream")
  alias eof eof?

  def fileno = __current.fileno
  alias to_i fileno

  def pos = __current.pos
  alias tell pos

  def pos=(position)
    __current.pos = position
  end

  def seek(...) = __current.seek(...)

  def rewind
    self.lineno -= __current.lineno
    __current.rewind
  end

  def binmode? = !!@__binary
  def external_encoding = @__encodings ? file.external_encoding : Encoding.default_external
  def internal_encoding = @__encodings && file.internal_encoding
  def closed? = file.closed?

  def binmode
    @__binary = true
    @__file.binmode if @__reading
    self
  end

  def set_encoding(*encodings)
    __current.set_encoding(*@__encodings = encodings)
    self
  end

  def skip
    @__file.close if @__reading && !@__file.equal?($stdin)
    @__reading = false
    self
  end

  def close
    __advance
    @__lineno = 0 if argv.empty?
    skip
  end

  def write(*) = raise(IOError, "not opened for writing")

  # Opens the next file if need be, and says whether there is one.
  def __advance
    return true if @__reading

    if argv.empty?
      return false if @__named

      @__file = $stdin
    else
      @__named = true
      path = argv.shift
      @__file = path == "-" ? $stdin : File.open(path)
    end
    @__file.binmode if @__binary
    @__file.set_encoding(*@__encodings) if @__encodings
    @__reading = true
  end

  def __current = __advance ? @__file : raise(ArgumentError, "no stream")

  def __from_next
    while __advance
      @__file = $stdin unless @__named
      item = yield @__file
      return item if item

      skip
      return unless @__named
    end
  end

  def __read_some(buffer)
    buffer&.clear
    __advance ? yield : raise(EOFError, "end of file reached")
  rescue EOFError
    skip
    argv.empty? ? raise : buffer || +""
  end

  def __each(reader)
    while (item = __send__(reader))
      yield item
    end
    self
  end
end

module Kernel
  module_function

  def gets(...) = ARGF.gets(...)
  def readline(...) = ARGF.readline(...)
  def readlines(...) = ARGF.readlines(...)
end
