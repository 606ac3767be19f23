//! The types of the DSL, and the machine types that carry them.

use super::{OpaqueId, StructId};

/// An integer type. Targets have 64-bit pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    /// Its name in Rust.
    pub name: &'static str,
    /// Its width.
    pub bits: u8,
    /// Whether it holds negative numbers.
    pub signed: bool,
}

impl std::hash::Hash for Int {
    /// Leaves out the name, which is slow to hash and says little more.
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u8(self.bits + u8::from(self.signed));
    }
}

impl Int {
    /// `u16`
    pub const U16: Int = Int::new("u16", 16, false);
    /// `u32`
    pub const U32: Int = Int::new("u32", 32, false);
    /// `u64`
    pub const U64: Int = Int::new("u64", 64, false);
    /// `usize`
    pub const USIZE: Int = Int::new("usize", 64, false);
    /// `i32`
    pub const I32: Int = Int::new("i32", 32, true);
    /// `i64`
    pub const I64: Int = Int::new("i64", 64, true);
    /// `isize`
    pub const ISIZE: Int = Int::new("isize", 64, true);
    /// Every integer type.
    pub const ALL: [Int; 10] = [
        Int::new("u8", 8, false),
        Int::U16,
        Int::U32,
        Int::U64,
        Int::USIZE,
        Int::new("i8", 8, true),
        Int::new("i16", 16, true),
        Int::I32,
        Int::I64,
        Int::ISIZE,
    ];

    const fn new(name: &'static str, bits: u8, signed: bool) -> Self {
        Self { name, bits, signed }
    }

    /// Keeps the low bits, and extends them to 64 by sign or with zeros. Constants are held so.
    pub fn wrap(self, bits: u64) -> u64 {
        let unused = 64 - self.bits;
        if self.signed { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused }
    }

    /// The number that wrapped `bits` stand for.
    pub fn value(self, bits: u64) -> i128 {
        if self.signed { (bits as i64).into() } else { bits.into() }
    }

    /// Whether `value` is in range.
    pub fn holds(self, value: i128) -> bool {
        self.value(self.wrap(value as u64)) == value
    }
}

/// The type of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of a statement.
    Unit,
    /// Of an expression that control does not come out of.
    Never,
    /// `bool`
    Bool,
    /// An integer.
    Int(Int),
    /// `f64`
    Float,
    /// A Rust type declared with `type`, and the integer that carries it.
    Opaque(OpaqueId, Int),
    /// `*T`
    Pointer(Box<Type>),
    /// A struct. No expression has this type: it is only pointed to, or laid inline in another.
    Struct(StructId),
    /// The address of a site.
    Pc,
    /// The handle by which a refill names its site.
    Site,
    /// A branch target, which only an operand can be.
    Label,
    /// Of an expression with a mistake. Checked definitions never hold it.
    Unknown,
}

impl Type {
    /// A pointer to this type.
    pub fn pointer(self) -> Type {
        Type::Pointer(Box::new(self))
    }

    /// The machine type that carries a value of this type, if it has values.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Type::Bool => Some(Scalar::Bool),
            Type::Int(int) | Type::Opaque(_, int) => Some(Scalar::Int(*int)),
            Type::Label => Some(Scalar::Int(Int::I32)),
            Type::Float => Some(Scalar::Float),
            Type::Pointer(_) | Type::Pc | Type::Site => Some(Scalar::Pointer),
            Type::Unit | Type::Never | Type::Struct(_) | Type::Unknown => None,
        }
    }
}

/// What a machine register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// Zero or one.
    Bool,
    /// An integer.
    Int(Int),
    /// A double.
    Float,
    /// An address.
    Pointer,
}

impl Scalar {
    /// Its size in memory, which is also its alignment.
    pub fn size(self) -> usize {
        match self {
            Scalar::Bool => 1,
            Scalar::Int(int) => usize::from(int.bits / 8),
            Scalar::Float | Scalar::Pointer => 8,
        }
    }
}
