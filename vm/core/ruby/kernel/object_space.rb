module ObjectSpace
  module_function

  def each_object(kind = Object, &block)
    return to_enum(:each_object, kind) unless block

    __instances(kind).each(&block).size
  end

  # Finalizers run when the program ends.
  def define_finalizer(object, callable = nil, &block)
    callable ||= block
    raise FrozenError.new("can't modify frozen #{object.class}: #{object.inspect}", receiver: object) if object.frozen?
    raise ArgumentError, "wrong type argument #{callable.class} (should be callable)" unless callable.respond_to?(:call, true)

    (ObjectSpace.__finalizers[object.__id__] ||= []) << callable
    [0, callable]
  end

  def undefine_finalizer(object)
    ObjectSpace.__finalizers.delete(object.__id__)
    object
  end

  def __finalizers
    @__finalizers ||= {}.tap do |finalizers|
      at_exit { finalizers.to_a.each { |id, callables| callables.each { |callable| callable.call(id) } } }
    end
  end

  class WeakMap
    def each
      keys.each { |key| yield key, self[key] }
      self
    end
    alias each_pair each

    def each_key = each { |key, _| yield key }
    def each_value = each { |_, value| yield value }

    def inspect
      entries = keys.map { |key| "#{key.inspect} => #{self[key].inspect}" }
      entries.empty? ? to_s : "#{to_s.chop}: #{entries.join(", ")}>"
    end
  end
end
