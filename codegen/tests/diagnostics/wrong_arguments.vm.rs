insn a (value --) = { is_nil(value, value); }
insn b (value --) = { show(value) }
