class Set
  def self.[](*members) = new(members)

  def initialize(source = nil)
    __check_frozen
    return if source.nil?

    return @__members.__add_members(source) if Array === source && !block_given? && instance_of?(Set)

    block_given? ? __each_of(source) { |member| add(yield member) } : merge(source)
  end

  def initialize_copy(other)
    @__members = other.__members.dup
    self
  end

  def size = @__members.size
  alias length size

  def empty? = @__members.empty?
  def to_a = @__members.keys
  def join(separator = nil) = @__members.keys.join(separator)

  def include?(member) = @__members[member]
  alias member? include?
  alias === include?

  def each(&block)
    return __enumerator(:each) unless block_given?

    @__members.each_key(&block)
    self
  end

  def add(member)
    # Assigning the variable is the quickest way to refuse a frozen set.
    (@__members = @__members)[member] = true
    self
  end
  alias << add

  def add?(member)
    __check_frozen
    add(member) unless @__members[member]
  end

  def delete(member)
    __writable.delete(member)
    self
  end

  def delete?(member) = (self if __writable.delete(member))

  def clear
    __writable.clear
    self
  end

  def merge(*sources, **nil)
    members = __writable
    sources.each do |source|
      if !instance_of?(Set)
        __each_of(source) { |member| add(member) }
      elsif Set === source
        members.update(source.__members)
      elsif Array === source
        members.__add_members(source)
      else
        __each_of(source) { |member| members[member] = true }
      end
    end
    self
  end

  def subtract(source)
    members = __writable
    __each_of(source) { |member| members.delete(member) }
    self
  end

  def replace(source)
    if Set === source
      __writable.replace(source.__members)
      return self
    end
    __check_enumerable(source)
    raise "cannot replace set during iteration" if @__members.__iterating?

    clear.merge(source)
  end

  def select!(&block) = block_given? ? __retain(true, &block) : __enumerator(:select!)
  alias filter! select!

  def reject!(&block) = block_given? ? __retain(false, &block) : __enumerator(:reject!)
  def keep_if(&block) = block_given? ? __retain(true, &block) || self : __enumerator(:keep_if)
  def delete_if(&block) = block_given? ? __retain(false, &block) || self : __enumerator(:delete_if)

  def map!(&block)
    return __enumerator(:map!) unless block_given?

    __check_frozen
    replace(self.class.allocate.merge(@__members.keys.map!(&block)))
  end
  alias collect! map!

  def compare_by_identity
    __writable.compare_by_identity
    self
  end

  def compare_by_identity? = @__members.compare_by_identity?

  def reset
    __writable.rehash
    self
  end

  def to_set(set_class = Set, *arguments, &block)
    return self if set_class == Set && instance_of?(Set) && !block_given? && __length(arguments) == 0

    set_class.new(self, *arguments, &block)
  end

  def inspect
    name = __class_name(self)
    listed = __unless_recursive(:inspect) { @__members.keys.map!(&:inspect).join(", ") } || "..."
    instance_of?(Set) ? "#{name}[#{listed}]" : "#<#{name}: {#{listed}}>"
  end
  alias to_s inspect

  def __members = @__members
  def __writable = @__members = @__members

  def __check_enumerable(source)
    raise ArgumentError, "value must be enumerable" unless source.respond_to?(:each_entry) || source.respond_to?(:each)
  end

  def __each_of(source, &block)
    return source.__each(&block) if Array === source

    __check_enumerable(source)
    return source.each(&block) if !source.respond_to?(:each_entry) || Enumerable === source && source.__yields_singly?

    source.each_entry(&block)
  end

  def __retain(wanted)
    self if size != __writable.__retain(wanted) { |member, _| yield member }.size
  end
end
