insn cast(type: u8) (--) = {}
