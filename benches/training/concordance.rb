# Sorts the suffixes of a chant in place and measures its repeated phrases.

def before?(text, a, b)
  n = text.size
  while a < n && b < n
    x = text[a]
    y = text[b]
    return x < y if x != y
    a += 1
    b += 1
  end
  a > b
end

def order(text, index, lo, hi)
  return if lo >= hi
  pivot = index[(lo + hi) / 2]
  i = lo
  j = hi
  while i <= j
    i += 1 while index[i] != pivot && before?(text, index[i], pivot)
    j -= 1 while index[j] != pivot && before?(text, pivot, index[j])
    if i <= j
      index[i], index[j] = index[j], index[i]
      i += 1
      j -= 1
    end
  end
  order(text, index, lo, j)
  order(text, index, i, hi)
end

n = 11_000
seed = 3
text = Array.new(n) { (seed = seed * 48_271 % 2_147_483_647) % 7 / 2 }
index = (0...n).to_a
order(text, index, 0, n - 1)
lengths = Array.new(32, 0)
longest = 0
i = 1
while i < n
  a = index[i - 1]
  b = index[i]
  k = 0
  k += 1 while a + k < n && b + k < n && text[a + k] == text[b + k]
  lengths[k & 31] += 1
  longest = k if k > longest
  i += 1
end
result = [longest, lengths.max, index[n / 2]]

raise "wrong result: #{result}" unless result == [12, 3836, 7245]
p result
