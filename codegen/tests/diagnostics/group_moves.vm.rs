insn sink(n: u8) (a, rest[n] -- rest[n], a) = {}
