insn root (a -- b) {
    int(a: Int) { b = Int(a.checked_ad(1)?) }
    else { b = NIL }
}
