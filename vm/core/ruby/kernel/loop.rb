module Kernel
  module_function def loop
    return to_enum(:loop) { Float::INFINITY } unless block_given?

    begin
      yield while true
    rescue StopIteration => stop
      stop.result
    end
  end
end
