# Directories. A Dir reads its entries when it is opened or rewound.
class Dir
  class << self
    def open(path, **options)
      directory = new(path, **options)
      return directory unless block_given?

      begin
        yield directory
      ensure
        directory.close
      end
    end

    def children(path, encoding: nil)
      names = __children(path)
      names.each { |name| name.force_encoding(encoding) } if encoding
      internal = Encoding.default_internal
      internal ? names.map! { |name| name.encode(internal) rescue name } : names
    end

    def entries(path, encoding: nil) = [+".", +".."].concat(children(path, encoding:))
    def exist?(path) = File.directory?(path)
    def empty?(path) = File.stat(path).directory? && __children(path).empty?

    def foreach(path, **options, &block)
      return to_enum(:foreach, path, **options) unless block

      entries(path, **options).each(&block)
      nil
    end

    def each_child(path, **options, &block)
      return to_enum(:each_child, path, **options) unless block

      children(path, **options).each(&block)
      nil
    end

    def glob(patterns, positional_flags = 0, flags: positional_flags, base: nil, sort: true, &block)
      raise ArgumentError, "expected true or false as sort: #{sort.inspect}" unless sort == true || sort == false
      raise ArgumentError, "nul-separated glob pattern is deprecated" if String === patterns && patterns.include?("\0")

      paths = (Array.try_convert(patterns) || [patterns]).flat_map { |pattern| __glob(pattern, flags, base) }
      return paths unless block

      paths.each(&block)
      nil
    end

    def [](*patterns, base: nil, sort: true) = glob(patterns.size == 1 ? patterns[0] : patterns, base:, sort:)

    def chdir(path = ENV["HOME"] || ENV["LOGDIR"] || raise(ArgumentError, "HOME/LOGDIR not set"))
      path = File.path(path)
      return __enter(path) unless block_given?

      previous = pwd
      __enter(path)
      begin
        yield path
      ensure
        __enter(previous)
      end
    end

    def home(user = nil)
      return ENV["HOME"]&.dup || __account(Process.uid)&.at(5) || raise(ArgumentError, "couldn't find HOME") if user.nil? || user == ""

      __account(IO.__string(user))&.at(5) or raise ArgumentError, "user #{user} doesn't exist"
    end
  end

  def initialize(path, encoding: nil)
    @__path = File.path(path)
    @__location = File.absolute_path(@__path)
    @__encoding = encoding
    @__entries = Dir.entries(@__path, encoding:)
    @__position = 0
  end

  def path = @__path&.dup
  alias to_path path

  def inspect = "#<#{self.class}:#{@__path}>"
  def children = __entries && Dir.children(@__location, encoding: @__encoding)
  def chdir = block_given? ? Dir.chdir(@__location) { yield } : Dir.chdir(@__location)
  def close = @__entries = nil

  def read
    name = __entries[@__position] or return
    @__position += 1
    name
  end

  def each
    return to_enum(:each) unless block_given?

    rewind
    while (name = read)
      yield name
    end
    self
  end

  def each_child(&block)
    return to_enum(:each_child) unless block

    children.each(&block)
    self
  end

  def tell = __entries && @__position
  alias pos tell

  def pos=(position)
    seek(position)
    position
  end

  def seek(position)
    @__position = __entries && IO.__integer(position)
    self
  end

  def rewind
    seek(0)
    @__entries = Dir.entries(@__location, encoding: @__encoding)
    self
  end

  def __entries = @__entries || raise(IOError, "closed directory")
end
