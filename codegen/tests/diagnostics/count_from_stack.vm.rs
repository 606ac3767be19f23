insn drop_some (rest[n as u64], n --) = {}
