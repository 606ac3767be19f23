# A path, with the methods of File and Dir that take one.
class Pathname
  include Comparable

  class << self
    def pwd = new(Dir.pwd)
    alias getwd pwd

    def glob(*arguments, **options, &block)
      paths = Dir.glob(*arguments, **options).map { |path| new(path) }
      block ? paths.each(&block) && nil : paths
    end

    def mktmpdir
      require "tmpdir"
      block_given? ? Dir.mktmpdir { |path| yield new(path) } : new(Dir.mktmpdir)
    end
  end

  def initialize(path)
    raise ArgumentError, "pathname contains null byte" if String === path && path.include?("\0")

    @path = File.path(path)
  end

  def to_s = @path.dup
  alias to_path to_s

  def ==(other) = Pathname === other && @path == other.to_s
  alias === ==
  alias eql? ==

  def <=>(other) = (@path.tr("/", "\0") <=> other.to_s.tr("/", "\0") if Pathname === other)
  def hash = @path.hash
  def inspect = "#<Pathname:#{@path}>"
  def absolute? = @path.start_with?("/")
  def relative? = !absolute?
  def root? = absolute? && names.empty?
  def parent = self + ".."
  def sub(...) = with(@path.sub(...))
  def sub_ext(extension) = with(@path.delete_suffix(extname) + extension)
  def split = [dirname, basename]
  def join(*paths) = paths.inject(self, :+)
  def each_filename(&block) = block ? names.each(&block) && nil : to_enum(:each_filename)
  def descend(&block) = block ? ascend.reverse_each(&block) && nil : to_enum(:descend)

  def ascend
    return to_enum(:ascend) unless block_given?

    yield path = self
    (names.size - (absolute? ? 0 : 1)).times { yield path = path.dirname }
    nil
  end

  def +(other)
    other = Pathname.new(other)
    return other if other.absolute?

    kept = @path.sub(%r{(?<=[^/])/+\z}, "")
    added = other.to_s
    loop do
      added = added.sub(%r{\A(?:\.(?:/+|\z))+}, "")
      kept = File.dirname(kept) while File.basename(kept) == "." && kept != "."
      break unless added.match?(%r{\A\.\.(?:/|\z)}) && !%w[. ..].include?(File.basename(kept))

      kept = File.dirname(kept)
      added = added.sub(%r{\A\.\./*}, "")
    end
    Pathname.new(added.empty? ? kept : kept == "." || kept.empty? ? added : File.join(kept, added))
  end
  alias / +

  def cleanpath(consider_symlink = false)
    kept = (names - ["."]).each_with_object([]) do |name, stack|
      next if name == ".." && stack.empty? && absolute?

      name == ".." && !consider_symlink && stack.any? && stack.last != ".." ? stack.pop : stack << name
    end
    ending = @path[%r{/\.?\z}] if consider_symlink && kept.any? && kept.last != ".."
    with(absolute? || kept.any? ? "#{"/" if absolute?}#{kept.join("/")}#{ending}" : ".")
  end

  def relative_path_from(base)
    base = Pathname.new(base)
    raise ArgumentError, "different prefix: #{(absolute? ? "/" : "").inspect} and #{base.to_s.inspect}" if absolute? != base.absolute?

    to, from = [self, base].map { |path| path.cleanpath.names - ["."] }
    shared = to.zip(from).take_while { |own, theirs| own == theirs }.size
    raise ArgumentError, "base_directory has ..: #{base.to_s.inspect}" if from.drop(shared).include?("..")

    steps = [".."] * (from.size - shared) + to.drop(shared)
    Pathname.new(steps.empty? ? "." : steps.join("/"))
  end

  %i[
    read binread readlines write binwrite open sysopen atime birthtime ctime mtime ftype stat lstat rename truncate extname size
    blockdev? chardev? directory? executable? executable_real? exist? file? grpowned? owned? pipe? readable? readable_real? setgid?
    setuid? size? socket? sticky? symlink? world_readable? world_writable? writable? writable_real? zero?
  ].each do |name|
    define_method(name) { |*arguments, **options, &block| File.public_send(name, @path, *arguments, **options, &block) }
  end

  %i[basename dirname expand_path readlink realpath realdirpath].each do |name|
    define_method(name) { |*arguments| with(File.public_send(name, @path, *arguments)) }
  end

  %i[chmod chown lchown utime lutime].each do |name|
    define_method(name) { |*arguments| File.public_send(name, *arguments, @path) }
  end

  def each_line(...) = File.foreach(@path, ...)
  def make_link(target) = File.link(target, @path)
  def make_symlink(target) = File.symlink(target, @path)
  def fnmatch(pattern, flags = 0) = File.fnmatch(pattern, @path, flags)
  alias fnmatch? fnmatch

  def empty? = directory? ? Dir.empty?(@path) : zero?
  def mountpoint? = directory? && (stat.dev != (above = File.stat("#{@path}/..")).dev || stat.ino == above.ino)
  def mkdir(...) = Dir.mkdir(@path, ...)
  def rmdir = Dir.rmdir(@path)
  def opendir(&) = Dir.open(@path, &)
  def entries = Dir.entries(@path).map { |name| with(name) }
  def each_entry(&block) = block ? entries.each(&block) && nil : to_enum(:each_entry)
  def each_child(with_directory = true, &) = children(with_directory).each(&)

  def children(with_directory = true)
    Dir.children(@path).map { |name| with(with_directory && @path != "." ? File.join(@path, name) : name) }
  end

  def glob(patterns, flags = 0, &block)
    paths = Dir.glob(patterns, flags, base: @path).map { |path| self + path }
    block ? paths.each(&block) && nil : paths
  end

  def find(ignore_error: true, &block)
    return to_enum(:find, ignore_error:) unless block

    catch(:prune) do
      yield self
      found = begin
        real_directory? ? children.sort : []
      rescue SystemCallError
        ignore_error ? [] : raise
      end
      found.each { |child| child.find(ignore_error:, &block) }
    end
    nil
  end

  def unlink = real_directory? ? rmdir : File.unlink(@path)
  alias delete unlink

  def mkpath(mode: nil)
    descend { |path| path.mkdir(mode || 0o777) unless path.directory? }
    self
  end

  def rmtree
    children.each(&:rmtree) if real_directory?
    unlink if exist? || symlink?
    self
  end

  protected

  def names = @path.split("/").reject(&:empty?)

  private

  def with(path) = self.class.new(path)
  def real_directory? = directory? && !symlink?
end
