//! A compiled method, block, class body or file.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use supergen::{Bytecode, Label};

use crate::{Encoding, Insn, Passes, Symbol};

/// What a unit is the code of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// What may be done to it. The optimizer waits until the unit is first run.
    pub passes: Passes,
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

impl Unit {
    /// This unit and all within it, each after those that it holds. Nesting is deep, so nothing recurses.
    pub fn innermost_first(self: &Rc<Self>) -> impl Iterator<Item = &Rc<Self>> {
        let (mut pending, mut order) = (vec![self], Vec::new());
        while let Some(unit) = pending.pop() {
            order.push(unit);
            pending.extend(&unit.children);
        }
        order.into_iter().rev()
    }

    /// Combines each unit with what its children gave, from the innermost out.
    pub fn fold<T>(self: &Rc<Self>, mut combine: impl FnMut(&Rc<Self>, Box<[T]>) -> T) -> T {
        let mut results = Vec::new();
        for unit in self.innermost_first() {
            let children = results.drain(results.len() - unit.children.len()..).collect();
            results.push(combine(unit, children));
        }
        results.pop().expect("this unit comes last")
    }
}

/// A unit's parameters. Their variables come in this order: required, optional, rest, post,
/// keywords, keyword rest, block.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

    /// How many variables hold keywords, counting the one that collects the rest.
    pub fn keyword_variables(&self) -> usize {
        self.keywords.len() + usize::from(self.keyword_rest == KeywordRest::Collected)
    }

    /// The position of the block's variable, if there is one.
    pub fn block_position(&self) -> usize {
        self.positional() + self.keyword_variables()
    }

    /// Whether keywords are bound by name, rather than passed as a trailing hash.
    #[inline]
    pub fn takes_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.keyword_rest == KeywordRest::Collected
    }
}

/// What becomes of keywords that no parameter names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BigLiteral {
    pub negative: bool,
    /// Base 2^32, least significant first.
    pub digits: Box<[u32]>,
}

/// A value that the runtime builds, frozen, when an instruction first needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseTable {
    /// Of equal keys, the first wins.
    pub clauses: Box<[(Literal, Label)]>,
    pub otherwise: Label,
}
