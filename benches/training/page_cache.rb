# A least-recently-used cache on a doubly linked list and a chained hash table: pointer chasing and nil tests.

REQUESTS = 700_000

class Page
  attr_accessor :key, :value, :older, :newer, :chain

  def initialize(key, value)
    @key = key
    @value = value
    @older = nil
    @newer = nil
    @chain = nil
  end

  def matches?(key)
    @key == key
  end
end

class PageCache
  attr_reader :hits, :size

  def initialize(capacity)
    @capacity = capacity
    @buckets = Array.new(capacity / 2)
    @oldest = @newest = nil
    @size = @hits = 0
  end

  def fetch(key)
    page = lookup(key)
    if page
      @hits += 1
      unlink(page)
    else
      evict if full?
      page = insert(key, yield(key))
    end
    append(page)
    page.value
  end

  def full?
    @size >= @capacity
  end

  private

  def bucket_of(key)
    (key ^ (key >> 4)) % @buckets.size
  end

  def lookup(key)
    page = @buckets[bucket_of(key)]
    until page.nil?
      return page if page.matches?(key)
      page = page.chain
    end
    nil
  end

  def insert(key, value)
    index = bucket_of(key)
    page = Page.new(key, value)
    page.chain = @buckets[index]
    @size += 1
    @buckets[index] = page
  end

  def evict
    victim = @oldest
    unlink(victim)
    index = bucket_of(victim.key)
    current = @buckets[index]
    if current == victim
      @buckets[index] = victim.chain
    else
      current = current.chain while current.chain != victim
      current.chain = victim.chain
    end
    @size -= 1
  end

  def unlink(page)
    if page.older then page.older.newer = page.newer else @oldest = page.newer end
    if page.newer then page.newer.older = page.older else @newest = page.older end
  end

  def append(page)
    page.older = @newest
    page.newer = nil
    @newest&.newer = page
    @newest = page
    @oldest ||= page
  end
end

cache = PageCache.new(256)
total = 0
state = 1
REQUESTS.times do
  state = state * 48_271 % 2_147_483_647
  key = state % 4 == 0 ? state % 2000 : state % 190
  total += cache.fetch(key) { |missing| missing * 3 + 1 }
end

result = [cache.hits, cache.size, total]

raise "wrong result: #{result}" unless result == [501_118, 256, 673_482_769]
p result
