# Hashes, sets and records.
Pair = Struct.new(:left, :right)
Point = Data.define(:x, :y)

feature("Hash#[] with strings") { |input| input.words.each { |word| input.table[word] } }
feature("Hash#[]= with integers") { |input| input.integers.each_with_object({}) { |item, table| table[item] = item } }
feature("Hash#[]= with strings") { |input| input.words.each_with_object({}) { |word, table| table[word] = 1 } }
feature("Hash#[]= with arrays") { |input| input.nested.each_with_object({}) { |pair, table| table[pair] = 1 } }
feature("Hash with a default") { |input| input.integers.each_with_object(Hash.new(0)) { |item, counts| counts[item % 50] += 1 } }
feature("Hash with a default block") { |input| Hash.new { |table, key| table[key] = [] }.then { |lists| input.integers.each { lists[it] } } }
feature("Hash literal") { |input| input.integers.each { |item| { x: item, y: item, z: item } } }
feature("Hash#fetch") { |input| input.words.each { |word| input.table.fetch(word) } }
feature("Hash#key?") { |input| input.words.each { |word| input.table.key?(word) } }
feature("Hash#delete") { |input| input.table.dup.then { |table| input.words.each { |word| table.delete(word) } } }
feature("Hash#each") { |input| input.table.each { |_key, value| value } }
feature("Hash#map") { |input| input.table.map { |_key, value| value } }
feature("Hash#select") { |input| input.table.select { |_key, value| value.even? } }
feature("Hash#transform_values") { |input| input.table.transform_values { |value| value + 1 } }
feature("Hash#merge") { |input| input.table.merge(input.table) }
feature("Hash#keys") { |input| input.table.keys }
feature("Hash#to_a") { |input| input.table.to_a }
feature("Hash#invert") { |input| input.table.invert }
feature("Hash#sort_by") { |input| input.table.sort_by { |_key, value| value } }
feature("Hash#dup") { |input| input.table.dup }
feature("Hash#==") { |input| input.table == input.table.dup }
feature("Hash#inspect") { |input| input.table.inspect }
feature("Set#add") { |input| input.integers.each_with_object(Set.new) { |item, set| set << item } }
feature("Set#include?") { |input| input.integers.each { |item| input.set.include?(item) } }
feature("Set#|") { |input| input.set | input.set }
feature("Set#each") { |input| input.set.each { |item| item } }
feature("Struct.new") { |input| input.integers.each { |item| Pair.new(item, item).left } }
feature("Struct#==") { |input| input.integers.each { |item| Pair.new(item, 1) == Pair.new(item, 1) } }
feature("Data.new") { |input| input.integers.each { |item| Point.new(x: item, y: item).x } }
