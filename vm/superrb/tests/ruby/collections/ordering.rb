words = %w[pear fig apple kiwi plum]
p words.sort, words.sort { |a, b| b <=> a }, words.sort_by { [-_1.size, _1] }, words.max_by(&:size), words.minmax
p [3, 1.5, -0.5, 2**70, -7].sort, [3, 1, 2].max(2), [3, 1, 2].min { |a, b| b <=> a }, (1..9).min_by(2) { (_1 - 4.2).abs }
p [1, 3, 5, 7].bsearch { _1 >= 4 }, [1, 3, 5].bsearch_index { 3 <=> _1 }, (0..).bsearch { _1 * _1 > 1000 }
p (0.0..4.0).bsearch { _1 * _1 >= 2 }
p [0.1].cycle(10).sum, ([0.1] * 10).sum, [1, 2, 3].sum { _1 / 10.0 }, [[1], [2]].sum([]), (1..10**10).sum

inconsistent = (1..50).to_a
turn = 0
p inconsistent.sort { (turn += 1) % 3 - 1 }.sort == inconsistent
begin
  [1, "a"].sort
rescue ArgumentError => error
  puts error.message
end

random = Random.new(7)
p (1..8).to_a.shuffle(random:), (1..30).to_a.sample(4, random:), (1..30).to_a.sample(12, random:)
p [1, 2, 3].permutation(2).to_a, [1, 2, 3].combination(2).to_a, [1, 2].repeated_combination(2).to_a, [1, 2].product([3, 4])

edges = [2**62 - 1, 2**62 - 1, -3, 2**40, -2**62]
p edges.sum, edges.first(2).inject(5, :+), edges.minmax, [1, 2r, 0.5, 1r].sum { _1 }, [0.1, 0.2, 0.3].inject(:+)
