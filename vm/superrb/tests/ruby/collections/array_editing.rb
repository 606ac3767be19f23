def failure
  yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

letters = %w[a b c d e]
p letters[1, 2], letters[-2..], letters[5, 1], letters[6, 1], letters[(0..).step(2)], letters[(-1..0) % -2]
p letters.values_at(0, -1, 3..6), letters.first(2), letters.last(9), letters.fetch(9) { _1 * 2 }
letters[7] = "h"
letters[1..2] = "x"
letters[0, 0] = letters
p letters, letters.compact.uniq, letters.slice!(2, 9), letters

queue = (1..100).to_a
shared = queue[10..]
50.times { queue.push(queue.shift) }
queue.unshift(:front).insert(-2, :back)
p queue.first(3), queue.last(3), shared.first(3), queue.pop(2), queue.size

p Array.new(3) { _1 * _1 }, Array.new(2, :x), [1, 2] * 3, [1, [2, [3]]] * "-", [0].fill(2, 2) { -_1 }
p [1, [2, [3, [4]]]].flatten(1), [[1, 2], [3, 4]].transpose, [1, 2, 3].rotate(-1), [1, 2, 1.0, 1].tap { _1.delete(1) }
p [1, 1, 2, 3] - [1], [1, 1, 2] & [1, 4], [1, 2] | [2, 1.0], (1..40).to_a.difference((2..39).to_a)

numbers = [1, 2, 3, 4, 5]
numbers.reject! { |n| n == 4 ? break : n.odd? }
p numbers

failure { [1][-3] = 0 }
failure { [1].first(-1) }
failure { [1].fetch(4) }
failure { [1].freeze << 2 }
failure { [[1], [1, 2]].transpose }
failure { Array.new(2**62) }

original = (1..300).to_a
copy = original.dup
copy[0] = :copy
original << :original
p original.values_at(0, -1), copy.values_at(0, -1)
