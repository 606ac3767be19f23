# Ending the program.
module Kernel
  module_function

  def exit(status = true) = raise(SystemExit.new(Process.__exit_code(status), "exit"))
  def exit!(status = false) = Process.__exit_now(Process.__exit_code(status))

  def abort(message = (silent = true))
    if silent
      $stderr.write($!.full_message) if $!
      Kernel.exit(false)
    end
    message = IO.__string(message)
    $stderr.puts(message)
    raise SystemExit.new(1, message)
  end
end

module Process
  class << self
    def exit(...) = Kernel.exit(...)
    def exit!(...) = Kernel.exit!(...)
    def abort(...) = Kernel.abort(...)
    def __exit_code(status) = status == true ? 0 : status == false ? 1 : IO.__integer(status)
  end
end
