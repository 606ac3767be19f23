# Estimates the spectral norm of an infinite matrix by the power method: small calls, blocks, float arrays.

SIZE = 470

def entry(row, column)
  diagonal = row + column
  1.0 / (diagonal * (diagonal + 1) / 2 + row + 1)
end

def apply(vector)
  Array.new(vector.size) do |row|
    sum = 0.0
    vector.each_with_index { |x, column| sum += x * yield(row, column) }
    sum
  end
end

def apply_gram(vector)
  image = apply(vector) { |row, column| entry(row, column) }
  apply(image) { |row, column| entry(column, row) }
end

def dot(left, right)
  sum = 0.0
  left.size.times { |i| sum += left[i] * right[i] }
  sum
end

current = previous = Array.new(SIZE, 1.0)
20.times do
  previous = current
  current = apply_gram(previous)
end

norm = Math.sqrt(dot(current, previous) / dot(previous, previous)).round(9)
raise "wrong result: #{norm}" unless norm == 1.274224109
puts norm
