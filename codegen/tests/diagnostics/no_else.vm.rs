insn same (a -- a) {
    int(a: Int) {}
}
