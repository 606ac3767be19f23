# Aligns mutated gene fragments with affine gap costs and walks the score tables back.

def fragment(length, seed)
  bases = []
  while bases.size < length
    seed = (seed * 1103 + 12_345) % 65_521
    bases << ((seed >> 4) & 3)
  end
  bases
end

def align(a, b)
  n = a.length
  m = b.length
  score = Array.new(n + 1) { Array.new(m + 1, 0) }
  gap = Array.new(m + 1, -99)
  best = bi = bj = 0
  i = 1
  while i <= n
    run = -99
    j = 1
    while j <= m
      s = score[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 3 : -2)
      run -= 1
      gap[j] -= 1
      s = run if run > s
      s = gap[j] if gap[j] > s
      s = 0 if s < 0
      score[i][j] = s
      run = s - 4 if s - 4 > run
      gap[j] = s - 4 if s - 4 > gap[j]
      best, bi, bj = s, i, j if s > best
      j += 1
    end
    i += 1
  end
  exact = 0
  while bi > 0 && bj > 0 && a[bi - 1] == b[bj - 1]
    exact += 1
    bi -= 1
    bj -= 1
  end
  [best, exact]
end

result = (1..12).map do |k|
  gene = fragment(200, k)
  copy = gene.dup
  5.step(180, k + 6) { |at| at.odd? ? copy.delete_at(at) : copy[at] = 0 }
  align(gene, copy.compact)
end.transpose.map(&:sum)

raise "wrong result: #{result}" unless result == [5898, 212]
p result
