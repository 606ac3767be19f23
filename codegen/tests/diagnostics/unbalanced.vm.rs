insn nop (--) = { if true { halt }
