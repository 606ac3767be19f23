# Reading, writing and copying a file in one call.
class IO
  class << self
    def read(path, length = nil, offset = nil, **options)
      offset &&= __integer(offset)
      raise ArgumentError, "negative offset #{offset} given" if offset&.negative?

      __with_file(path, File::RDONLY, options) do |file|
        file.seek(offset) if offset
        file.read(length)
      end
    end

    def binread(path, length = nil, offset = nil)
      File.open(path, "rb") do |file|
        file.seek(offset) if offset
        file.read(length)
      end
    end

    def readlines(path, *format, chomp: false, **options)
      __with_file(path, File::RDONLY, options) { |file| file.readlines(*format, chomp:) }
    end

    def foreach(path, *format, chomp: false, **options, &block)
      return to_enum(:foreach, path, *format, chomp:, **options) unless block

      __with_file(path, File::RDONLY, options) { |file| file.each_line(*format, chomp:, &block) }
      $_ = nil
    end

    def write(path, content, offset = nil, **options) = __write(path, content, offset, options, false)
    def binwrite(path, content, offset = nil, **options) = __write(path, content, offset, options, true)

    def __write(path, content, offset, options, binary)
      __with_file(path, File::WRONLY | File::CREAT | (offset ? 0 : File::TRUNC), options) do |file|
        file.binmode if binary
        file.seek(offset) if offset
        file.write(content)
      end
    end

    def __with_file(path, flags, options, &)
      path = File.path(path)
      return File.open(path, (flags unless options[:mode]), **options, &) unless options[:open_args]

      arguments = options[:open_args].dup
      options = Hash === arguments.last ? arguments.pop : {}
      File.open(path, *arguments, **options, &)
    end

    def copy_stream(source, target, length = nil, offset = nil)
      length &&= __integer(length)
      offset &&= __integer(offset)
      unless __stream_like?(source, :readpartial) || __stream_like?(source, :read)
        return File.open(source, "rb") { |file| copy_stream(file, target, length, offset) }
      end
      return File.open(target, "wb") { |file| copy_stream(source, file, length, offset) } unless __stream_like?(target, :write)
      raise ArgumentError, "cannot specify src_offset for non-IO" if offset && !(IO === source)

      source.__check_readable if IO === source
      target.__check_writable if IO === target
      copied = 0
      buffer = "".b
      while (length.nil? || copied < length) && __read_piece(source, [length && length - copied, 65_536].compact.min, offset && offset + copied, buffer)
        copied += buffer.bytesize
        target.write(buffer)
        target.flush if IO === target
      end
      copied
    end

    def __stream_like?(object, method)
      IO === object || object.respond_to?(method) && (object.respond_to?(:to_io) || !object.respond_to?(:to_path))
    end

    def __read_piece(source, size, offset, buffer)
      return source.pread(size, offset, buffer) if offset

      source.respond_to?(:readpartial) ? source.readpartial(size, buffer) : source.read(size, buffer)
    rescue EOFError
      nil
    end
  end
end
