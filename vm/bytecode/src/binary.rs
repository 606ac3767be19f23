//! Units as bytes, for the cache and for `to_binary`. Symbols belong to a process, so they travel by name.
//!
//! The checksum catches damage, and decoding checks the stack and each index. That does not make a forged
//! binary safe to run: one is trusted as source text is.

use std::borrow::Cow;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use supergen::{Bytecode, DecodeError, OperandForm};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::{Call, CaseTable, HEAP_FLOATS, Insn, Literal, Parameters, Passes, Symbol, Throw, Unit, UnitKind};

/// Its last byte changes whenever the shape of an [`Image`] does.
const MAGIC: &[u8; 8] = b"superrb\x01";

/// Why bytes are not a unit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BinaryError {
    #[error("the bytes are not bytecode from this version of superrb")]
    Foreign,
    #[error("the bytecode is damaged")]
    Damaged,
    #[error(transparent)]
    Invalid(#[from] DecodeError),
}

#[derive(Serialize, Deserialize)]
struct Image<'a, T> {
    heap_floats: bool,
    file: Cow<'a, str>,
    /// What the instructions' symbol operands index.
    symbols: Vec<Symbol>,
    /// Each unit comes after those nested in it, so neither direction recurses.
    #[serde(borrow)]
    units: Vec<UnitImage<'a>>,
    attachment: T,
}

#[derive(Serialize, Deserialize)]
struct UnitImage<'a> {
    kind: UnitKind,
    label: Symbol,
    line: i32,
    passes: Passes,
    locals: Cow<'a, [Symbol]>,
    parameters: Cow<'a, Parameters>,
    #[serde(borrow)]
    bytecode: Cow<'a, [u8]>,
    literals: Cow<'a, [Literal]>,
    keyword_lists: Cow<'a, [Box<[Symbol]>]>,
    case_tables: Cow<'a, [CaseTable]>,
    children: usize,
}

impl<'a> UnitImage<'a> {
    fn of(unit: &'a Unit, export: impl FnMut(&OperandForm, u64) -> u64) -> Self {
        Self {
            kind: unit.kind,
            label: unit.label,
            line: unit.line,
            passes: unit.passes,
            locals: Cow::Borrowed(&unit.locals),
            parameters: Cow::Borrowed(&unit.parameters),
            bytecode: unit.bytecode.to_bytes(export).into(),
            literals: Cow::Borrowed(&unit.literals),
            keyword_lists: Cow::Borrowed(&unit.keyword_lists),
            case_tables: Cow::Borrowed(&unit.case_tables),
            children: unit.children.len(),
        }
    }

    /// An operand as this process holds it, if it is in range.
    fn import(&self, symbols: &[Symbol], form: &OperandForm, bits: u64) -> Option<u64> {
        let index = bits as usize;
        let is_valid = match form.ty {
            "Symbol" => return Some(symbols.get(index)?.index().into()),
            "Local" => (1..=self.locals.len()).contains(&index),
            "LiteralId" => index < self.literals.len(),
            "ChildId" => index < self.children,
            "CaseId" => index < self.case_tables.len(),
            "Call" => Call(bits as u32).keywords().is_none_or(|list| list < self.keyword_lists.len()),
            "Throw" => bits <= Throw::Return as u64,
            "bool" => bits <= 1,
            // Only optimized code has one, and units are stored as they were compiled.
            "Immediate" => false,
            _ => true,
        };
        is_valid.then_some(bits)
    }

    /// Whether the tables lead only where the verifier knows that control can arrive, and the parameters fit.
    fn agrees_with(&self, bytecode: &Bytecode<Insn>) -> bool {
        let Parameters { optional_entries, spread_entry, keywords, .. } = &*self.parameters;
        let clauses = self
            .case_tables
            .iter()
            .flat_map(|table| table.clauses.iter().map(|(_, label)| label).chain([&table.otherwise]));
        let mut labels = optional_entries.iter().chain(spread_entry).chain(clauses).peekable();
        let targets: HashSet<_> = labels.peek().map(|_| bytecode.targets().collect()).unwrap_or_default();
        labels.all(|label| targets.contains(label))
            && self.parameters.positional() + keywords.len() <= self.locals.len()
    }

    fn into_unit(
        self,
        file: Rc<str>,
        symbols: &[Symbol],
        children: Box<[Rc<Unit>]>,
    ) -> Result<Unit, BinaryError> {
        // SAFETY: `import` checks `Throw` and `bool`, and any bits are valid for the other operands' types.
        let bytecode =
            unsafe { Bytecode::from_bytes(&self.bytecode, |form, bits| self.import(symbols, form, bits)) }?;
        if !self.agrees_with(&bytecode) {
            return Err(BinaryError::Damaged);
        }
        Ok(Unit {
            kind: self.kind,
            label: self.label,
            file,
            line: self.line,
            sealed: false,
            passes: self.passes,
            locals: self.locals.into(),
            parameters: self.parameters.into_owned(),
            bytecode,
            literals: self.literals.into(),
            keyword_lists: self.keyword_lists.into(),
            case_tables: self.case_tables.into(),
            children,
        })
    }
}

impl Unit {
    /// This unit and those nested in it, with an attachment. Only the same `key` decodes the result.
    pub fn to_binary(self: &Rc<Self>, key: u64, attachment: impl Serialize) -> Vec<u8> {
        let (mut symbols, mut positions) = (Vec::new(), HashMap::new());
        let mut export = |form: &OperandForm, bits: u64| match form.ty {
            "Symbol" => *positions.entry(bits).or_insert_with(|| {
                symbols.push(Symbol::from_index(bits as u32));
                symbols.len() as u64 - 1
            }),
            _ => bits,
        };
        let units = self.innermost_first().map(|unit| UnitImage::of(unit, &mut export)).collect();
        let image =
            Image { heap_floats: HEAP_FLOATS, file: Cow::Borrowed(&self.file), symbols, units, attachment };
        let mut bytes = postcard::to_extend(&image, MAGIC.to_vec()).expect("a vector takes any image");
        bytes.extend(xxh3_128_with_seed(&bytes, key).to_le_bytes());
        bytes
    }

    /// The inverse of [`to_binary`](Self::to_binary).
    pub fn from_binary<T: DeserializeOwned>(bytes: &[u8], key: u64) -> Result<(Rc<Self>, T), BinaryError> {
        let body = bytes.strip_prefix(MAGIC).ok_or(BinaryError::Foreign)?;
        let (body, checksum) = body.split_last_chunk().ok_or(BinaryError::Damaged)?;
        if xxh3_128_with_seed(&bytes[..MAGIC.len() + body.len()], key).to_le_bytes() != *checksum {
            return Err(BinaryError::Damaged);
        }
        let image: Image<T> = postcard::from_bytes(body).map_err(|_| BinaryError::Damaged)?;
        if image.heap_floats != HEAP_FLOATS {
            return Err(BinaryError::Foreign);
        }
        let (file, mut units) = (Rc::<str>::from(image.file), Vec::new());
        for unit in image.units {
            let first = units.len().checked_sub(unit.children).ok_or(BinaryError::Damaged)?;
            let children = units.drain(first..).collect();
            units.push(Rc::new(unit.into_unit(file.clone(), &image.symbols, children)?));
        }
        let [root] = units.try_into().map_err(|_| BinaryError::Damaged)?;
        Ok((root, image.attachment))
    }
}
