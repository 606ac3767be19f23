//! Matching without Oniguruma, for a pattern such as `\s*,\s*` or `\A(\w+)=` that never has to backtrack.
//!
//! These are most of what a lexer runs, and on them entering Oniguruma costs more than the match.
//! Such a pattern is a row of runs, each of bytes from one set, where no run could give a byte back
//! to what follows it. Oniguruma is asked which bytes are in each set, so the two always agree.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use superrb_runtime::Encoding;

use super::oniguruma::{Outcome, Program};
use super::{EXTENDED, Groups, IGNORE_CASE, MATCH_OPTIONS, Scan};

type ByteSet = [bool; 256];

struct Run {
    set: Box<ByteSet>,
    lengths: RangeInclusive<usize>,
}

enum Step {
    Run(Run),
    Open(usize),
    Close(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Anywhere,
    Line,
    Text,
}

pub struct Shortcut {
    start: Anchor,
    steps: Vec<Step>,
    end: Anchor,
    groups: usize,
    /// The bytes that a match can start with, unless it can be empty.
    first: Option<Box<ByteSet>>,
    /// Whether runs of bytes are runs of characters in UTF-8 too.
    pub suits_utf8: bool,
}

/// The search was taking more than linear time, or went backward.
pub struct Declined;

impl Shortcut {
    /// `pattern` is in Oniguruma's dialect, is ASCII, and is known to compile.
    pub fn new(pattern: &[u8], options: u8) -> Option<Self> {
        let (start, mut rest) = match pattern {
            [b'^', rest @ ..] => (Anchor::Line, rest),
            [b'\\', b'A', rest @ ..] => (Anchor::Text, rest),
            _ => (Anchor::Anywhere, pattern),
        };
        let suits_utf8 = options & IGNORE_CASE == 0 && !pattern.contains_str("[:");
        let mut shortcut =
            Self { start, steps: Vec::new(), end: Anchor::Anywhere, groups: 0, first: None, suits_utf8 };
        let mut open = Vec::new();
        shortcut.end = loop {
            rest = match rest {
                b"" => break Anchor::Anywhere,
                b"$" => break Anchor::Line,
                br"\z" => break Anchor::Text,
                [space, rest @ ..] if options & EXTENDED != 0 && space.is_ascii_whitespace() => rest,
                [b'(', rest @ ..] => {
                    shortcut.groups += 1;
                    open.push(shortcut.groups);
                    shortcut.steps.push(Step::Open(shortcut.groups));
                    rest
                }
                [b')', rest @ ..] => {
                    shortcut.steps.push(Step::Close(open.pop()?));
                    rest
                }
                _ => {
                    let (atom, rest) = rest.split_at_checked(atom_length(rest)?)?;
                    let (lengths, rest) = quantifier(rest)?;
                    let set = members(atom, options)?;
                    shortcut.suits_utf8 &=
                        !set[0x80] || *lengths.start() <= 1 && *lengths.end() == usize::MAX;
                    shortcut.steps.push(Step::Run(Run { set, lengths }));
                    rest
                }
            };
        };
        shortcut.analyze()
    }

    /// Works backward to find what may follow each run, and gives up if a run could take that itself.
    fn analyze(mut self) -> Option<Self> {
        let (mut following, mut may_be_empty) = ([false; 256], true);
        following[usize::from(b'\n')] = self.end == Anchor::Line;
        for step in self.steps.iter().rev() {
            let Step::Run(Run { set, lengths }) = step else { continue };
            if lengths.start() != lengths.end() && (0..256).any(|byte| set[byte] && following[byte]) {
                return None;
            }
            let is_optional = *lengths.start() == 0;
            following = std::array::from_fn(|byte| set[byte] || is_optional && following[byte]);
            may_be_empty &= is_optional;
        }
        self.first = (!may_be_empty).then(|| Box::new(following));
        Some(self)
    }

