# Trapping signals.
module Signal
  class << self
    def __handlers = @__handlers ||= {}

    def __number(signal)
      name = Symbol === signal ? signal.name : String.try_convert(signal)
      raise ArgumentError, "bad signal type: '#{signal.class}'" unless name

      name = name.delete_prefix("SIG")
      Signal.list[name] or raise ArgumentError, "unsupported signal 'SIG#{name}'"
    end

    # Acts on the signals that have come, in the main thread.
    def __dispatch
      while (number = __next_pending)
        handler = __handlers.fetch(number, "DEFAULT")
        raise number == 2 ? Interrupt.new("") : SignalException.new(number) if handler == "DEFAULT"

        __run(handler, number)
      end
    end

    def __run(handler, number)
      case handler
      when nil, "IGNORE", "DEFAULT", "SYSTEM_DEFAULT" then nil
      when "EXIT" then Kernel.exit
      when String then eval(handler, TOPLEVEL_BINDING)
      else handler.call(number)
      end
    end
  end

  module_function

  def signame(number) = Signal.list.key(IO.__integer(number))

  def trap(signal, handler = (absent = true), &block)
    number = Integer === signal ? signal : Signal.__number(signal)
    raise ArgumentError, "invalid signal number (#{number})" unless (0...64).cover?(number)

    name = Signal.signame(number)
    raise ArgumentError, "can't trap reserved signal: SIG#{name}" if %w[SEGV BUS ILL FPE VTALRM].include?(name)

    handler = block || raise(ArgumentError, "tried to create Proc object without a block") if absent
    handler = handler.name if Symbol === handler
    handler = { "" => "IGNORE", "SIG_IGN" => "IGNORE", "SIG_DFL" => "DEFAULT" }.fetch(handler, handler) if String === handler
    handlers = Signal.__handlers
    if number == 0
      at_exit { Signal.__run(handlers[0], 0) } unless handlers.key?(0)
    else
      action = case handler
               when nil, "IGNORE" then :ignore
               when "DEFAULT" then :default
               when "SYSTEM_DEFAULT" then :system
               else :handle
               end
      previous = Signal.__set_action(number, action)
    end
    handlers.fetch(number, previous || "DEFAULT").tap { handlers[number] = handler }
  end
end

module Kernel
  module_function def trap(...) = Signal.trap(...)
end
