fn is_nil(v: Value) -> bool { false }
insn pair (a, a --) = {}
