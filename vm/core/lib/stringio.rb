# A string that is read and written as a stream.
require "stringio/native"

class StringIO
  VERSION = "3.2.0"
  MAX_LENGTH = 2**63 - 1
  SEEK_SET = IO::SEEK_SET
  SEEK_CUR = IO::SEEK_CUR
  SEEK_END = IO::SEEK_END

  def self.open(*arguments, **options)
    io = new(*arguments, **options)
    return io unless block_given?

    begin
      yield io
    ensure
      io.close
    end
  end

  def initialize(string = String.new(encoding: Encoding.default_external), mode = nil, **options)
    string = __string(string) unless string.nil?
    given = mode || options[:mode]
    flags, binary, encoding = IO.__send__(:__mode, mode, options) if given || !options.empty?
    flags = string.frozen? && string ? IO::RDONLY : IO::RDWR unless given
    writable = flags & 3 != IO::RDONLY
    raise Errno::EACCES if writable && string&.frozen?

    string&.replace(String.new(encoding: string.encoding)) if flags & IO::TRUNC != 0
    __attach(string, flags & IO::APPEND != 0)
    __permit(flags & 3 != IO::WRONLY, writable)
    __read_as(Encoding::BINARY) if binary
    __read_as(String === encoding ? encoding.split(":")[0] : encoding) if encoding
  end

  def initialize_copy(other)
    other = IO.__send__(:__try_convert, original = other, StringIO, :to_strio)
    other or raise TypeError, "can't convert #{original.class} into StringIO"
    __copy(other)
    self
  end

  def reopen(*arguments, **options)
    raise FrozenError.new("can't modify frozen #{self.class}: #{inspect}", receiver: self) if frozen?

    if arguments.empty?
      __permit(true, true)
    elsif arguments.size == 1 && !(String === arguments[0])
      initialize_copy(arguments[0])
    else
      initialize(*arguments, **options)
    end
    rewind
    self
  end

  def string=(string)
    string = __string(string) unless string.nil?
    __attach(string, false)
    __permit(true, !string.frozen?)
  end

  def size = string&.bytesize || 0
  alias length size

  def rewind = self.pos = self.lineno = 0

  def seek(offset, whence = SEEK_SET)
    raise IOError, "closed stream" if closed?

    origin = { SEEK_SET => 0, SEEK_CUR => pos, SEEK_END => size }.fetch(whence) { raise Errno::EINVAL, "Invalid whence" }
    self.pos = origin + __integer(offset)
    0
  end

  def sysread(length = nil, buffer = nil)
    text = read(length, buffer) or raise EOFError, "end of file reached"
    length || buffer ? text : text.force_encoding(Encoding::BINARY)
  end
  alias readpartial sysread

  def read_nonblock(length, buffer = nil, exception: true) = exception ? sysread(length, buffer) : read(length, buffer)
  def syswrite(object) = write(object)
  def write_nonblock(object, exception: true) = write(object)

  def pread(length, offset, buffer = nil)
    length = __integer(length)
    raise ArgumentError, "negative string size (or size too big): #{length}" if length < 0
    return buffer || "".b if length == 0

    offset = __integer(offset)
    raise Errno::EINVAL, "pread: Invalid offset argument: #{offset}" if offset < 0

    dup.tap { |copy| copy.pos = offset }.sysread(length, buffer)
  end

  def closed? = closed_read? && closed_write?
  def close = __permit(false, false)
  def close_read = closed_read? ? raise(IOError, "closing non-duplex IO for reading") : __permit(false, !closed_write?)
  def close_write = closed_write? ? raise(IOError, "closing non-duplex IO for writing") : __permit(!closed_read?, false)

  def set_encoding(external, _internal = nil, **)
    external = external.split(":")[0] if String === external
    __read_as(external || Encoding.default_external)
    string&.force_encoding(external_encoding) unless closed_write? || string.frozen?
    self
  end

  def set_encoding_by_bom
    raise FrozenError.new("can't modify frozen #{self.class}: #{inspect}", receiver: self) if frozen?

    start = pos
    length, encoding = IO.__send__(:__byte_order_mark, closed_read? ? "" : read(4) || "")
    self.pos = start + length
    __read_as(encoding) if encoding
    encoding
  end

  def binmode = set_encoding(Encoding::BINARY)
  def internal_encoding = nil
  def inspect = to_s
  def flush = self
  def fsync = 0
  def sync = true
  def fileno = nil
  def pid = nil
  def fcntl(*) = raise(NotImplementedError, "fcntl() function is unimplemented on this machine")

  def sync=(on)
    on
  end

  def tty? = false
  alias isatty tty?

  private

  def __string(object) = IO.__send__(:__string, object)
  def __integer(object) = IO.__send__(:__integer, object)
end
