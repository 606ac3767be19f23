insn same (a -- a) {
    nil if is_nil(a) {}
    top if fp.caller.is_null() {}
    else {}
}
