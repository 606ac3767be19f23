# The methods of File and File::Stat that rest on others.
class File < IO
  class << self
    def split(path) = [dirname(path = File.path(path)), basename(path)]
    def ftype(path) = lstat(path).ftype
    def atime(file) = __status(file).atime
    def mtime(file) = __status(file).mtime
    def ctime(file) = __status(file).ctime
    def birthtime(file) = __status(file).birthtime
    def __status(file) = IO === file ? file.stat : stat(file)

    def realdirpath(path, base = nil)
      realpath(path, base)
    rescue Errno::ENOENT
      path = absolute_path(path, base)
      directory = realpath(dirname(path))
      symlink?(path) ? realdirpath(readlink(path), directory) : join(directory, basename(path))
    end
  end

  def initialize(path, mode = nil, permissions = nil, **options)
    raise "reinitializing File" if __open?
    return __adopt(path, mode, **options) if permissions.nil? && !(String === path) && path.respond_to?(:to_int)
    raise ArgumentError, "perm specified twice" if permissions && options[:perm]

    path = File.path(path)
    flags, binary, external, internal = IO.__mode(mode, options)
    __attach(IO.__open(path, flags, permissions || options[:perm] || 0o666), flags, path)
    seek(0, IO::SEEK_END) if flags & (APPEND | RDWR) == APPEND && stat.file?
    __configure_text(options, binary, external, internal)
  end

  def size = stat.size
  def atime = stat.atime
  def mtime = stat.mtime
  def ctime = stat.ctime
  def birthtime = stat.birthtime
  def lstat = fileno && File.lstat(path)

  def flock(operation)
    operation = IO.__integer(operation)
    until __try_lock(operation)
      return false if operation & LOCK_NB != 0

      sleep 0.01
    end
    0
  end

  class Stat
    def <=>(other) = (mtime <=> other.mtime if File::Stat === other)

    def ftype
      { 1 => "fifo", 2 => "characterSpecial", 4 => "directory", 6 => "blockSpecial", 8 => "file", 10 => "link",
        12 => "socket" }.fetch(mode >> 12, "unknown")
    end

    def inspect
      "#<#{self.class} dev=0x#{dev.to_s(16)}, ino=#{ino}, mode=0#{mode.to_s(8)}, nlink=#{nlink}, uid=#{uid}, gid=#{gid}, " \
        "rdev=0x#{rdev.to_s(16)}, size=#{size}, blksize=#{blksize}, blocks=#{blocks}, " \
        "atime=#{atime.inspect}, mtime=#{mtime.inspect}, ctime=#{ctime.inspect}>"
    end
  end
end

module Kernel
  module_function def test(command, path, other = nil)
    questions = { "b" => :blockdev?, "c" => :chardev?, "d" => :directory?, "e" => :exist?, "f" => :file?, "g" => :setgid?,
                  "G" => :grpowned?, "k" => :sticky?, "l" => :symlink?, "o" => :owned?, "p" => :pipe?, "r" => :readable?,
                  "R" => :readable_real?, "s" => :size?, "S" => :socket?, "u" => :setuid?, "w" => :writable?,
                  "W" => :writable_real?, "x" => :executable?, "X" => :executable_real?, "z" => :zero?,
                  "A" => :atime, "M" => :mtime, "C" => :ctime }
    case command = command.chr
    when "-" then File.identical?(path, other)
    when "=", "<", ">" then File.exist?(path) && File.exist?(other) && (File.mtime(path) <=> File.mtime(other)) == command.ord - "=".ord
    else File.__send__(questions.fetch(command) { raise ArgumentError, "unknown command '#{command}'" }, path)
    end
  end
end

module Kernel
  module_function def Pathname(path) = Pathname === path ? path : Pathname.new(path)
end
