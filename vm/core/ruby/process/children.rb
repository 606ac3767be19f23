# Running other programs.
module Process
  class Status
    def initialize(pid, status)
      @__pid = pid
      @__status = status
    end

    def pid = @__pid
    def to_i = @__status
    def ==(other) = to_i == (Process::Status === other ? other.to_i : other)
    def exited? = @__status & 0x7f == 0
    def stopped? = @__status & 0xff == 0x7f
    def signaled? = !exited? && !stopped?
    def coredump? = signaled? && @__status & 0x80 != 0
    def exitstatus = (@__status >> 8 & 0xff if exited?)
    def stopsig = (@__status >> 8 & 0xff if stopped?)
    def termsig = (@__status & 0x7f if signaled?)
    def success? = (exitstatus == 0 if exited?)
    def inspect = "#<#{self.class}: #{self}>"

    def to_s
      return "pid #{pid} exit #{exitstatus}" if exited?

      signal = termsig || stopsig
      "pid #{pid} #{"stopped " if stopped?}SIG#{Signal.signame(signal)} (signal #{signal})#{" (core dumped)" if coredump?}"
    end
  end

  class << self
    def last_status = Thread.current.__child_status
    def spawn(*command, **options) = __plan(command, options) { |plan| __start(plan) }
    def exec(*command, **options) = __plan(command, options) { |plan| __become(plan) }
    def argv0 = @__argv0 ||= $0.dup.freeze
    def warmup = GC.start || true

    def times
      times = __processor_times
      Process::Tms.new(*times)
    end

    def const_missing(name)
      name == :Tms ? const_set(name, Struct.new(:utime, :stime, :cutime, :cstime)) : super
    end

    def wait(pid = -1, flags = 0)
      pid, status = __wait(pid, flags || 0)
      Thread.current.__note_child(pid && Process::Status.new(pid, status))
      pid
    end
    alias waitpid wait

    def wait2(...) = (pid = wait(...)) && [pid, last_status]
    alias waitpid2 wait2

    def waitall
      results = []
      loop { results << wait2 }
    rescue Errno::ECHILD
      results
    end

    def detach(pid)
      pid = IO.__integer(pid)
      waiter = Thread.new do
        wait2(pid)[1]
      rescue Errno::ECHILD
        Process::Status.new(pid, 0)
      end
      waiter[:pid] = pid
      waiter.define_singleton_method(:pid) { pid }
      waiter
    end

    def fork
      pid = _fork
      return pid.nonzero? unless pid == 0 && block_given?

      __end_after { yield }
    end

    def kill(signal, *pids)
      signal = signal.to_s if Symbol === signal
      to_group = Integer === signal ? signal < 0 : String === signal && signal.start_with?("-")
      number = Integer === signal ? signal.abs : Signal.__number(to_group ? signal[1..] : signal)
      pids.each { |pid| Signal.__send(number, to_group ? -pid : pid) }
      pids.size
    end

    # Yields what `__start` takes, while the files that the command is redirected to are open.
    def __plan(command, options)
      options = command.pop if options.empty? && command.size > 1 && Hash === command.last
      environment = (Hash.try_convert(command[0]) unless String === command[0])
      command = command.drop(1) if environment
      raise ArgumentError, "wrong number of arguments (given 0, expected 1+)" if command.empty?

      program, words = __words(command)
      plan = { program:, words:, environment: environment || {}, redirections: {} }
      opened = []
      shared, direct = options.partition { |_, source| Array === source && source[0] == :child }
      (direct + shared).each do |key, source|
        next plan[key] = source if %i[unsetenv_others chdir pgroup umask].include?(key)
        next if key == :close_others

        targets = (Array === key ? key : [key]).map { |target| __descriptor(target) }
        source = __source(source, targets, plan[:redirections], opened)
        targets.each { |target| plan[:redirections][target] = source }
      end
      yield plan
    ensure
      opened&.each(&:close)
    end

    # The program and its arguments. A lone string goes to the shell only if it needs one.
    def __words(command)
      first, *rest = command
      if (pair = Array.try_convert(first))
        raise ArgumentError, "wrong first argument" unless pair.size == 2

        return [pair[0], [pair[1], *rest]]
      end
      return [first, command] unless rest.empty?

      line = File.path(first)
      words = line.split
      raise Errno::ENOENT, line if words.empty?

      special = line.b.count("*?{}[]<>()~&|\\\\$;'`\"\n#") > 0 || words[0].include?("=")
      builtin = %w[! . : alias break case cd continue eval exec exit export for if readonly return set shift
                   times trap type ulimit umask unset until wait while].include?(words[0])
      special || builtin ? ["/bin/sh", ["sh", "-c", line]] : [words[0], words]
    end

    def __descriptor(stream)
      case stream
      when Integer then stream
      when Symbol then %i[in out err].index(stream) or raise ArgumentError, "wrong exec option symbol: #{stream}"
      else IO.try_convert(stream)&.fileno or raise ArgumentError, "wrong exec redirect"
      end
    end

    def __source(source, targets, redirections, opened)
      return source if source == :close

      source = [source, (targets - [1, 2]).empty? ? "w" : "r"] if String === source
      return __descriptor(source) unless Array === source
      return redirections.fetch(__descriptor(source[1]), &:itself) if source[0] == :child

      opened << File.open(source[0], source[1], source[2] || 0o644)
      opened.last.fileno
    end
  end
end

class IO
  def self.popen(*arguments, **options)
    environment = Hash === arguments[0] ? [arguments.shift] : []
    options = arguments.pop.merge(options) if Hash === arguments.last
    command, mode = arguments
    command = Array.try_convert(command)&.dup || [command]
    text_options = options.slice(:mode, :binmode, :textmode, :encoding, :external_encoding, :internal_encoding)
    options = options.except(*text_options.keys)
    options = command.pop.merge(options) if Hash === command.last
    environment = [command.shift.merge(*environment)] if Hash === command[0]
    command[0] = [command[0]] * 2 if Array === arguments[0] && !(Array === command[0])
    flags, *text = __mode(mode, text_options)
    reader, child_output = pipe if flags & 3 != File::WRONLY
    child_input, writer = pipe if flags & 3 != File::RDONLY
    begin
      pid = Process.spawn(*environment, *command, **{ in: child_input, out: child_output }.compact, **options)
    ensure
      [child_input, child_output, *([reader, writer] unless pid)].each { |io| io&.close }
    end
    io = (reader || writer).__lead_to(pid, reader && writer, text)
    return io unless block_given?

    begin
      yield io
    ensure
      io.close
    end
  end

  def __lead_to(pid, writer, text)
    @__pid = pid
    __write_to(writer)
    __configure_text({}, *text)
    self
  end
end

module Kernel
  module_function

  def spawn(...) = Process.spawn(...)
  def exec(...) = Process.exec(...)
  def fork(&) = Process.fork(&)
  def `(command) = IO.popen(IO.__string(command), &:read)

  def system(*command, exception: false, **options)
    begin
      Process.wait(Process.spawn(*command, **options))
    rescue SystemCallError
      Thread.current.__note_child(Process::Status.new(-1, 127 << 8))
      return exception ? raise : nil
    end
    return !!$?.success? if $?.success? || !exception

    raise "Command failed with #{$?.to_s.split(" ", 3)[2]}: #{command.grep(String)[0]}"
  end
end
