# Aligns revisions of a document by dynamic programming: while loops over nested and flat arrays.

REVISIONS = 23
GAP = 2

def fill_costs(old, new)
  rows = old.length
  columns = new.length
  cost = Array.new(rows + 1) { Array.new(columns + 1, 0) }
  (0..rows).each { |i| cost[i][0] = i * GAP }
  (0..columns).each { |j| cost[0][j] = j * GAP }

  i = 1
  while i <= rows
    j = 1
    while j <= columns
      best = cost[i - 1][j - 1]
      best += 3 if old[i - 1] != new[j - 1]
      deletion = cost[i - 1][j] + GAP
      insertion = cost[i][j - 1] + GAP
      best = deletion if deletion < best
      best = insertion if insertion < best
      cost[i][j] = best
      j += 1
    end
    i += 1
  end
  cost
end

def count_gaps(cost)
  i = cost.size - 1
  j = cost[0].size - 1
  gaps = 0
  while i > 0 && j > 0
    if cost[i][j] == cost[i - 1][j] + GAP
      i -= 1
      gaps += 1
    elsif cost[i][j] == cost[i][j - 1] + GAP
      j -= 1
      gaps += 1
    else
      i, j = i - 1, j - 1
    end
  end
  gaps + i + j
end

def longest_shared_run(a, b)
  n, m = a.size, b.size
  runs = [0] * ((n + 1) * (m + 1))
  width = m + 1
  longest = 0
  x = 0
  while x < n
    token = a[x]
    y = 0
    while y < m
      if token == b[y]
        run = runs[(x + 1) * width + y + 1] = runs[x * width + y] + 1
        longest = run if run > longest
      end
      y += 1
    end
    x += 1
  end
  longest
end

document = Array.new(300) { |i| (i * i + i / 3) % 7 }
result = [0, 0, 0]
REVISIONS.times do |revision|
  edited = document.dup
  12.times { |n| edited.delete_at((revision * 53 + n * 29) % edited.size) }
  12.times { |n| edited.insert((revision * 17 + n * 41) % edited.size, n % 7) }
  cost = fill_costs(document, edited)
  result[0] += cost[-1][-1]
  result[1] += count_gaps(cost)
  result[2] += longest_shared_run(document, edited)
  document = edited
end

raise "wrong result: #{result}" unless result == [1086, 522, 682]
p result
