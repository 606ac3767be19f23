class NameError
  def initialize(message = nil, name = nil, receiver: (absent = true))
    super(message)
    @__name = name
    @__receiver = receiver unless absent
  end

  def name = @__name
  def receiver = defined?(@__receiver) ? @__receiver : raise(ArgumentError, "no receiver is available")
  def local_variables = []
end

class NoMethodError
  def initialize(message = nil, name = nil, args = nil, private_call = false, **options)
    super(message, name, **options)
    @__args = args
    @__private_call = private_call
  end

  def args = @__args
  def private_call? = @__private_call ? true : false
end

class FrozenError
  def initialize(message = nil, receiver: (absent = true))
    super(message)
    @__receiver = receiver unless absent
  end

  def receiver = defined?(@__receiver) ? @__receiver : raise(ArgumentError, "no receiver is available")
end

class KeyError
  def initialize(message = nil, receiver: (no_receiver = true), key: (no_key = true))
    super(message)
    @__receiver = receiver unless no_receiver
    @__key = key unless no_key
  end

  def receiver = defined?(@__receiver) ? @__receiver : raise(ArgumentError, "no receiver is available")
  def key = defined?(@__key) ? @__key : raise(ArgumentError, "no key is available")
end

class NoMatchingPatternKeyError
  def initialize(message = nil, key: (no_key = true), matchee: (no_matchee = true))
    super(message)
    @__key = key unless no_key
    @__matchee = matchee unless no_matchee
  end

  def key = defined?(@__key) ? @__key : raise(ArgumentError, "no key is available")
  def matchee = defined?(@__matchee) ? @__matchee : raise(ArgumentError, "no matchee is available")
end

class StopIteration
  def result = @__result
end

class LocalJumpError
  def reason = @__reason
  def exit_value = @__exit_value
end

class UncaughtThrowError
  def tag = @__tag
  def value = @__value
end

class LoadError
  def path = @path || @__path
end

class SyntaxError
  def initialize(message = "compile error") = super
  def path = @__path
end

class SystemExit
  def initialize(*args)
    @__status =
      case args[0]
      when true, false then args.shift ? 0 : 1
      when Integer then args.shift
      else 0
      end
    super(*args)
  end

  def status = @__status
  def success? = !@__status || @__status == 0
end

class SignalException
  def initialize(signal, name = (unnamed = true))
    if (number = Integer.try_convert(signal))
      raise ArgumentError, "invalid signal number (#{number})" unless number.between?(0, 64)

      name = "SIG#{Signal.signame(number) || number}" if unnamed
    else
      raise ArgumentError, "wrong number of arguments (given 2, expected 1)" unless unnamed
      raise ArgumentError, "bad signal type #{signal.class}" unless Symbol === signal || String.try_convert(signal)

      bare = (String.try_convert(signal) || signal.to_s).delete_prefix("SIG")
      number = Signal.list[bare] or raise ArgumentError, "unsupported signal 'SIG#{bare}'"
      name = "SIG#{bare}"
    end
    @__signo = number
    super(name)
  end

  def signo = @__signo
  def signm = message
end

class Interrupt
  def initialize(message = "Interrupt") = super(2, message)
end
