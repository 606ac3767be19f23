# Works out how much water a network of mains can carry, by augmenting paths.

def augment(cap, n, from)
  from.fill(-1)
  from[0] = 0
  queue = [0]
  head = 0
  reached = false
  while head < queue.length && !reached
    u = queue[head]
    head += 1
    row = cap[u]
    v = 0
    while v < n
      if row[v] > 0 && from[v] == -1
        from[v] = u
        queue.push(v)
        reached = true if v == n - 1
      end
      v += 1
    end
  end
  reached
end

def throughput(cap)
  n = cap.size
  from = Array.new(n)
  total = 0
  while augment(cap, n, from)
    flow = 1000
    v = n - 1
    while v != 0
      u = from[v]
      flow = cap[u][v] if cap[u][v] < flow
      v = u
    end
    v = n - 1
    until v == 0
      u = from[v]
      cap[u][v] -= flow
      cap[v][u] += flow
      v = u
    end
    total += flow
  end
  total
end

result = [70, 85, 100].map do |n|
  throughput(Array.new(n) { |i| Array.new(n) { |j| i != j && (i - j).abs < 28 ? (i * 31 + j * 17 + i * j) % 23 : 0 } })
end

raise "wrong result: #{result}" unless result == [308, 54, 286]
p result
