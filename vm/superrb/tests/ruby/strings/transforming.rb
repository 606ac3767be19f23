p "  one two\tthree \n".split, "a,b,,c,,".split(","), "a,b,,c,,".split(",", -1), "a b c".split(" ", 2)
p "abc".split(""), "a1b22c".split(/(\d+)/), "hi mom".split(/\s*/), "".split(",")
p "one\r\ntwo\n\n\nthree".lines, "one\r\ntwo".lines(chomp: true), "a\n\n\nb\n".lines(""), "a--b".each_line("--").to_a
p "\0 padded \0".strip, "line\r\n".chomp, "line\n\n".chomp(""), "prefix".delete_prefix("pre"), "é\r\n".chop
p "hello".tr("a-y", "b-z"), "hello".tr("^l", "*"), "héllo".tr("é", "e"), "aabbcc".tr_s("a-b", "x")
p "hello world".count("a-y", "^l"), "hello".delete("l-o"), "aaabbb".squeeze("a"), "same".dup.tr!("x", "y")
p "straße".upcase, "ÀÉÎ".downcase, "ǆungla".capitalize, "Àb".swapcase, "ß".casecmp?("SS"), "I".downcase(:turkic)
p %w[az Zz a9 zz99 1.9 a-9 - 1.z].map(&:succ), "a8".upto("b1").to_a, "9".upto("11").to_a
p "é".center(6, "ab"), "7".rjust(3, "0"), "ab" * 3, "🇫🇷e\u0301".grapheme_clusters.length
p "tab\t\#{x} \e é \xFF".inspect, "é\n😀".dump, "é\n😀".dump.undump
p :plain, :"two words", :[]=, :a?, :"a?=", :@a, :"9", :é, :b.succ, :abc[1..], :a <=> :b
p (-"shared".dup).equal?("shared".freeze), "a\nb\n".each_line(chomp: true).first
