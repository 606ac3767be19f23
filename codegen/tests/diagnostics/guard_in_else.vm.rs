insn double (a -- b) = { b = Int(Int(a)? * 2) }
