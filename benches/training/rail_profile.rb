# Fits cubic splines through surveyed rail heights and measures length and steep stretches.

def curvatures(x, y)
  n = x.size
  m = Array.new(n, 0.0)
  u = Array.new(n, 0.0)
  i = 1
  while i < n - 1
    share = (x[i] - x[i - 1]) / (x[i + 1] - x[i - 1])
    pivot = share * m[i - 1] + 2.0
    m[i] = (share - 1.0) / pivot
    bend = (y[i + 1] - y[i]) / (x[i + 1] - x[i]) - (y[i] - y[i - 1]) / (x[i] - x[i - 1])
    u[i] = (6.0 * bend / (x[i + 1] - x[i - 1]) - share * u[i - 1]) / pivot
    i += 1
  end
  while i > 0
    i -= 1
    m[i] = m[i] * m[i + 1] + u[i]
  end
  m
end

def height(x, y, m, at)
  lo = 0
  hi = x.size - 1
  while hi - lo > 1
    mid = (lo + hi) >> 1
    if x[mid] > at
      hi = mid
    else
      lo = mid
    end
  end
  h = x[hi] - x[lo]
  a = (x[hi] - at) / h
  b = 1.0 - a
  a * y[lo] + b * y[hi] + ((a * a * a - a) * m[lo] + (b * b * b - b) * m[hi]) * h * h / 6.0
end

length = 0.0
steep = 0
posts = Array.new(300) { |i| i * 10.0 + i * 7 % 4 }
levels = posts.map { |at| 80.0 + 6.0 * Math.sin(at * 0.011) + Math.cos(at * 0.13) }
60.times do
  m = curvatures(posts, levels)
  last = levels[0]
  1.upto(1100) do |k|
    now = height(posts, levels, m, k * 2.7)
    rise = now - last
    length += Math.sqrt(2.7 * 2.7 + rise * rise)
    steep += 1 if rise / 2.7 > 0.04
    last = now
  end
  (1...299).each { |i| levels[i] += 0.1 * (levels[i - 1] - 2.0 * levels[i] + levels[i + 1]) }
end
result = [length.round(2), steep]

raise "wrong result: #{result}" unless result == [178427.51, 18425]
p result
