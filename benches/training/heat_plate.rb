# Spreads heat over a plate and along a rod: float stencils and a tridiagonal solve in arrays.

STEPS = 220
SIZE = 64

def diffuse(source, target, rate)
  last = source.length - 1
  i = 1
  while i < last
    above, row, below = source[i - 1], source[i], source[i + 1]
    output = target[i]
    j = 1
    while j < last
      centre = row[j]
      output[j] = centre + rate * (above[j] + below[j] + row[j - 1] + row[j + 1] - 4.0 * centre)
      j += 1
    end
    i += 1
  end
end

def blend(plate, source, weight)
  (0...SIZE).each do |i|
    (0...SIZE).each do |j|
      plate[i][j] += source[i][j] * weight
    end
  end
end

def largest_change(before, after)
  largest = 0.0
  before.each_with_index do |row, i|
    row.each_with_index do |value, j|
      change = (after[i][j] - value).abs
      largest = change if change > largest
    end
  end
  largest
end

# One implicit step along a rod.
def relax_rod(rod, rate)
  n = rod.size
  upper = Array.new(n, 0.0)
  diagonal = 1.0 + 2.0 * rate
  upper[0] = -rate / diagonal
  rod[0] /= diagonal
  for k in 1...n
    pivot = diagonal + rate * upper[k - 1]
    upper[k] = -rate / pivot
    rod[k] = (rod[k] + rate * rod[k - 1]) / pivot
  end
  (n - 2).downto(0) { |k| rod[k] -= upper[k] * rod[k + 1] }
end

burners = Array.new(SIZE) { |i| Array.new(SIZE) { |j| (i * j % 19).to_f / 19 } }
plate = Array.new(SIZE) { Array.new(SIZE, 20.0) }
spare = plate.map(&:dup)
rod = Array.new(3000) { |k| 100.0 * (k % 50) / 49 }
change = 0.0

STEPS.times do
  blend(plate, burners, 0.05)
  diffuse(plate, spare, 0.2)
  change += largest_change(plate, spare)
  plate, spare = spare, plate
  relax_rod(rod, 0.7)
end

result = [change, plate[20][31], rod[1234]].map { |value| value.round(6) }

raise "wrong result: #{result}" unless result == [10.03299, 24.838663, 52.6988]
p result
