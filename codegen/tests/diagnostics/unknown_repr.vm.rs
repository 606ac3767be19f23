insn same (a -- a) {
    int(a: i32) {}
    other(b: Int) {}
    else {}
}
