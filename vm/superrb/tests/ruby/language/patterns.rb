# Patterns bind and fail as in Ruby, and a lone pattern says why it failed.
class Point
  def deconstruct = (puts "deconstruct"; [1, 2])
  def deconstruct_keys(keys) = (p keys; { x: 1, y: 2 })
end

def classify(value, pinned = 5)
  case value
  in Integer | Float => n if n > 100 then [:large, n]
  in ^pinned | ^(pinned + 1) then :pinned
  in [] then :empty
  in [Integer => a, *rest, String] then [a, rest]
  in Point[a, 3] then :unreachable
  in Point(x:, **others) then [x, others]
  in [*before, :mark, after, *] then [before, after]
  in { name: String => name, **nil } then name
  in { inner: [_, { deep: }] } then deep
  in {} then :bare
  else :other
  end
end
[200, 6, [], [1, 2, "s"], Point.new, [0, :mark, 1, 2], { name: "n" }, { inner: [0, { deep: 1 }] }, {}, { a: 1 }]
  .each { p classify(it) }
p((1 in String), ([1, [2]] in [_, [Integer]]))

def why
  yield
rescue NoMatchingPatternError => error
  puts "#{error.class}: #{error.message}"
end
why { 1 => String }
why { 1 => [] }
why { [1] => [_, _, *] }
why { [1] => [*, 2, *] }
why { { a: 1 } => { b: } }
why { { a: 1, b: 2 } => { a:, **nil } }
why { case 1; in n unless n then 0 end }
why { case 1; in 2 then 0; in 3 then 0 end }
