//! The instructions of calc: a stack machine with variables, 32-bit integers and floats.

machine Vm { value: Value }

/// A float is its own bits. An integer lies under a pattern of NaN that arithmetic never produces.
type Value: u64;
const INT_TAG: u64 = 0xfffc << 48;

repr Int: i32 {
    test(v) = v as u64 >= INT_TAG,
    unbox(v) = v as u64 as i32,
    box(n) = (n as u32 as u64 | INT_TAG) as Value,
}

repr Float: f64 {
    test(v) = (v as u64) < INT_TAG,
    unbox(v) = f64::from_bits(v as u64),
    box(x) = x.to_bits() as Value,
}

/// Any number as a float.
fn real(v: Value) -> f64 {
    if v as u64 >= INT_TAG { v as u64 as i32 as f64 } else { f64::from_bits(v as u64) }
}

slots variable(index: u16) = fp[index];

insn int(n: i32) (-- value) = { value = Int(n) }
insn float(x: f64) (-- value) = { value = Float(x) }
insn load(index: u16) (-- value) = { value = variable[index] }
insn store(index: u16) (value --) = { variable[index] = value }

/// An integer that would overflow becomes a float.
insn add (a, b -- sum) {
    int(a: Int, b: Int) { sum = Int(a.checked_add(b)?) }
    float(a: Float, b: Float) { sum = Float(a + b) }
    else { sum = Float(real(a) + real(b)) }
}

insn subtract (a, b -- difference) {
    int(a: Int, b: Int) { difference = Int(a.checked_sub(b)?) }
    float(a: Float, b: Float) { difference = Float(a - b) }
    else { difference = Float(real(a) - real(b)) }
}

insn multiply (a, b -- product) {
    int(a: Int, b: Int) { product = Int(a.checked_mul(b)?) }
    float(a: Float, b: Float) { product = Float(a * b) }
    else { product = Float(real(a) * real(b)) }
}

insn divide (a, b -- quotient) {
    float(a: Float, b: Float) { quotient = Float(a / b) }
    else { quotient = Float(real(a) / real(b)) }
}

/// Leaves one for true and zero for false.
insn less (a, b -- answer) {
    int(a: Int, b: Int) { answer = Int((a < b) as i32) }
    float(a: Float, b: Float) { answer = Int((a < b) as i32) }
    else { answer = Int((real(a) < real(b)) as i32) }
}

insn jump(target: Label) (-- !) = { goto target }

insn jump_if_zero(target: Label) (condition --) {
    int(condition: Int) { if condition == 0 { goto target } }
    else { if real(condition) == 0.0 { goto target } }
}

extern fn print_int(n: i32) [raises];
extern fn print_float(x: f64) [raises];

insn print (value --) {
    int(value: Int) { print_int(value) }
    else { print_float(real(value)) }
}

insn stop (-- !) = { halt }
