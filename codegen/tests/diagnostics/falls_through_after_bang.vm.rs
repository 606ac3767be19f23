insn maybe(target: Label) (a -- !) = { if is_nil(a) { goto target } }
