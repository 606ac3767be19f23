insn print (a --) {
    some {
        show(vm, a);
        guard !is_nil(a)
    }
    else {}
}
