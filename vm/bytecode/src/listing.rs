//! Disassembly of a unit and those nested in it, with names beside the operands that are indices.

use std::fmt;

use bstr::ByteSlice;

use crate::{BigLiteral, Call, Insn, Literal, Symbol, Unit};

fn joined<T: fmt::Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for BigLiteral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        match self.digits.split_last() {
            Some((only, [])) => write!(f, "{sign}{only}"),
            Some((first, rest)) => {
                write!(f, "{sign}{first:#x}")?;
                rest.iter().rev().try_for_each(|digit| write!(f, "{digit:08x}"))
            }
            None => f.write_str("0"),
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Boolean(which) => write!(f, "{which}"),
            Self::Integer(n) => write!(f, "{n}"),
            Self::BigInteger(n) => write!(f, "{n}"),
            Self::Float(x) => write!(f, "{x:?}"),
            Self::Rational(parts) => write!(f, "{}/{}r", parts.0, parts.1),
            Self::Imaginary(part) => write!(f, "{part}i"),
            Self::Symbol(name) => write!(f, "{name:?}"),
            Self::String(bytes, _) => write!(f, "{:?}", bytes.as_bstr()),
            Self::Regexp(source, ..) => write!(f, "/{}/", source.as_bstr().to_string().replace('\n', "\\n")),
            Self::Range(ends, exclusive) => {
                write!(f, "{}{}{}", ends.0, if *exclusive { "..." } else { ".." }, ends.1)
            }
            Self::Array(items) => write!(f, "[{}]", joined(items, ", ")),
            Self::Hash(pairs) => {
                write!(
                    f,
                    "{{{}}}",
                    joined(pairs.iter().map(|(key, value)| format!("{key} => {value}")), ", ")
                )
            }
            Self::ConstantPath(names) => f.write_str(&joined(names, "::")),
        }
    }
}

/// A unit, with those that enclose it.
struct Nested<'a> {
    unit: &'a Unit,
    outer: Option<&'a Self>,
}

impl Nested<'_> {
    fn variable(&self, index: u32, depth: u16) -> Option<Symbol> {
        let locals = &std::iter::successors(Some(self), |nested| nested.outer).nth(depth.into())?.unit.locals;
        locals.get(locals.len().checked_sub(index as usize)?).copied()
    }

    fn keywords(&self, call: Call) -> Option<String> {
        Some(joined(self.unit.keyword_lists[call.keywords()?].iter().map(|name| format!("{name}:")), " "))
    }

    /// What the indices among the operands of `insn` stand for.
    fn note(&self, insn: Insn) -> Option<String> {
        use Insn::*;
        Some(match insn {
            Getlocal { index } | Setlocal { index } | Checkkeyword { index } => {
                self.variable(index.0, 0)?.to_string()
            }
            Getouter { index } | Setouter { index } => self.variable(index.0, 1)?.to_string(),
            Getdistant { index, depth } | Setdistant { index, depth } => {
                self.variable(index.0, depth)?.to_string()
            }
            Putobject { literal } | Dupobject { literal } | OptGetconstantPath { path: literal } => {
                self.unit.literals[literal.0 as usize].to_string()
            }
            Putblock { child } | Defineclass { child } => {
                self.unit.children[child.0 as usize].label.to_string()
            }
            Send { call, .. } | Sendblock { call, .. } | OptNew { call, .. } => self.keywords(call)?,
            Invokesuper { call, .. } | Invokeblock { call, .. } => self.keywords(call)?,
            OptCaseDispatch { table } => {
                joined(self.unit.case_tables[table.0 as usize].clauses.iter().map(|(key, _)| key), ", ")
            }
            _ => return None,
        })
    }

    fn list(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Unit { label, file, line, locals, bytecode, children, .. } = self.unit;
        writeln!(f, "== {label} ({file}:{line})")?;
        if !locals.is_empty() {
            writeln!(f, "variables: {}", joined(locals, ", "))?;
        }
        bytecode.list(f, &|index| {
            self.note(bytecode.insns()[index]).map_or_else(String::new, |note| format!("# {note}"))
        })?;
        children.iter().try_for_each(|unit| {
            writeln!(f)?;
            Nested { unit, outer: Some(self) }.list(f)
        })
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Nested { unit: self, outer: None }.list(f)
    }
}
