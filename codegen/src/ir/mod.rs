//! The typed, checked form of an instruction set, from which every output is generated.

mod expression;
mod instruction;
mod operators;
mod rule;
mod types;

use std::ops::Index;

pub use expression::{Body, Context, Expr, ExprKind, Place, Side, Traits};
pub(crate) use instruction::lay_out;
pub use instruction::{Arm, Cache, Exits, Group, Instruction, Operand, Role, StackItems};
pub use operators::{Binary, Unary};
pub use rule::{Requirement, Rule};
pub use types::{Int, Scalar, Type};

use crate::source::{Sources, Span};

macro_rules! definitions {
    ($($(#[$docs:meta])* $table:ident: $id:ident => $item:ty,)*) => {
        /// Everything that a folder of definitions declares. Index it with any of this module's ids.
        #[derive(Clone, Debug, Default)]
        pub struct Definitions {
            /// The text that it came from.
            pub sources: Sources,
            /// The Rust types that generated code works with.
            pub machine: Machine,
            $($(#[$docs])* pub $table: Vec<$item>,)*
        }

        $(
            #[doc = concat!("An index into [`Definitions::", stringify!($table), "`].")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id(pub usize);

            impl Index<$id> for Definitions {
                type Output = $item;

                fn index(&self, id: $id) -> &$item {
                    &self.$table[id.0]
                }
            }
        )*
    };
}

definitions! {
    /// The names of the Rust types declared with `type`.
    opaques: OpaqueId => String,
    /// Each `struct`.
    structs: StructId => Struct,
    /// Each `extern const`.
    constants: ConstantId => Constant,
    /// Each `fn`, and the expressions of each `const`, `repr`, `slots` and `peephole`.
    functions: FunctionId => Function,
    /// Each `extern fn`.
    externs: ExternId => Extern,
    /// Each `repr`.
    reprs: ReprId => Repr,
    /// Each `slots`.
    slots: SlotsId => Slots,
    /// Each `assumption`.
    assumptions: AssumptionId => Assumption,
    /// Each `insn`. Its index is its opcode.
    instructions: Opcode => Instruction,
    /// Each `peephole`, once for every combination of its alternatives.
    rules: RuleId => Rule,
}

/// The `machine` item.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The struct that holds the engine.
    pub vm: StructId,
    /// The type of what the stack holds.
    pub value: Type,
    /// What `fp` points to.
    pub frame: Type,
}

impl Default for Machine {
    fn default() -> Self {
        Self { vm: StructId(0), value: Type::Unknown, frame: Type::Unknown }
    }
}

/// Some fields of a Rust struct.
#[derive(Clone, Debug)]
pub struct Struct {
    /// Its name in Rust.
    pub name: String,
    /// The fields that definitions may use.
    pub fields: Vec<Field>,
}

/// A field of a [`Struct`].
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name in Rust.
    pub name: String,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// Whether it is an inline array.
    pub array: bool,
    /// When it may change.
    pub stability: Stability,
}

/// When a field may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stability {
    /// Never, once its struct is visible.
    Final,
    /// When definitions store to memory, or call an extern with effects.
    Mutable,
    /// At any time.
    Volatile,
}

/// A constant that Rust defines.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its name in the definitions.
    pub name: String,
    /// Its type there.
    pub ty: Type,
    /// The Rust expression.
    pub rust: String,
}

/// A function written in the DSL.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// The types of its parameters.
    pub parameters: Vec<Type>,
    /// What it computes; the expression's type is the result's.
    pub body: Body,
    /// What calling it may involve.
    pub traits: Traits,
}

/// A function written in Rust.
#[derive(Clone, Debug)]
pub struct Extern {
    /// Its name in Rust.
    pub name: String,
    /// Whether its first parameter is the VM.
    pub takes_vm: bool,
    /// Whether it is a method of the generated trait `Pool`, which only peephole rules can call.
    pub takes_pool: bool,
    /// The types of the other parameters.
    pub parameters: Vec<Type>,
    /// The type of its result.
    pub result: Type,
    /// What it may do.
    pub effects: Effects,
}

/// What an [`Extern`] may do, and how it is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// It allocates.
    pub allocates: bool,
    /// It changes memory.
    pub writes: bool,
    /// It returns a `Result`, whose error goes to the VM's `unwind`.
    pub raises: bool,
    /// It runs guest code and comes back.
    pub reenters: bool,
    /// It decides where the interpreter continues.
    pub transfers: bool,
    /// It is seldom called, so the callee keeps the caller's registers.
    pub cold: bool,
    /// It may be inlined into handlers.
    pub inline: bool,
}

impl Effects {
    /// Whether a call can be dropped or repeated.
    pub fn is_pure(self) -> bool {
        !(self.allocates || self.writes || self.saves_registers())
    }

    /// Whether the engine must hold `pc`, `sp` and `fp` during a call.
    pub fn saves_registers(self) -> bool {
        self.raises || self.reenters || self.transfers
    }
}

/// A way of encoding a payload in a value.
#[derive(Clone, Debug)]
pub struct Repr {
    /// Its name.
    pub name: String,
    /// The type of the payload.
    pub payload: Type,
    /// Whether a value is encoded so.
    pub test: FunctionId,
    /// The payload of such a value.
    pub unbox: FunctionId,
    /// The value for a payload.
    pub make: FunctionId,
}

/// A family of variables that nothing else aliases.
#[derive(Clone, Debug)]
pub struct Slots {
    /// Its name.
    pub name: String,
    /// Gives the address of a slot from its index.
    pub address: FunctionId,
}

/// A fact that arms may rely on until the guest breaks it.
#[derive(Clone, Debug)]
pub struct Assumption {
    /// Its name.
    pub name: String,
    /// Its doc comment.
    pub docs: String,
}

impl Definitions {
    /// The instruction called `name`.
    pub fn opcode(&self, name: &str) -> Option<Opcode> {
        self.instructions.iter().position(|instruction| instruction.name == name).map(Opcode)
    }

    /// Every opcode, in order.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        (0..self.instructions.len()).map(Opcode)
    }

    /// A type as definitions spell it.
    pub fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Unit => "()".into(),
            Type::Never => "!".into(),
            Type::Bool => "bool".into(),
            Type::Int(int) => int.name.into(),
            Type::Float => "f64".into(),
            Type::Opaque(id, _) => self[*id].clone(),
            Type::Pointer(target) => format!("*{}", self.type_name(target)),
            Type::Struct(id) => self[*id].name.clone(),
            Type::Pc => "Pc".into(),
            Type::Site => "Site".into(),
            Type::Label => "Label".into(),
            Type::Unknown => "_".into(),
        }
    }
}

/// The variant of the generated `Insn` enum for the instruction called `name`.
pub fn variant_name(name: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split('_').map(capitalise).collect()
}
