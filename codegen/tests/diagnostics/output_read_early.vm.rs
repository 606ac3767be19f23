insn twice (a -- b) = { show(vm, b); b = a }
