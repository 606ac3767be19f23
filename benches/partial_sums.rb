# Adds up the first terms of nine series: long float expressions and calls into Math.

TERMS = 3_000_000

def partial_sums(terms)
  geometric = roots = telescoping = flint_hills = cookson_hills = 0.0
  harmonic = basel = alternating = leibniz = 0.0
  sign = 1.0
  k = 1.0
  while k <= terms
    square = k * k
    cube = square * k
    sine = Math.sin(k)
    cosine = Math.cos(k)

    geometric += (2.0 / 3.0)**(k - 1.0)
    roots += 1.0 / Math.sqrt(k)
    telescoping += 1.0 / (k * (k + 1.0))
    flint_hills += 1.0 / (cube * sine * sine)
    cookson_hills += 1.0 / (cube * cosine * cosine)
    harmonic += 1.0 / k
    basel += 1.0 / square
    alternating += sign / k
    leibniz += sign / (2.0 * k - 1.0)

    sign = -sign
    k += 1.0
  end
  [geometric, roots, telescoping, flint_hills, cookson_hills, harmonic, basel, alternating, leibniz]
end

sums = partial_sums(TERMS.to_f).map { |sum| sum.round(6) }
raise "wrong result: #{sums}" unless sums == [3.0, 3462.641549, 1.0, 30.314542, 42.995234, 15.491339, 1.644934, 0.693147, 0.785398]
puts sums
