//! The core methods that `send` has arms for, and the arithmetic that those arms share with them.

use super::CallKind;
use crate::{ClassId, Method, Module, Str, UnitKind, Value, Vm};

type MathFunction = fn(f64) -> f64;

/// The functions of `Math` that are defined for every float, so that they cannot raise.
const TOTAL_FUNCTIONS: [(&[u8], MathFunction); 5] =
    [(b"sin", f64::sin), (b"cos", f64::cos), (b"tan", f64::tan), (b"atan", f64::atan), (b"exp", f64::exp)];

pub fn math_function(index: u8, x: f64) -> f64 {
    TOTAL_FUNCTIONS[usize::from(index)].1(x)
}

pub fn float_power(x: f64, y: f64) -> f64 {
    x.powf(y)
}

/// `Float#%`: the remainder has the sign of the divisor, unless their product underflows, as in CRuby.
pub fn float_modulo(a: f64, b: f64) -> f64 {
    let remainder = if b.is_infinite() && a.is_finite() { a } else { a % b };
    if remainder * b < 0.0 { remainder + b } else { remainder }
}

/// The methods that the core library walks a hash with.
const ENTRY_PARTS: [&str; 3] = ["__after", "__key_at", "__value_at"];

/// The position of the entry after `position`, or the key or the value at it, by [`ENTRY_PARTS`].
#[inline]
pub fn hash_entry(_: &mut Vm, hash: Value, part: u8, position: i64) -> Value {
    let from = position.saturating_add((part == 0).into()) as usize;
    let entry = hash.cast::<crate::Hash>().and_then(|hash| hash.entry_from(from));
    entry.map_or(Value::NIL, |(position, key, value)| [Value::count(position), key, value][usize::from(part)])
}

pub fn is_kind_of(vm: &mut Vm, value: Value, module: Value) -> bool {
    module.cast().is_some_and(|module| vm.is_kind_of(value, module))
}

/// The arm that can stand for this call of a core method, and its parameter.
pub(super) fn intrinsic(
    vm: &Vm,
    method: Method,
    receiver: Value,
    arguments: &[Value],
) -> Option<(CallKind, u8)> {
    use CallKind::*;
    let owner = method.owner().attached().and_then(Value::cast::<Module>).unwrap_or(method.owner()).id();
    let name = method.original_name().bytes();
    let is_ascii = || receiver.cast::<Str>().is_some_and(|string| string.is_ascii(vm));
    let kind = match (vm.class_id_of(receiver), name, arguments) {
        (_, _, [x]) if owner == ClassId::MATH && receiver.is_heap() && x.as_float().is_some() => {
            let total = TOTAL_FUNCTIONS.iter().position(|(held, _)| *held == name);
            return if name == b"sqrt" { Some((Sqrt, 0)) } else { total.map(|index| (Math, index as u8)) };
        }
        (ClassId::INTEGER | ClassId::FLOAT, b"-@", []) => Negate,
        (ClassId::INTEGER | ClassId::FLOAT, b"abs", []) => Abs,
        (ClassId::INTEGER, b"to_f", []) => ToFloat,
        (ClassId::INTEGER, b"zero?", []) => IsZero,
        (ClassId::INTEGER, b"even?", []) => LowBits,
        (ClassId::INTEGER, b"odd?", []) => return Some((LowBits, 1)),
        (ClassId::FLOAT, b"to_i", []) => Truncate,
        (ClassId::FLOAT, b"floor", []) => Floor,
        (ClassId::ARRAY, b"length" | b"size", []) => Length,
        (ClassId::ARRAY, b"empty?", []) => IsEmpty,
        (ClassId::ARRAY, b"first", []) => First,
        (ClassId::ARRAY, b"last", []) => Last,
        (ClassId::ARRAY, b"pop", []) => Pop,
        (ClassId::ARRAY, b"push" | b"append", [_]) => Push,
        (ClassId::STRING, b"getbyte", [_]) => GetByte,
        (ClassId::STRING, b"length" | b"size", []) if is_ascii() => CharacterCount,
        (ClassId::STRING, b"ord", []) if is_ascii() => Ordinal,
        (ClassId::RANGE, b"begin" | b"__begin", []) => RangeFirst,
        (ClassId::RANGE, b"__fixnum_stop", []) => RangeStop,
        (_, _, [_]) if owner == ClassId::HASH => {
            let part = ENTRY_PARTS.iter().position(|part| part.as_bytes() == name)?;
            return Some((HashEntry, part as u8));
        }
        (ClassId::INTEGER | ClassId::FLOAT, b"**", [exponent]) if exponent.as_fixnum() == Some(2) => Power,
        (ClassId::FLOAT, b"**", [exponent]) if exponent.as_float().is_some() => Power,
        (_, b"equal?" | b"==", [_]) if owner == ClassId::BASIC_OBJECT => Identical,
        (ClassId::SYMBOL | ClassId::NIL, b"===", [_]) => Identical,
        (_, b"===", [_]) if method.owner().id() == ClassId::MODULE => InstanceTest,
        (_, b"is_a?" | b"kind_of?", [_]) if owner == ClassId::KERNEL => IsA,
        (_, b"block_given?", [])
            if owner == ClassId::KERNEL && vm.running_iseq().unit().kind == UnitKind::Method =>
        {
            BlockGiven
        }
        _ => return None,
    };
    Some((kind, 0))
}
