//! A compiled method, block, class body or file.

use std::rc::Rc;

use supergen::{Bytecode, Label};

use crate::{Encoding, Insn, Symbol};

/// What a unit is the code of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    /// A file's top level.
    Top,
    /// A method.
    Method,
    /// A block, a lambda literal or the body of a `for`.
    Block,
    /// The body of a class, module or singleton class.
    Class,
    /// Evaluated text. Like a block, it sees the variables of an enclosing frame.
    Eval,
}

/// The code of one scope, with the tables that its instructions index.
#[derive(Clone, Debug)]
pub struct Unit {
    pub kind: UnitKind,
    /// What a backtrace calls it, without the class: `area`, `block in area`, `<class:Shape>`, `<main>`.
    pub label: Symbol,
    pub file: Rc<str>,
    pub line: i32,
    /// Core library code: it ignores redefined operators, and backtraces show its caller's line.
    pub sealed: bool,
    /// Every variable, parameters first in the order of [`Parameters`]. Those that the program
    /// cannot name have names that are not identifiers, such as `*` or `%destructured`.
    pub locals: Box<[Symbol]>,
    pub parameters: Parameters,
    pub bytecode: Bytecode<Insn>,
    pub literals: Box<[Literal]>,
    pub keyword_lists: Box<[Box<[Symbol]>]>,
    pub case_tables: Box<[CaseTable]>,
    pub children: Box<[Rc<Unit>]>,
}

/// A unit's parameters. Their variables come in this order: required, optional, rest, post,
/// keywords, keyword rest, block.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub required: u16,
    /// Where to start when 0, 1, ... all of the optional arguments are given. Empty if there are
    /// none; the code then starts at its first instruction.
    pub optional_entries: Box<[Label]>,
    pub rest: bool,
    pub post: u16,
    /// Whether each keyword is required. An optional one that is left out holds the absent marker.
    pub keywords: Box<[bool]>,
    pub keyword_rest: KeywordRest,
    /// A block gets its own block bound as a `Proc`. A method fetches it with `getblockparam`.
    pub block: bool,
    /// Whether a method's code reads its block from the frame, and so leaves that variable nil. Whoever
    /// captures the frame fills it in, for a binding to see.
    pub block_is_lazy: bool,
    /// Whether a block that is not a lambda spreads a lone array over its parameters.
    pub spreads_array: bool,
    /// Where a block of several required parameters, and no others, may start with a lone argument in
    /// its first variable. The code there does the spreading.
    pub spread_entry: Option<Label>,
}

impl Parameters {
    /// How many optional positional parameters there are.
    #[inline]
    pub fn optional(&self) -> usize {
        self.optional_entries.len().saturating_sub(1)
    }

    /// How many variables the positional parameters take.
    #[inline]
    pub fn positional(&self) -> usize {
        usize::from(self.required) + self.optional() + usize::from(self.rest) + usize::from(self.post)
    }

    /// The position of the block's variable, if there is one.
    pub fn block_position(&self) -> usize {
        self.positional() + self.keywords.len() + usize::from(self.keyword_rest == KeywordRest::Collected)
    }

    /// Whether keywords are bound by name, rather than passed as a trailing hash.
    #[inline]
    pub fn takes_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.keyword_rest == KeywordRest::Collected
    }
}

/// What becomes of keywords that no parameter names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeywordRest {
    #[default]
    Absent,
    /// `**rest`
    Collected,
    /// `**nil`
    Forbidden,
}

/// The `kind` of a handler that receives only exceptions.
pub const RESCUE: u8 = 0;
/// The `kind` of a handler that also receives `break`, `return` and `throw`, as opaque values.
pub const ENSURE: u8 = 1;

/// An integer of any size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BigLiteral {
    pub negative: bool,
    /// Base 2^32, least significant first.
    pub digits: Box<[u32]>,
}

/// A value that the runtime builds, frozen, when an instruction first needs it.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Boolean(bool),
    Integer(i64),
    BigInteger(BigLiteral),
    Float(f64),
    Rational(Box<(BigLiteral, BigLiteral)>),
    Imaginary(Box<Literal>),
    Symbol(Symbol),
    String(Box<[u8]>, Encoding),
    /// A source, its encoding, and the bits of `Regexp#options`.
    Regexp(Box<[u8]>, Encoding, u8),
    /// Two ends, and whether the last is excluded.
    Range(Box<(Literal, Literal)>, bool),
    /// Copies are shallow, so these hold nothing that Ruby code could change.
    Array(Box<[Literal]>),
    Hash(Box<[(Literal, Literal)]>),
    /// The names that `opt_getconstant_path` reads. A leading `::` is the empty symbol.
    ConstantPath(Box<[Symbol]>),
}

/// The targets of a `case` whose every `when` is an integer, symbol, string, nil or boolean literal.
#[derive(Clone, Debug)]
pub struct CaseTable {
    /// Of equal keys, the first wins.
    pub clauses: Box<[(Literal, Label)]>,
    pub otherwise: Label,
}
