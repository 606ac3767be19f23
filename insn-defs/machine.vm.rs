//! The machine, its operand types, and the assumptions that fast paths rest on.

machine Vm { value: Value, frame: Frame }

struct Vm {
    /// Frames at or past this address must stop: the stack is full, or the VM wants attention.
    volatile limit: usize,
    runs: [Run],
    immediate_classes: [u32],
    class_traits: *u8,
    call_table: [CallEntry],
    final core: Value,
    handled_error: Value,
}

type Symbol: u32;
/// A variable of this frame, by its distance below the frame's header.
type Local: u32;
/// A variable of an enclosing frame, by its distance below that frame's header.
type Outer: u32;
/// An entry of the unit's literal table.
type LiteralId: u32;
/// A unit nested in this one.
type ChildId: u32;
/// An entry of the unit's `case` tables.
type CaseId: u32;
/// How a call passes its arguments.
type Call: u32;
type Throw: u8;

/// The arithmetic operators of `Integer` are the built-in ones.
assumption IntegerArithmetic;
/// The comparisons of `Integer` are the built-in ones.
assumption IntegerComparison;
/// The bit operators of `Integer` are the built-in ones.
assumption IntegerBits;
/// The arithmetic operators of `Float` are the built-in ones.
assumption FloatArithmetic;
/// The comparisons of `Float` are the built-in ones.
assumption FloatComparison;
/// `Array#[]`, `#[]=` and `#<<` are the built-in ones.
assumption ArrayAccess;
/// `Hash#[]` and `#[]=` are the built-in ones.
assumption HashAccess;
/// `String#==`, `#[]` and `#<<` are the built-in ones.
assumption StringOperators;
/// `==` on nil, booleans and symbols is identity.
assumption SpecialEquality;
/// `===` on the kinds of literal that a `case` table holds is the built-in one.
assumption CaseEquality;
/// `Integer#to_s` and `Symbol#to_s` are the built-in ones.
assumption Interpolation;
/// No class has its own `!=`.
assumption DefaultNotEqual;
/// No class has its own `!`.
assumption DefaultNot;
/// Every object answers `nil?` with the built-in method.
assumption DefaultNilTest;
