//! Operators that give a value. The `_constant` forms take their right operand from the instruction.

extern const NOT_NUMBER: TypeError = TypeError::Number;
extern const NOT_NUMBERS: TypeError = TypeError::Numbers;
extern const NOT_ADDABLE: TypeError = TypeError::Addable;

extern fn concatenate(vm, frame: *Frame, a: Value, b: Value) -> Value [allocates];

insn add(to: Register, a: Register, b: Register) (--) {
    number { r[to] = Number(Number(r[a])? + Number(r[b])?) }
    text { guard tag(r[a]) == TEXT && tag(r[b]) == TEXT; r[to] = concatenate(vm, fp, r[a], r[b]) }
    else { transfer fail(vm, NOT_ADDABLE) }
}

insn add_constant(to: Register, a: Register, b: f64) (--) {
    number { r[to] = Number(Number(r[a])? + b) }
    else { transfer fail(vm, NOT_ADDABLE) }
}

insn subtract(to: Register, a: Register, b: Register) (--) {
    number { r[to] = Number(Number(r[a])? - Number(r[b])?) }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn subtract_constant(to: Register, a: Register, b: f64) (--) {
    number { r[to] = Number(Number(r[a])? - b) }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn multiply(to: Register, a: Register, b: Register) (--) {
    number { r[to] = Number(Number(r[a])? * Number(r[b])?) }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn multiply_constant(to: Register, a: Register, b: f64) (--) {
    number { r[to] = Number(Number(r[a])? * b) }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn divide(to: Register, a: Register, b: Register) (--) {
    number { r[to] = Number(Number(r[a])? / Number(r[b])?) }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn divide_constant(to: Register, a: Register, b: f64) (--) {
    number { r[to] = Number(Number(r[a])? / b) }
    else { transfer fail(vm, NOT_NUMBERS) }
}

insn negate(to: Register, a: Register) (--) {
    number { r[to] = Number(-Number(r[a])?) }
    else { transfer fail(vm, NOT_NUMBER) }
}

insn not(to: Register, a: Register) (--) = { r[to] = boolean(!truthy(r[a])) }

/// Strings are interned, so only numbers can differ from their bits: 0 equals -0, and NaN nothing.
fn same(a: Value, b: Value) -> bool { if (a as u64) < NIL as u64 { as_float(a) == as_float(b) } else { a == b } }

insn equal(to: Register, a: Register, b: Register) (--) = { r[to] = boolean(same(r[a], r[b])) }
