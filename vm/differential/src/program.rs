//! A generated program, as a tree of statements that can be removed one by one.

use std::fmt;

#[derive(Clone)]
pub(crate) enum Statement {
    Line(String),
    /// Bodies, each after its own heading, then a last line.
    Compound(Vec<(String, Vec<Statement>)>, String),
}

/// A Ruby program. `Display` gives its text.
#[derive(Clone)]
pub struct Program {
    /// Its methods, and the loop that drives them. Only what is inside these can be removed.
    pub(crate) parts: Vec<Statement>,
}

impl Statement {
    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        let last = match self {
            Self::Line(line) => line,
            Self::Compound(sections, last) => {
                for (heading, body) in sections {
                    writeln!(f, "{:indent$}{heading}", "")?;
                    body.iter().try_for_each(|statement| statement.write(f, indent + 2))?;
                }
                last
            }
        };
        writeln!(f, "{:indent$}{last}", "")
    }

    /// Removes the statement inside this one that is `skipped` others in, and says whether it has.
    fn remove(&mut self, skipped: &mut usize) -> bool {
        let Self::Compound(sections, _) = self else { return false };
        sections.iter_mut().any(|(_, body)| {
            (0..body.len()).any(|position| match skipped.checked_sub(1) {
                None => {
                    body.remove(position);
                    true
                }
                Some(fewer) => {
                    *skipped = fewer;
                    body[position].remove(skipped)
                }
            })
        })
    }
}

impl Program {
    /// A copy without the statement of this number, unless there are fewer.
    pub(crate) fn without(&self, mut index: usize) -> Option<Self> {
        let mut smaller = self.clone();
        smaller.parts.iter_mut().any(|part| part.remove(&mut index)).then_some(smaller)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(include_str!("support.rb"))?;
        self.parts.iter().try_for_each(|part| part.write(f, 0))
    }
}
