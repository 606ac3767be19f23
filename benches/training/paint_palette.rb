# Reduces a picture to a few paints by clustering, then diffuses the rounding error.

def nearest(paints, r, g, b)
  best = 0
  least = Float::INFINITY
  k = 0
  while k < paints.length
    paint = paints[k]
    dr = r - paint[0]
    dg = g - paint[1]
    db = b - paint[2]
    d = 0.3 * dr * dr + 0.59 * dg * dg + 0.11 * db * db
    if d < least
      least = d
      best = k
    end
    k += 1
  end
  best
end

side = 56
pixels = Array.new(side * side) do |i|
  u = i % side / 55.0
  v = i / side / 55.0
  [u * u * 0.8 + 0.1 * v, 3.7 * u * v * (1.0 - v), 1.0 - Math.sqrt(0.43 * u * u + 0.5 * v * v)]
end
paints = Array.new(10) { |k| pixels[k * 311].dup }

9.times do
  sums = Array.new(paints.size) { [0.0, 0.0, 0.0, 0.0] }
  pixels.each do |r, g, b|
    sum = sums[nearest(paints, r, g, b)]
    sum[0] += r
    sum[1] += g
    sum[2] += b
    sum[3] += 1.0
  end
  sums.each_with_index do |sum, k|
    3.times { |c| paints[k][c] = sum[c] / sum[3] } if sum[3] > 0.0
  end
end

used = Array.new(paints.size, 0)
(pixels.size - side).times do |i|
  pixel = pixels[i]
  k = nearest(paints, pixel[0], pixel[1], pixel[2])
  used[k] += 1
  3.times do |c|
    error = pixel[c] - paints[k][c]
    pixels[i + 1][c] += error * 0.4
    pixels[i + side][c] += error * 0.4
  end
end
result = [used, paints.flatten.sum.round(4)]

raise "wrong result: #{result}" unless result == [[444, 175, 357, 379, 396, 256, 370, 303, 196, 204], 11.1647]
p result
