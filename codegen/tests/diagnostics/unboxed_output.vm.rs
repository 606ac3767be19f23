insn add (a, b -- sum) {
    int(a: Int, b: Int) { sum = a + b }
    else { sum = NIL }
}
