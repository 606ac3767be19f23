//! Jumps, and comparisons that jump instead of giving a value.

insn jump(target: Label) (-- !) = { goto target }
insn jump_if(a: Register, target: Label) (--) = { if truthy(r[a]) { goto target } }
insn jump_unless(a: Register, target: Label) (--) = { if !truthy(r[a]) { goto target } }

insn if_equal(a: Register, b: Register, target: Label) (--) = { if same(r[a], r[b]) { goto target } }
insn unless_equal(a: Register, b: Register, target: Label) (--) = { if !same(r[a], r[b]) { goto target } }

/// No constant is NaN, so all but the two zeros are equal only to their own bits.
fn is_zero(constant: Value) -> bool { (constant as u64) << 1 == 0 }

insn if_equal_constant(a: Register, b: Value, target: Label) (--) {
    zero if is_zero(b) { if is_zero(r[a]) { goto target } }
    nonzero if !is_zero(b) { if r[a] == b { goto target } }
    else { if same(r[a], b) { goto target } }
}

insn unless_equal_constant(a: Register, b: Value, target: Label) (--) {
    zero if is_zero(b) { if !is_zero(r[a]) { goto target } }
    nonzero if !is_zero(b) { if r[a] != b { goto target } }
    else { if !same(r[a], b) { goto target } }
}

insn unless_less(a: Register, b: Register, target: Label) (--) {
    number { if !(Number(r[a])? < Number(r[b])?) { goto target } }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn unless_less_equal(a: Register, b: Register, target: Label) (--) {
    number { if !(Number(r[a])? <= Number(r[b])?) { goto target } }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn unless_less_constant(a: Register, b: f64, target: Label) (--) {
    number { if !(Number(r[a])? < b) { goto target } }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn unless_less_equal_constant(a: Register, b: f64, target: Label) (--) {
    number { if !(Number(r[a])? <= b) { goto target } }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn unless_greater_constant(a: Register, b: f64, target: Label) (--) {
    number { if !(Number(r[a])? > b) { goto target } }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn unless_greater_equal_constant(a: Register, b: f64, target: Label) (--) {
    number { if !(Number(r[a])? >= b) { goto target } }
    else { transfer fail(vm, NOT_NUMBERS) }
}
