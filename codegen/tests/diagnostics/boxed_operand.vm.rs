insn add (a, b -- sum) = { sum = a + b }
insn copy (a -- b) = { b = Int(a) }
