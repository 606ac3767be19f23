insn same (a -- a) {
    int(a: Int) assumes Arithmetik {}
    else {}
}
