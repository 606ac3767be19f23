//! The primitive operations, and their meaning on constants.
//!
//! A constant is 64 bits: an integer as [`Int::wrap`] leaves it, a float's bits, or zero or one.

use super::{Int, Scalar};

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `-x`, wrapping.
    Negate,
    /// `!x`
    Not,
    /// `x.abs()`, wrapping.
    Abs,
    /// `x.sqrt()`
    Sqrt,
    /// `x.floor()`
    Floor,
    /// `x.ceil()`
    Ceil,
    /// `x.to_bits()`
    ToBits,
    /// `f64::from_bits(x)`
    FromBits,
    /// `x as T`
    Cast(Scalar),
}

/// An operation on two values of one type; the count of a shift or rotation is a `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`, wrapping.
    Add,
    /// `a - b`, wrapping.
    Subtract,
    /// `a * b`, wrapping.
    Multiply,
    /// `a / b`, wrapping. An integer divisor must not be zero.
    Divide,
    /// `a % b`. An integer divisor must not be zero.
    Remainder,
    /// `a & b`
    And,
    /// `a | b`
    Or,
    /// `a ^ b`
    Xor,
    /// `a << b`, with the count masked.
    ShiftLeft,
    /// `a >> b`, with the count masked.
    ShiftRight,
    /// `a.rotate_left(b)`
    RotateLeft,
    /// `a.rotate_right(b)`
    RotateRight,
    /// `a.min(b)`
    Min,
    /// `a.max(b)`
    Max,
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a < b`
    Less,
    /// `a <= b`
    LessEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterEqual,
}

impl Unary {
    /// The result's type, given the operand's.
    pub fn result(self, operand: Scalar) -> Scalar {
        match self {
            Unary::ToBits => Scalar::Int(Int::U64),
            Unary::FromBits => Scalar::Float,
            Unary::Cast(target) => target,
            _ => operand,
        }
    }

    /// The result for a constant of type `ty`.
    pub fn fold(self, ty: Scalar, bits: u64) -> u64 {
        let float = f64::from_bits(bits);
        match (self, ty) {
            (Unary::Negate, Scalar::Int(int)) => int.wrap(bits.wrapping_neg()),
            (Unary::Negate, _) => (-float).to_bits(),
            (Unary::Not, Scalar::Int(int)) => int.wrap(!bits),
            (Unary::Not, _) => bits ^ 1,
            (Unary::Abs, Scalar::Int(int)) => int.wrap(int.value(bits).unsigned_abs() as u64),
            (Unary::Abs, _) => float.abs().to_bits(),
            (Unary::Sqrt, _) => float.sqrt().to_bits(),
            (Unary::Floor, _) => float.floor().to_bits(),
            (Unary::Ceil, _) => float.ceil().to_bits(),
            (Unary::Cast(Scalar::Int(int)), Scalar::Float) => {
                let highest = (1i128 << (int.bits - u8::from(int.signed))) - 1;
                (float as i128).clamp(if int.signed { !highest } else { 0 }, highest) as u64
            }
            (Unary::Cast(Scalar::Int(int)), _) => int.wrap(bits),
            (Unary::Cast(Scalar::Float), Scalar::Int(int)) => (int.value(bits) as f64).to_bits(),
            (Unary::Cast(_) | Unary::ToBits | Unary::FromBits, _) => bits,
        }
    }
}

impl Binary {
    /// Whether the result is a `bool` whatever the operands are.
    pub fn compares(self) -> bool {
        use Binary::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// Whether the right operand is a count of bits.
    pub fn shifts(self) -> bool {
        use Binary::*;
        matches!(self, ShiftLeft | ShiftRight | RotateLeft | RotateRight)
    }

    /// The result for constants of type `ty`; `None` when an integer is divided by zero.
    pub fn fold(self, ty: Scalar, a: u64, b: u64) -> Option<u64> {
        let int = match ty {
            Scalar::Float => return self.fold_floats(f64::from_bits(a), f64::from_bits(b)),
            Scalar::Int(int) => int,
            Scalar::Bool | Scalar::Pointer => Int::U64,
        };
        let (x, y) = (int.value(a), int.value(b));
        let width = u32::from(int.bits);
        let count = b as u32 % width;
        let rotate_left = |count: u32| {
            let unsigned = i128::from(Int { signed: false, ..int }.wrap(a));
            unsigned << count | unsigned >> (width - count)
        };
        let result = match self {
            Binary::Add => x + y,
            Binary::Subtract => x - y,
            Binary::Multiply => x.wrapping_mul(y),
            Binary::Divide => x.checked_div(y)?,
            Binary::Remainder => x.checked_rem(y)?,
            Binary::And => x & y,
            Binary::Or => x | y,
            Binary::Xor => x ^ y,
            Binary::ShiftLeft => x << count,
            Binary::ShiftRight => x >> count,
            Binary::RotateLeft => rotate_left(count),
            Binary::RotateRight => rotate_left(width - count),
            Binary::Min => x.min(y),
            Binary::Max => x.max(y),
            _ => return self.compare(x, y),
        };
        Some(int.wrap(result as u64))
    }

    /// Whether adding, subtracting or multiplying these constants leaves the range of `int`.
    pub fn overflows(self, int: Int, a: u64, b: u64) -> bool {
        let (x, y) = (int.value(a), int.value(b));
        !int.holds(match self {
            Binary::Add => x + y,
            Binary::Subtract => x - y,
            _ => x.saturating_mul(y),
        })
    }

    fn fold_floats(self, x: f64, y: f64) -> Option<u64> {
        let result = match self {
            Binary::Add => x + y,
            Binary::Subtract => x - y,
            Binary::Multiply => x * y,
            Binary::Divide => x / y,
            Binary::Remainder => x % y,
            Binary::Min => x.min(y),
            Binary::Max => x.max(y),
            _ => return self.compare(x, y),
        };
        Some(result.to_bits())
    }

    fn compare<T: PartialOrd>(self, x: T, y: T) -> Option<u64> {
        Some(u64::from(match self {
            Binary::Equal => x == y,
            Binary::NotEqual => x != y,
            Binary::Less => x < y,
            Binary::LessEqual => x <= y,
            Binary::Greater => x > y,
            Binary::GreaterEqual => x >= y,
            _ => return None,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const I8: Int = Int::ALL[5];

    #[test]
    fn folding_agrees_with_rust_on_every_pair_of_bytes() {
        type Reference = fn(i8, i8) -> Option<i8>;
        let references: [(Binary, Reference); 7] = [
            (Binary::Add, |a, b| Some(a.wrapping_add(b))),
            (Binary::Multiply, |a, b| Some(a.wrapping_mul(b))),
            (Binary::Divide, |a, b| (b != 0).then(|| a.wrapping_div(b))),
            (Binary::Remainder, |a, b| (b != 0).then(|| a.wrapping_rem(b))),
            (Binary::ShiftRight, |a, b| Some(a.wrapping_shr(b as u32))),
            (Binary::RotateLeft, |a, b| Some(a.rotate_left(b as u32))),
            (Binary::RotateRight, |a, b| Some(a.rotate_right(b as u32))),
        ];
        for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            for (operator, reference) in references {
                let folded = operator.fold(Scalar::Int(I8), a as u64, b as u64);
                assert_eq!(folded, reference(a, b).map(|result| result as u64), "{operator:?} {a} {b}");
            }
            assert_eq!(Binary::Multiply.overflows(I8, a as u64, b as u64), a.checked_mul(b).is_none());
        }
    }

    #[test]
    fn a_float_cast_to_an_integer_saturates() {
        for x in [f64::NAN, f64::INFINITY, -1e30, -1.5, 300.0] {
            let cast = |int| Unary::Cast(Scalar::Int(int)).fold(Scalar::Float, x.to_bits());
            assert_eq!((cast(I8), cast(Int::U64)), (x as i8 as u64, x as u64));
        }
    }
}
