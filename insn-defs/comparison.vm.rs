//! Ordering, equality and negation.

extern const LESS: Symbol = sym::LESS;
extern const LESS_EQUAL: Symbol = sym::LESS_EQUAL;
extern const GREATER: Symbol = sym::GREATER;
extern const GREATER_EQUAL: Symbol = sym::GREATER_EQUAL;
extern const EQUAL: Symbol = sym::EQUAL;
extern const NOT_EQUAL: Symbol = sym::NOT_EQUAL;
extern const NOT: Symbol = sym::NOT;
extern const IS_NIL: Symbol = sym::IS_NIL;

/// A fixnum as a float; guards that nothing is rounded, since Ruby compares the two kinds exactly.
fn exact_real(twice: i64) -> f64 {
    guard ((twice + (1 << 54)) as u64) < 1 << 55;
    real(twice)
}

insn opt_lt (a, b -- answer) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerComparison { answer = boolean(a < b) }
    float(a: Float, b: Float) assumes FloatComparison { answer = boolean(a < b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatComparison { answer = boolean(a < exact_real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerComparison { answer = boolean(exact_real(a) < b) }
    else { transfer call_operator(vm, LESS, 1) }
}

insn opt_le (a, b -- answer) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerComparison { answer = boolean(a <= b) }
    float(a: Float, b: Float) assumes FloatComparison { answer = boolean(a <= b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatComparison { answer = boolean(a <= exact_real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerComparison { answer = boolean(exact_real(a) <= b) }
    else { transfer call_operator(vm, LESS_EQUAL, 1) }
}

insn opt_gt (a, b -- answer) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerComparison { answer = boolean(a > b) }
    float(a: Float, b: Float) assumes FloatComparison { answer = boolean(a > b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatComparison { answer = boolean(a > exact_real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerComparison { answer = boolean(exact_real(a) > b) }
    else { transfer call_operator(vm, GREATER, 1) }
}

insn opt_ge (a, b -- answer) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerComparison { answer = boolean(a >= b) }
    float(a: Float, b: Float) assumes FloatComparison { answer = boolean(a >= b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatComparison { answer = boolean(a >= exact_real(b)) }
    fixnum_float(a: Fixnum, b: Float) assumes IntegerComparison { answer = boolean(exact_real(a) >= b) }
    else { transfer call_operator(vm, GREATER_EQUAL, 1) }
}

extern const EQUAL_IS_IDENTITY: u8 = ClassTraits::EQUAL_IS_IDENTITY;
extern const UNEQUAL_TO_SPECIALS: u8 = ClassTraits::UNEQUAL_TO_SPECIALS;

/// Guards that `a == b` comes down to whether they are one object, and says whether they are.
fn identical(a: Value, b: Value) -> bool {
    let needed = if is_special(b) { UNEQUAL_TO_SPECIALS } else { EQUAL_IS_IDENTITY };
    guard vm.class_traits[class_of(a)] & needed != 0;
    a == b
}

/// Calls `==` or `!=`, and notes in the class's traits what `==` turned out to be.
extern fn call_equality(vm, name: Symbol) [transfers];

insn opt_eq (a, b -- answer) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerComparison { answer = boolean(a == b) }
    float(a: Float, b: Float) assumes FloatComparison { answer = boolean(a == b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatComparison { answer = boolean(a == exact_real(b)) }
    special assumes SpecialEquality { guard is_special(a); answer = boolean(a == b) }
    string assumes StringOperators { answer = boolean(same_text(a, b)) }
    identity { answer = boolean(identical(a, b)) }
    object { enter_operator(a, EQUAL, 1) }
    else { transfer call_equality(vm, EQUAL) }
}

insn opt_neq (a, b -- answer) {
    fixnum(a: Fixnum, b: Fixnum) assumes IntegerComparison, DefaultNotEqual { answer = boolean(a != b) }
    float(a: Float, b: Float) assumes FloatComparison, DefaultNotEqual { answer = boolean(a != b) }
    float_fixnum(a: Float, b: Fixnum) assumes FloatComparison, DefaultNotEqual { answer = boolean(a != exact_real(b)) }
    special assumes SpecialEquality, DefaultNotEqual { guard is_special(a); answer = boolean(a != b) }
    string assumes StringOperators, DefaultNotEqual { answer = boolean(!same_text(a, b)) }
    identity assumes DefaultNotEqual { answer = boolean(!identical(a, b)) }
    else { transfer call_equality(vm, NOT_EQUAL) }
}

insn opt_not (value -- answer) {
    default assumes DefaultNot { answer = boolean(!truthy(value)) }
    else { transfer call_operator(vm, NOT, 0) }
}

insn opt_nil_p (value -- answer) {
    default assumes DefaultNilTest { answer = boolean(value == NIL) }
    else { transfer call_operator(vm, IS_NIL, 0) }
}