    #[inline]
    pub fn search(&self, text: &[u8], from: usize, scan: Scan) -> Result<Option<Groups>, Declined> {
        let mut groups = Groups::unset(self.groups + 1);
        let (mut start, mut wasted) = (from, 0);
        match scan {
            Scan::Backward => return Err(Declined),
            Scan::Forward if self.start != Anchor::Text => {}
            _ => return Ok(self.attempt(text, from, &mut groups).ok().map(|()| groups)),
        }
        while start <= text.len() {
            if let Some(first) = &self.first {
                let Some(skipped) = text[start..].iter().position(|&byte| first[usize::from(byte)]) else {
                    break;
                };
                start += skipped;
            }
            let Err(reached) = self.attempt(text, start, &mut groups) else { return Ok(Some(groups)) };
            wasted += reached - start;
            if wasted > 16 * (reached - from) {
                return Err(Declined);
            }
            start += 1;
        }
        Ok(None)
    }

    /// Matches at `start`, or says how far it got.
    #[inline]
    fn attempt(&self, text: &[u8], start: usize, groups: &mut Groups) -> Result<(), usize> {
        let follows_newline = || text[start - 1] == b'\n' && start < text.len();
        if start > 0 && self.start != Anchor::Anywhere && !(self.start == Anchor::Line && follows_newline()) {
            return Err(start);
        }
        let mut offset = start;
        for step in &self.steps {
            match step {
                Step::Run(Run { set, lengths }) => {
                    let length = text[offset..]
                        .iter()
                        .take(*lengths.end())
                        .take_while(|&&byte| set[usize::from(byte)])
                        .count();
                    offset += length;
                    if length < *lengths.start() {
                        return Err(offset);
                    }
                }
                Step::Open(index) => groups.open(*index, offset),
                Step::Close(index) => groups.close(*index, offset),
            }
        }
        groups.open(0, start);
        groups.close(0, offset);
        match (self.end, text.get(offset)) {
            (Anchor::Anywhere, _) | (_, None) | (Anchor::Line, Some(b'\n')) => Ok(()),
            _ => Err(offset),
        }
    }
}

/// The length of what `pattern` starts with, if that matches exactly one character.
fn atom_length(pattern: &[u8]) -> Option<usize> {
    match pattern {
        [b'\\', b'x', ..] => Some(4),
        [b'\\', escaped, ..] => {
            (!escaped.is_ascii_alphanumeric() || b"tnrfvaehH".contains(escaped)).then_some(2)
        }
        [b'[', ..] => {
            let (mut depth, mut length) = (0, 0);
            while length == 0 || depth > 0 {
                match pattern.get(length..)? {
                    [] | [b'[', b']', ..] | [b'[', b'^', b']', ..] => return None,
                    [b'\\', ..] => length += 1,
                    [b'[', ..] => depth += 1,
                    [b']', ..] => depth -= 1,
                    _ => {}
                }
                length += 1;
            }
            Some(length)
        }
        _ => (!b"^$|?*+{\\".contains(pattern.first()?)).then_some(1),
    }
}

/// The lengths that `pattern` starts by allowing, and the rest of it.
fn quantifier(pattern: &[u8]) -> Option<(RangeInclusive<usize>, &[u8])> {
    Some(match pattern {
        [b'?', rest @ ..] => (0..=1, rest),
        [b'*', rest @ ..] => (0..=usize::MAX, rest),
        [b'+', rest @ ..] => (1..=usize::MAX, rest),
        [b'{', rest @ ..] => {
            let (bounds, rest) = rest.split_once_str("}")?;
            let (least, most) = bounds.split_once_str(",").unwrap_or((bounds, bounds));
            let number =
                |digits: &[u8]| digits.to_str().ok().filter(|text| !text.starts_with('+'))?.parse().ok();
            let lengths = number(least)?..=if most.is_empty() { usize::MAX } else { number(most)? };
            (Some(lengths).filter(|lengths| !lengths.is_empty())?, rest)
        }
        _ => (1..=1, pattern),
    })
}

fn members(atom: &[u8], options: u8) -> Option<Box<ByteSet>> {
    let program = Program::new(atom, options & MATCH_OPTIONS, Encoding::Binary).ok()?;
    let matches = |byte: usize| matches!(program.search(&[byte as u8], 0, Scan::Anchored, 0), Outcome::Found);
    Some(Box::new(std::array::from_fn(matches)))
}
