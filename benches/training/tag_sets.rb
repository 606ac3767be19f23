# Compares the tags of photographs with a hand-made hash set of chained buckets.

class Tag
  attr_reader :group, :code

  def initialize(group, code)
    @group = group
    @code = code
  end

  def hash_code
    31 * @group + @code
  end

  def ==(other)
    other.is_a?(Tag) && group == other.group && code == other.code
  end
end

class TagSet
  class Link
    attr_reader :tag, :rest

    def initialize(tag, rest)
      @tag = tag
      @rest = rest
    end
  end

  attr_reader :size

  def initialize
    @buckets = Array.new(4)
    @size = 0
  end

  def include?(tag)
    link = @buckets[index_for(tag)]
    link = link.rest while link && link.tag != tag
    !link.nil?
  end

  def add(tag)
    return false if include?(tag)
    grow if crowded?
    store(tag)
    @size += 1
    true
  end

  def each(buckets = @buckets)
    buckets.each do |link|
      until link.nil?
        yield link.tag
        link = link.rest
      end
    end
  end

  def shared_with(other)
    shared = 0
    each { |tag| shared += 1 if other.include?(tag) }
    shared
  end

  private

  def index_for(tag)
    tag.hash_code & (@buckets.length - 1)
  end

  def crowded?
    size >= @buckets.length
  end

  def store(tag)
    i = index_for(tag)
    @buckets[i] = Link.new(tag, @buckets[i])
  end

  def grow
    old = @buckets
    @buckets = Array.new(old.length * 2)
    each(old) { |tag| store(tag) }
  end
end

recent = []
shared = 0
3900.times do |photo|
  tags = TagSet.new
  (8 + photo % 12).times { |i| tags.add(Tag.new((photo + i) % 5, (photo * i + i * i) % 19)) }
  recent.each { |other| shared += tags.shared_with(other) }
  recent.push(tags)
  recent.shift if recent.size > 4
end
result = [shared, recent.map(&:size)]

raise "wrong result: #{result}" unless result == [26_356, [15, 15, 17, 17]]
p result
