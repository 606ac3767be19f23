insn call(n: u8, m: u8) (args[n], more[m] --) = {}
