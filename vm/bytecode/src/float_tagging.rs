//! Which floats fit in a value's word.

/// Whether this build keeps every float on the heap.
pub const HEAP_FLOATS: bool = cfg!(feature = "heap-floats");

/// Added to a float's bits, it turns the common exponents into the float tag.
pub const FLOAT_BIAS: u64 = 641 << 52;

/// The word for `x`, if it is zero, infinite or of a magnitude from 2^-128 to 2^128, among others.
/// A NaN has none, since each has an identity of its own.
#[inline]
pub fn tag_float(x: f64) -> Option<u64> {
    let tagged = x.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(4);
    (!HEAP_FLOATS && tagged & 3 == 2 && !x.is_nan()).then_some(tagged)
}

/// The inverse of [`tag_float`].
#[inline]
pub fn untag_float(word: u64) -> f64 {
    f64::from_bits(word.rotate_right(4).wrapping_sub(FLOAT_BIAS))
}
