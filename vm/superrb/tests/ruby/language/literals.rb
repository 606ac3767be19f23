# Literals with computed parts are built in order, and each evaluation gives a fresh object.
n = 2
p "a#{n}b" "c#{}", :"s#{n}", /x#{n}/i, %W[a#{n} b], (n..), 1.5e300, -4611686018427387905, ?a
p [*1..2, n, *nil, **{}], [n, k: 1], { a: 1, **{ b: n, a: 3 }, **nil, "c" => n, n: }
p <<~TEXT
  one #{n}
    two
TEXT
p Array.new(2) { [1, 2, 3, 4, 5] << it }, Array.new(2) { "s" << "t" }, Array.new(2) { /#{it}/o }

if /(?<word>[a-z]+)(?<digit>\d)?/ =~ "12ab"
  p [word, digit, $1, $2, $&, defined?($1), defined?($2)]
end
