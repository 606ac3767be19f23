# mandelbrot.rb with the operands of two additions swapped, so that arithmetic instructions are adjacent.
# Zakirov, Chiba and Shibayama measured a 20% difference from this change when only pairs of arithmetic
# instructions fuse. Timing the two files shows how much a set depends on coding style.

SIZE = 760
ITERATIONS = 50

def bounded?(cr, ci)
  zr = zi = zrzr = zizi = 0.0
  step = 0
  while step < ITERATIONS
    tr = cr + (zrzr - zizi)
    ti = ci + 2.0 * zr * zi
    zr = tr
    zi = ti
    zrzr = zr * zr
    zizi = zi * zi
    return false if zrzr + zizi > 4.0
    step += 1
  end
  true
end

inside = 0
SIZE.times do |y|
  ci = 2.0 * y / SIZE - 1.0
  SIZE.times do |x|
    inside += 1 if bounded?(2.0 * x / SIZE - 1.5, ci)
  end
end

raise "wrong result: #{inside}" unless inside == 229_154
puts inside
