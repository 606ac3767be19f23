//! The text of a superinstruction's sequence, parsed and printed by name alone.
//!
//! ```text
//! getlocal(a) getlocal(a) opt_mult.float putinteger(1) send.method(_,2,_) branchunless!
//! ```

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A sequence of one or more components, in the order in which they run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    /// The components, first to last.
    pub components: Vec<Component>,
}

/// One arm of one instruction, with what is known of its operands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Component {
    /// The instruction's name.
    pub instruction: String,
    /// The arm's name; `None` for an instruction that has only one.
    pub arm: Option<String>,
    /// One entry per operand, or none at all when every operand is free.
    pub operands: Vec<Operand>,
    /// Whether the sequence continues at this branch's target instead of falling through.
    pub taken: bool,
}

/// What a pattern requires of an operand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    /// `_`: any value.
    Any,
    /// Exactly this value.
    Fixed(i64),
    /// Operands with the same variable are equal, and those with different variables differ.
    Variable(String),
}

/// Why some text is not a pattern.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    /// The text is blank.
    #[error("a sequence needs at least one instruction")]
    Empty,
    /// A word does not have a component's form.
    #[error("`{0}` is not of the form `instruction.arm(operands)!`")]
    Component(String),
    /// Something between parentheses is not an operand.
    #[error("`{0}` is not an operand: write `_`, an integer or a variable")]
    Operand(String),
}

impl Pattern {
    /// The instructions' names joined by `_`, as in `opt_mult_opt_plus`.
    pub fn joined_names(&self) -> String {
        self.components.iter().map(|component| component.instruction.as_str()).collect::<Vec<_>>().join("_")
    }
}

impl Component {
    /// The requirement on operand number `index`.
    pub fn operand(&self, index: usize) -> &Operand {
        self.operands.get(index).unwrap_or(&Operand::Any)
    }
}

/// Whether `text` is an ASCII identifier.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        let mut in_operands = false;
        let separates = |c: char| {
            in_operands = c == '(' || in_operands && c != ')';
            c.is_whitespace() && !in_operands
        };
        let words = text.split(separates).filter(|word| !word.is_empty());
        let components = words.map(str::parse).collect::<Result<Vec<_>, _>>()?;
        if components.is_empty() { Err(PatternError::Empty) } else { Ok(Self { components }) }
    }
}

impl FromStr for Component {
    type Err = PatternError;

    fn from_str(word: &str) -> Result<Self, PatternError> {
        let malformed = || PatternError::Component(word.to_owned());
        let (rest, taken) = word.strip_suffix('!').map_or((word, false), |rest| (rest, true));
        let (head, mut operands) = match rest.split_once('(') {
            Some((head, list)) => {
                let list = list.strip_suffix(')').ok_or_else(malformed)?;
                (head, list.split(',').map(str::parse).collect::<Result<_, _>>()?)
            }
            None => (rest, Vec::new()),
        };
        let (instruction, arm) = head.split_once('.').map_or((head, None), |(name, arm)| (name, Some(arm)));
        if !is_name(instruction) || !arm.is_none_or(is_name) {
            return Err(malformed());
        }
        // `getlocal(_)` and `getlocal` must compare equal.
        if operands.iter().all(|operand| *operand == Operand::Any) {
            operands.clear();
        }
        Ok(Self { instruction: instruction.to_owned(), arm: arm.map(str::to_owned), operands, taken })
    }
}

impl FromStr for Operand {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        match text.trim() {
            "_" => Ok(Self::Any),
            name if is_name(name) => Ok(Self::Variable(name.to_owned())),
            other => other.parse().map(Self::Fixed).map_err(|_| PatternError::Operand(other.to_owned())),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.components.iter().map(Component::to_string).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.instruction)?;
        if let Some(arm) = &self.arm {
            write!(f, ".{arm}")?;
        }
        if !self.operands.is_empty() {
            write!(f, "({})", self.operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(","))?;
        }
        f.write_str(if self.taken { "!" } else { "" })
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("_"),
            Self::Fixed(value) => write!(f, "{value}"),
            Self::Variable(name) => f.write_str(name),
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = PatternError;

    fn try_from(text: String) -> Result<Self, PatternError> {
        text.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_prints_as_it_was_written() {
        let text = "load(a) push(-1) call.method(_,2,_) add.else branch!";
        assert_eq!(text.parse::<Pattern>().unwrap().to_string(), text);
    }

    #[test]
    fn spacing_and_free_operands_do_not_matter() {
        assert_eq!(" load(_)\tcall(_, 2) ".parse::<Pattern>(), "load call(_,2)".parse());
    }

    #[test]
    fn malformed_text_is_named_in_the_error() {
        assert_eq!(" ".parse::<Pattern>(), Err(PatternError::Empty));
        assert_eq!("a load(1".parse::<Pattern>(), Err(PatternError::Component("load(1".into())));
        assert_eq!("a.b.c".parse::<Pattern>(), Err(PatternError::Component("a.b.c".into())));
        assert_eq!("load(1.5)".parse::<Pattern>(), Err(PatternError::Operand("1.5".into())));
    }
}
