insn scale(by: u8) (a -- b) {
    int(a: Int) { b = Int(a * by) }
    else { b = NIL }
}
