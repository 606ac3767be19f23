# Strings, symbols and regular expressions.
feature("String#<<") { |input| input.words.each_with_object(+"") { |word, text| text << word } }
feature("String#+") { |input| input.words.each { |word| word + word } }
feature("String#*") { |input| "ab" * input.size }
feature("String interpolation") { |input| input.integers.each { |item| "<#{item}:#{item}>" } }
feature("String#==") { |input| input.words.each { |word| word == "w10" } }
feature("String#<") { |input| input.words.each { |word| word < "w50" } }
feature("String#[]") { |input| input.size.times { |index| input.text[index] } }
feature("String#[] in UTF-8") { |input| 8.times { |index| input.unicode[index * input.size / 8] } }
feature("String#[] with a length") { |input| input.size.times { |index| input.text[index, 3] } }
feature("String#size in UTF-8") { |input| input.unicode.size }
feature("String#getbyte") { |input| input.size.times { |index| input.text.getbyte(index) } }
feature("String#each_char") { |input| input.text.each_char { |character| character } }
feature("String#each_byte") { |input| input.text.each_byte { |byte| byte } }
feature("String#chars") { |input| input.unicode.chars }
feature("String#bytes") { |input| input.text.bytes }
feature("String#lines") { |input| input.text.tr(" ", "\n").lines }
feature("String#split") { |input| input.text.split }
feature("String#split with a regexp") { |input| input.text.split(/\s+/) }
feature("String#index") { |input| input.text.index("absent") }
feature("String#include?") { |input| input.words.each { |word| word.include?("1") } }
feature("String#start_with?") { |input| input.words.each { |word| word.start_with?("w1") } }
feature("String#sub") { |input| input.words.each { |word| word.sub("w", "x") } }
feature("String#gsub") { |input| input.text.gsub(/\d+/, "#") }
feature("String#gsub with a block") { |input| input.text.gsub(/\d/) { |digit| digit.succ } }
feature("String#scan") { |input| input.text.scan(/\w+/) }
feature("String#tr") { |input| input.text.tr("a-m", "n-z") }
feature("String#count") { |input| input.text.count("aeiou") }
feature("String#upcase") { |input| input.text.upcase }
feature("String#downcase in UTF-8") { |input| input.unicode.downcase }
feature("String#reverse") { |input| input.unicode.reverse }
feature("String#strip") { |input| input.words.each(&:strip) }
feature("String#ljust") { |input| input.words.each { |word| word.ljust(10) } }
feature("String#dup") { |input| input.words.each(&:dup) }
feature("String#to_i") { |input| input.words.each { |word| word.to_i(36) } }
feature("String#to_sym") { |input| input.words.each(&:to_sym) }
feature("String#hash") { |input| input.text.hash }
feature("String#inspect") { |input| input.unicode.inspect }
feature("String#unpack") { |input| input.text.unpack("C*") }
feature("Symbol#to_s") { |input| input.size.times { :symbol.to_s } }
feature("Regexp#match?") { |input| input.words.each { |word| word.match?(/\Aw\d+\z/) } }
feature("Regexp#match with groups") { |input| input.words.each { |word| /(\w)(\w+)/.match(word)[2] } }
feature("Regexp#=~") { |input| input.words.each { |word| $1 if word =~ /w(\d)/ } }
feature("format") { |input| input.floats.each { |item| format("%5d %.2f %s", 1, item, "x") } }
