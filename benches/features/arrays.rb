# Arrays, ranges and enumerators.
feature("Array.new") { |input| Array.new(input.size, 0) }
feature("Array.new with a block") { |input| Array.new(input.size) { |index| index } }
feature("Array#each") { |input| input.integers.each { |item| item } }
feature("Array#each_with_index") { |input| input.integers.each_with_index { |item, index| item + index } }
feature("Array#each_with_object") { |input| input.integers.each_with_object([]) { |item, all| all << item } }
feature("Array#reverse_each") { |input| input.integers.reverse_each { |item| item } }
feature("Array#map") { |input| input.integers.map { |item| item + 1 } }
feature("Array#map with a symbol") { |input| input.integers.map(&:succ) }
feature("Array#map.with_index") { |input| input.integers.map.with_index { |item, index| item + index } }
feature("Array#flat_map") { |input| input.nested.flat_map { |pair| pair } }
feature("Array#select") { |input| input.integers.select(&:even?) }
feature("Array#reject") { |input| input.integers.reject { |item| item > 5000 } }
feature("Array#filter_map") { |input| input.integers.filter_map { |item| item if item.odd? } }
feature("Array#find") { |input| input.integers.find { |item| item < 0 } }
feature("Array#count") { |input| input.integers.count { |item| item > 5000 } }
feature("Array#all?") { |input| input.integers.all? { |item| item >= 0 } }
feature("Array#inject") { |input| input.integers.inject { |sum, item| sum + item } }
feature("Array#inject with a symbol") { |input| input.integers.inject(:+) }
feature("Array#sum") { |input| input.integers.sum }
feature("Array#sum of floats") { |input| input.floats.sum }
feature("Array#max") { |input| input.integers.max }
feature("Array#minmax") { |input| input.floats.minmax }
feature("Array#min_by") { |input| input.words.min_by(&:size) }
feature("Array#sort") { |input| input.integers.sort }
feature("Array#sort of strings") { |input| input.words.sort }
feature("Array#sort with a block") { |input| input.integers.sort { |a, b| b <=> a } }
feature("Array#sort_by") { |input| input.integers.sort_by { |item| -item } }
feature("Array#group_by") { |input| input.integers.group_by { |item| item % 10 } }
feature("Array#partition") { |input| input.integers.partition(&:even?) }
feature("Array#tally") { |input| input.words.tally }
feature("Array#each_slice") { |input| input.integers.each_slice(3) { |slice| slice } }
feature("Array#each_cons") { |input| input.integers.each_cons(2) { |a, b| a + b } }
feature("Array#chunk_while") { |input| input.integers.chunk_while { |a, b| a < b }.to_a }
feature("Array#zip") { |input| input.integers.zip(input.floats) }
feature("Array#transpose") { |input| input.nested.transpose }
feature("Array#flatten") { |input| input.nested.flatten }
feature("Array#uniq") { |input| input.integers.uniq }
feature("Array#compact") { |input| input.integers.compact }
feature("Array#reverse") { |input| input.integers.reverse }
feature("Array#rotate") { |input| input.integers.rotate(3) }
feature("Array#dup") { |input| input.integers.dup }
feature("Array#+") { |input| input.integers + input.integers }
feature("Array#-") { |input| input.integers - input.integers }
feature("Array#&") { |input| input.integers & input.integers }
feature("Array#==") { |input| input.integers == input.integers.reverse.reverse }
feature("Array#<=>") { |input| input.integers <=> input.integers.dup }
feature("Array#hash") { |input| input.integers.hash }
feature("Array#include?") { |input| input.words.include?("absent") }
feature("Array#index") { |input| input.integers.index(-1) }
feature("Array#[] with a range") { |input| input.integers[1..-2] }
feature("Array#first") { |input| input.integers.first(3) }
feature("Array#join") { |input| input.integers.join(",") }
feature("Array#inspect") { |input| input.nested.inspect }
feature("Array#pack") { |input| input.integers.pack("N*") }
feature("Array#fill") { |input| input.integers.dup.fill(0) }
feature("Array#push and pop") { |input| input.integers.each_with_object([]) { |item, stack| stack.push(item, item).pop } }
feature("Array#unshift and shift") { |input| input.integers.each_with_object([]) { |item, queue| queue.unshift(item, item).shift } }
feature("Array#insert and delete_at") { |input| input.integers.dup.insert(2, 0).delete_at(3) }
feature("Array#shuffle") { |input| input.integers.shuffle }
feature("Array#bsearch") { |input| input.integers.bsearch { |item| item > 5000 } }
feature("Array#to_h") { |input| input.nested.to_h }
feature("Array#combination") { |input| input.integers.first(30).combination(2).count }
feature("Range#each") { |input| (1..input.size).each { |item| item } }
feature("Range#map") { |input| (1..input.size).map { |item| item * 2 } }
feature("Range#step") { |input| (1..input.size).step(2) { |item| item } }
feature("Range#to_a") { |input| (1..input.size).to_a }
feature("Range#inject") { |input| (1..input.size).inject(0) { |sum, item| sum + item } }
feature("Range#cover?") { |input| input.integers.count { |item| (10..500).cover?(item) } }
feature("Enumerator#next") { |input| input.integers.each.then { |items| input.size.times { items.next } } }
feature("Enumerator::Lazy") { |input| input.integers.lazy.map { |item| item + 1 }.select(&:even?).to_a }
