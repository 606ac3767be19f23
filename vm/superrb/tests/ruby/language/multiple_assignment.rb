# Targets are evaluated before values, and values are divided as Ruby divides them.
def note(value) = (puts "evaluating #{value.inspect}"; value)

cells = [0, 0]
note(cells)[note(0)], (note(cells)[note(1)], last) = note(:a), note([:b, :c])
p cells, last

a, b = 1, 2
a, b = b, a + b
cells[0], cells[1] = cells[1], cells[0]
p [a, b, cells]
a, a = 1, 2
p a

first, *middle, last = 1, 2, 3, 4
*init, tail = 1
head, = [5, 6]
x, (y, *z), w = 1, [2, 3, 4]
p [first, middle, last, init, tail, head, x, y, z, w]
p((a, b = 7, 8), (a, b = 9), (a, b = *nil))

pair = Object.new
def pair.to_ary = [:left, :right]
a, b = pair
p [a, b]

for i, (j, k), *rest in [[1, [2, 3], 4], [5, 6]] do p [i, j, k, rest] end
for @each in [1, 2] do inside = @each end
p i, inside
for *all in [[1, 2], 3] do p all end
