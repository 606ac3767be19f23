class Uneven
  include Enumerable

  def each
    yield 1
    yield 2, 3
    yield
    yield [4, 5]
  end
end

uneven = Uneven.new
p uneven.to_a, uneven.map { |a| a }, uneven.map { |a, b| [b, a] }, uneven.map { |*all| all }, uneven.select { |a| a }
p uneven.each_with_index.to_a, uneven.each_slice(3).to_a, uneven.zip(7..), uneven.count { |a| a == 2 }

p (1..9).chunk_while { _2 % 4 != 0 }.to_a, (1..6).chunk { _1 / 3 }.to_a, (1..5).each_cons(4).to_a, (1..6).group_by(&:odd?)
p %w[a b a].tally, (1..4).inject(:*), %w[a b].each.with_index(1).map { "#{_2}#{_1}" }, %w[a b].map.with_index { _1 * _2 }

counter = Enumerator.new do |output|
  output << 1
  output.yield 2, 3
  :done
end
p counter.next, counter.peek, counter.next_values, loop { counter.next }, counter.rewind.next

visited = []
lazy = (1..).lazy.map { visited << _1; _1 * _1 }.select(&:even?).drop(1)
p lazy, lazy.first(2), visited, lazy.take(2).zip(4..).force
p Enumerator.produce([0, 1]) { |a, b| [b, a + b] }.take(7).map(&:first), ([1].each + [2]).to_a
p Enumerator.product(1..2, %i[a b]).to_a, [1, 2, 3].each_slice(2), [1, 2, 3].each_slice(2).size
