def failing = raise(ArgumentError, "first\nsecond")

begin
  begin
    failing
  rescue
    raise "wrapper"
  end
rescue => error
  puts error.full_message(highlight: false)
  p error.cause, error.backtrace_locations.map { [it.lineno, it.base_label] }
end

begin
  raise KeyError.new("absent", key: :k), cause: nil
rescue KeyError => error
  p [error.key, error.cause, error.detailed_message]
end

begin
  raise IOError, "placed", ["elsewhere:1"]
rescue IOError => error
  p error.backtrace, error.backtrace_locations
end

p SystemCallError.new("file", 2), Errno::EACCES.new.errno, Errno::EAGAIN == Errno::EWOULDBLOCK
p SystemExit.new(false).status, SignalException.new("TERM").signo, RuntimeError.new("a") == RuntimeError.new("a")

def depth = caller(0).size
p depth
