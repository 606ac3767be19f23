//! Arithmetic and bit operators. Fixnums arrive doubled; see `repr Fixnum`.

extern const PLUS: Symbol = sym::PLUS;
extern const MINUS: Symbol = sym::MINUS;
extern const MULTIPLY: Symbol = sym::MULTIPLY;
extern const DIVIDE: Symbol = sym::DIVIDE;
extern const MODULO: Symbol = sym::MODULO;
extern const AND: Symbol = sym::AND;
extern const OR: Symbol = sym::OR;
extern const XOR: Symbol = sym::XOR;
extern const SHIFT_LEFT: Symbol = sym::SHIFT_LEFT;
extern const SHIFT_RIGHT: Symbol = sym::SHIFT_RIGHT;

insn opt_plus (a, b -- sum) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerArithmetic { sum = Fixnum(a.checked_add(b)?) }
    float(a: Float, b: Float) assumes FloatArithmetic { sum = Float(a + b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatArithmetic { sum = Float(a + real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerArithmetic { sum = Float(real(a) + b) }
    object { enter_operator(a, PLUS, 1) }
    else { transfer call_operator(vm, PLUS, 1) }
}

insn opt_minus (a, b -- difference) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerArithmetic { difference = Fixnum(a.checked_sub(b)?) }
    float(a: Float, b: Float) assumes FloatArithmetic { difference = Float(a - b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatArithmetic { difference = Float(a - real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerArithmetic { difference = Float(real(a) - b) }
    object { enter_operator(a, MINUS, 1) }
    else { transfer call_operator(vm, MINUS, 1) }
}

insn opt_mult (a, b -- product) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerArithmetic { product = Fixnum(whole(a).checked_mul(b)?) }
    float(a: Float, b: Float) assumes FloatArithmetic { product = Float(a * b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatArithmetic { product = Float(a * real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerArithmetic { product = Float(real(a) * b) }
    object { enter_operator(a, MULTIPLY, 1) }
    else { transfer call_operator(vm, MULTIPLY, 1) }
}

/// Division that rounds toward minus infinity; guards that the divisor is positive.
fn floor_divide(a: i64, b: i64) -> i64 {
    guard b > 0;
    let sign = a >> 63;
    ((a ^ sign) as u64 / b as u64) as i64 ^ sign
}

insn opt_div (a, b -- quotient) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerArithmetic { quotient = Fixnum(twice(floor_divide(a, b))) }
    float(a: Float, b: Float) assumes FloatArithmetic { quotient = Float(a / b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatArithmetic { quotient = Float(a / real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerArithmetic { quotient = Float(real(a) / b) }
    object { enter_operator(a, DIVIDE, 1) }
    else { transfer call_operator(vm, DIVIDE, 1) }
}

extern fn float_modulo(a: f64, b: f64) -> f64;

insn opt_mod (a, b -- remainder) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerArithmetic { remainder = Fixnum(a - floor_divide(a, b) * b) }
    float(a: Float, b: Float) assumes FloatArithmetic {
        guard b != 0.0;
        remainder = Float(float_modulo(a, b))
    }
    else { transfer call_operator(vm, MODULO, 1) }
}

insn opt_and (a, b -- bits) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerBits { bits = Fixnum(a & b) }
    else { transfer call_operator(vm, AND, 1) }
}

insn opt_or (a, b -- bits) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerBits { bits = Fixnum(a | b) }
    else { transfer call_operator(vm, OR, 1) }
}

insn opt_xor (a, b -- bits) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerBits { bits = Fixnum(a ^ b) }
    else { transfer call_operator(vm, XOR, 1) }
}

/// Guards that a shift is by 0 to 63 places.
fn shift_count(twice: i64) -> i64 {
    guard (twice as u64) < 128;
    whole(twice)
}

extern fn append_string(vm, string: Value, suffix: Value) [raises];

insn opt_ltlt (a, b -- result) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerBits {
        let count = shift_count(b);
        let shifted = a << count;
        guard shifted >> count == a;
        result = Fixnum(shifted)
    }
    array assumes ArrayAccess { append(plain_array(a), b); result = a }
    string assumes StringOperators {
        guard is_a(a, STRING_CLASS) && is_a(b, STRING_CLASS);
        append_string(vm, a, b);
        result = a
    }
    object { enter_operator(a, SHIFT_LEFT, 1) }
    else { transfer call_operator(vm, SHIFT_LEFT, 1) }
}

insn opt_gtgt (a, b -- result) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerBits { result = Fixnum(a >> shift_count(b) & !1) }
    else { transfer call_operator(vm, SHIFT_RIGHT, 1) }
}
