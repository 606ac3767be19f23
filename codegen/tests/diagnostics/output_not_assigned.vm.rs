insn abs (a -- b) {
    int(a: Int) { if a < 0 { b = Int(-a) } }
    else { b = a }
}
