# encoding: us-ascii
# Literals take the encoding of their file, unless an escape or a flag gives them another.
p __ENCODING__, "a".encoding, "#{1}a".encoding, "#{"\u00e9"}".encoding, "\xff".encoding
p [/a/, /a/u, /a/e, /#{1}/s].map(&:encoding)
