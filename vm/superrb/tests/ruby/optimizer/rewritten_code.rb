# What the peephole rules rewrite still means the same.
def letters = ("a".."e")
p letters.to_a, letters.frozen?

def spread(list) = [*list, *[1, 2, 3, 4, 5], *[6], *[*list]]
spread([0]) << :extra
p spread([0]), spread(nil)

def copied = [*[1, 2, 3, 4, 5]]
def collect(*items) = items << 6
copied << 6
p copied, copied.frozen?, Array.new(2) { collect(*[1, 2, 3, 4, 5]) }

def text = "#{"a"}"
text << "b"
p text

a, b = ([p(1), p(2)])
a = a
[p(3), 4, a]
p [a, b], (nil || 5), (true && 6), nil&.size

def choose(a, b) = if (a; a && b) then :both elsif (b; a || b) then :one else :none end
p [true, false].product([true, nil]).map { choose(*it) }
