insn clear(n: u8) (items[n] -- items[n]) {
    all { for i in 0..n { guard !is_nil(items[i]); items[i] = NIL } }
    else {}
}
