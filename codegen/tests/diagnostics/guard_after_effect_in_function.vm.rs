insn print (a --) {
    some { show(vm, a); integer(a); }
    else {}
}
