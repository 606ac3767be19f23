class Set
  def |(other) = dup.merge(other)
  alias + |
  alias union |

  def -(other) = dup.subtract(other)
  alias difference -

  def &(other)
    common = self.class.allocate
    if Set === other && other.size > size
      @__members.each_key { |member| common.add(member) if other.include?(member) }
    else
      __each_of(other) { |member| common.add(member) if @__members[member] }
    end
    common
  end
  alias intersection &

  def ^(other)
    result = dup
    (Set === other ? other : Set.new.merge(other)).each { |member| result.delete?(member) || result.add(member) }
    result
  end

  def subset?(other) = __within?(__expect_set(other))
  alias <= subset?

  def superset?(other) = __expect_set(other).__within?(self)
  alias >= superset?

  def proper_subset?(other) = size < __expect_set(other).size && __within?(other)
  alias < proper_subset?

  def proper_superset?(other) = size > __expect_set(other).size && other.__within?(self)
  alias > proper_superset?

  def <=>(other)
    return unless Set === other

    order = size <=> other.size
    order if order > 0 ? other.__within?(self) : __within?(other)
  end

  def ==(other)
    return true if equal?(other)

    Set === other && @__members == other.__members
  end
  alias eql? ==

  def hash = @__members.hash

  def intersect?(other)
    return other.intersect?(self) if Set === other && other.size > size

    __each_of(other) { |member| return true if @__members[member] }
    false
  end

  def disjoint?(other) = !intersect?(other)

  def classify
    return __enumerator(:classify) unless block_given?

    classes = {}
    @__members.each_key { |member| (classes[yield member] ||= self.class.allocate).add(member) }
    classes
  end

  def divide(&block)
    return __enumerator(:divide) unless block

    Set.new(block.arity == 2 ? __components(&block) : classify(&block).values)
  end

  def flatten = self.class.allocate.__absorb(self, [])
  def flatten! = (replace(flatten) if any?(Set))

  def __expect_set(other) = Set === other ? other : raise(ArgumentError, "value must be a set")

  def __within?(other)
    return false if size > other.size

    members = other.__members
    @__members.each_key { |member| return false unless members[member] }
    true
  end

  # `path` holds the sets that are being flattened.
  def __absorb(set, path)
    raise ArgumentError, "tried to flatten recursive Set" if path.any? { |outer| outer.equal?(set) }

    set.each { |member| Set === member ? __absorb(member, [*path, set]) : add(member) }
    self
  end

  # The groups within which every member leads to every other, by the block's relation.
  def __components
    members = @__members.keys
    positions = members.__positions
    related = positions.map { |from| positions.select { |to| from != to && yield(members[from], members[to]) } }
    reachable = positions.map do |start|
      found = Set[start]
      pending = [start]
      related[pending.pop].each { |position| pending << position if found.add?(position) } until pending.empty?
      found
    end
    groups = positions.group_by { |start| reachable[start].select { |other| reachable[other].include?(start) }.min }
    groups.values.map { |group| self.class.new(members.__pick(group)) }
  end
end
