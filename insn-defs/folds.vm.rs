//! The overlays that constant folding puts before the instructions that it has worked out. Those stay
//! in place, and run again once an assumption is broken.

/// The word of a value that is not on the heap.
type Immediate: u64;

/// Variables change only by the assignments that the compiler saw: none by `eval` or a `Binding`.
assumption PrivateLocals;

/// Pushes the result of the instructions up to `past`, and skips them. Once that is withdrawn, it falls
/// through to a `pop`. A fold that is not `numeric` rests on more than operators on literal numbers.
insn putfolded(result: Immediate, numeric: bool, past: Label) (-- value) {
    numbers assumes IntegerArithmetic, IntegerComparison, IntegerBits, FloatArithmetic, FloatComparison if numeric {
        value = result as u64 as Value;
        goto past
    }
    general assumes IntegerArithmetic, IntegerComparison, IntegerBits, FloatArithmetic, FloatComparison,
        SpecialEquality, DefaultNotEqual, DefaultNot, DefaultNilTest, PrivateLocals
    {
        value = result as u64 as Value;
        goto past
    }
    else { value = NIL }
}

/// Goes where the test that follows is known to lead.
insn jumpfolded(target: Label) (--) {
    general assumes IntegerArithmetic, IntegerComparison, IntegerBits, FloatArithmetic, FloatComparison,
        SpecialEquality, DefaultNotEqual, DefaultNot, DefaultNilTest, PrivateLocals
    {
        goto target
    }
    else {}
}
