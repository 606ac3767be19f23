insn drop_two (a --) = { sp = sp - 1 }
