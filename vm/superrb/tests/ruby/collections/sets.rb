small = Set[1, 2, 3]
p small | [4], small & [2, 9], small - [1], small ^ Set[3, 4], small.add?(1), small.dup.delete(1), small
p small <= Set[1, 2, 3], small < small, small <=> Set[1], small.disjoint?([7]), Set[[1, 2]].include?([1, 2])
p small == Set[3, 2, 1], { small => :found }[Set[3, 2, 1]], Set[small, Set[4]].flatten, small.classify(&:odd?)
p Set[1, 2, 4, 5].divide { |a, b| (a - b).abs == 1 }.map(&:sort).sort, (1..3).to_set { -_1 }
begin
  small.freeze << 4
rescue FrozenError => error
  puts error.message
end
