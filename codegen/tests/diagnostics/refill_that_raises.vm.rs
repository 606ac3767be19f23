struct Seen { value: Value }
insn peek (a -- a) cache Seen = show(vm, a) = {}
