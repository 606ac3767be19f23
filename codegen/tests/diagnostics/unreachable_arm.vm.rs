insn add (a, b -- sum) {
    left(a: Int) { sum = b }
    both(a: Int, b: Int) { sum = Int(a + b) }
    else { sum = a }
    late { sum = b }
}
