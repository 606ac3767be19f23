insn next_int (a -- b) {
    int(a: Int) { b = Int(a.checked_add(1)) }
    else { show(vm, a)?; b = a }
}
