# Making, copying and closing streams.
class IO
  class << self
    def open(*arguments, **options)
      io = new(*arguments, **options)
      return io unless block_given?

      begin
        yield io
      ensure
        __close_quietly(io)
      end
    end

    def for_fd(...) = allocate.__adopt(...)
    def try_convert(object) = __try_convert(object, IO, :to_io)

    def sysopen(path, mode = nil, permissions = nil)
      __open(path, __mode(mode, {})[0], permissions || 0o666)
    end

    def pipe(external = nil, internal = nil, **options)
      reader, writer = __pipe.zip([File::RDONLY, File::WRONLY]).map do |descriptor, access|
        allocate.tap { |io| io.__send__(:initialize, descriptor, access) }
      end
      writer.sync = true
      reader.set_encoding(external, internal) if external
      [reader, writer].each(&:binmode) if options[:binmode]
      return [reader, writer] unless block_given?

      begin
        yield [reader, writer]
      ensure
        reader.close
        writer.close
      end
    end

    def __close_quietly(io)
      io.close
    rescue IOError => error
      raise unless error.message == "closed stream"
    end

    # `object` as a `type`, or nil if it lacks the conversion `method`.
    def __try_convert(object, type, method)
      return object if type === object
      return unless Kernel === object && object.respond_to?(method, true)

      result = object.__send__(method)
      return result if result.nil? || type === result

      raise TypeError, "can't convert #{object.class} to #{type} (#{object.class}##{method} gives #{result.class})"
    end

    def __convert(object, type, method)
      return object if type === object

      __try_convert(object, type, method) or
        raise TypeError, "no implicit conversion of #{[nil, true, false].include?(object) ? object.inspect : object.class} into #{type}"
    end

    def __stream(object) = __convert(object, IO, :to_io)
    def __string(object) = __convert(object, String, :to_str)
    def __integer(object) = __convert(object, Integer, :to_int)

    # The flags of `open`, whether it is binary, and the encodings, that a mode and options stand for.
    def __mode(mode, options)
      unless options[:mode].nil?
        raise ArgumentError, "mode specified twice" if mode

        mode = options[:mode]
      end
      flags = mode.nil? ? File::RDONLY : Integer.try_convert(mode)
      unless flags
        mode = __string(mode)
        letters, encodings = mode.split(":", 2)
        flags = __mode_flags(letters || "") or raise ArgumentError, "invalid access mode #{mode}"
      end
      binary = __mode_is_binary(letters || "", options)
      return [flags, binary, encodings] if options.empty?

      flags |= __integer(options[:flags]) if options[:flags]
      external, internal, both = options.values_at(:external_encoding, :internal_encoding, :encoding)
      separate = external || options.key?(:internal_encoding)
      raise ArgumentError, "encoding specified twice" if encodings && (separate || both)
      return [flags, binary, encodings || both] unless separate

      if both
        warn "Ignoring encoding parameter '#{both}': #{external ? "external" : "internal"}_encoding is used", uplevel: 0
      end
      [flags, binary, external || Encoding.default_external, options.key?(:internal_encoding) ? internal || "-" : nil]
    end

    def __mode_flags(letters)
      flags = case letters.getbyte(0)
              when 114 then File::RDONLY
              when 119 then File::WRONLY | File::CREAT | File::TRUNC
              when 97 then File::WRONLY | File::CREAT | File::APPEND
              else return
              end
      return flags if letters.size == 1
      return if letters.count("+btx") < letters.size - 1 || letters.include?("b") && letters.include?("t")

      flags = flags & ~File::WRONLY | File::RDWR if letters.include?("+")
      return flags unless letters.include?("x")

      flags | File::EXCL if letters.start_with?("w")
    end

    def __mode_is_binary(letters, options)
      binary = letters.include?("b")
      return binary if options.empty?

      text = letters.include?("t")
      binmode, textmode = options.values_at(:binmode, :textmode)
      raise ArgumentError, "binmode specified twice" if binary && !binmode.nil?
      raise ArgumentError, "textmode specified twice" if text && !textmode.nil?
      if binary && !textmode.nil? || text && !binmode.nil? || binmode && textmode
        raise ArgumentError, "both textmode and binmode specified"
      end
      raise ArgumentError, "newline decorator with binary mode" if (binary || binmode) && options[:newline]

      binary || !!binmode
    end
  end

  def initialize(descriptor, mode = nil, **options)
    __adopt(descriptor, mode, **options)
  end

  def __adopt(descriptor, mode = nil, **options)
    descriptor = IO.__integer(descriptor)
    flags, *text = IO.__mode(mode, options)
    actual = IO.__flags(descriptor) & 3
    if mode.nil? && options[:mode].nil?
      flags = actual
    elsif actual != File::RDWR && actual != flags & 3
      raise Errno::EINVAL
    end
    __attach(descriptor, flags, options[:path] && IO.__string(options[:path]).dup)
    self.autoclose = false if options.key?(:autoclose) && !options[:autoclose]
    __configure_text(options, *text)
    self
  end

  def initialize_copy(other)
    other = IO.__stream(other)
    __duplicate(other)
    __copy_text_settings(other)
  end

  def reopen(target, mode = nil, **options)
    raise FrozenError.new("can't modify frozen #{self.class}: #{inspect}", receiver: self) if frozen?

    other = IO.try_convert(target) if mode.nil? && options.empty?
    if other
      __redirect(other)
      __copy_text_settings(other)
    else
      mode ||= __reopening_mode unless options[:mode]
      File.open(target, mode, **options) do |file|
        next initialize_copy(file) unless __open?

        synchronous = sync
        reopen(file).sync = synchronous
      end
    end
    self
  end

  def __reopening_mode
    return "r" unless __writable?

    appending = __open? && fcntl(3) & File::APPEND != 0
    __readable? ? (appending ? "a+" : "r+") : (appending ? "a" : "w")
  end

  def to_io = self
  def closed? = !__open?
  def pid = fileno && @__pid

  def close
    return if closed?

    begin
      __writer&.close
    ensure
      __close
      Process.wait(@__pid) if @__pid
    end
    nil
  end

  def close_read
    return if closed?

    if (writer = __writer)
      __write_to(nil)
      __redirect(writer)
      writer.close
    elsif !__writable?
      close
    elsif !@__pid
      raise IOError, "closing non-duplex IO for reading"
    end
  end

  def close_write
    return if closed?

    if (writer = __writer)
      __write_to(nil)
      writer.close
    elsif !__readable?
      close
    elsif !@__pid
      raise IOError, "closing non-duplex IO for writing"
    end
  end

  def close_on_exec? = fcntl(1).odd?

  def close_on_exec=(on)
    fcntl(2, on ? 1 : 0)
    nil
  end

  def inspect
    name = path || ("fd #{fileno}" if __open?)
    "#<#{self.class}:#{[name, ("(closed)" if closed?)].compact.join(" ")}>"
  end
end

module Kernel
  module_function def open(path, *arguments, **options, &block)
    return File.open(path, *arguments, **options, &block) unless path.respond_to?(:to_open)

    opened = path.to_open(*arguments, **options)
    return opened unless block

    begin
      yield opened
    ensure
      opened.close if opened.respond_to?(:close)
    end
  end
end
