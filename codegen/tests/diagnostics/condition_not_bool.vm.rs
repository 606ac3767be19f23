insn skip(n: u8, target: Label) (--) = { if n { goto target } }
