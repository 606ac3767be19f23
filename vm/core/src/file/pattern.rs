//! Shell patterns: `*`, `?`, `[a-z]`, `**/` and `{a,b}`.

use bstr::ByteSlice;

pub(super) const NO_ESCAPE: i64 = 1;
pub(super) const PATH_NAME: i64 = 2;
pub(super) const DOT_MATCH: i64 = 4;
pub(super) const CASE_FOLD: i64 = 8;
pub(super) const BRACES: i64 = 16;

/// `File.fnmatch`.
pub(super) fn matches(pattern: &[u8], path: &[u8], flags: i64) -> bool {
    let whole = |pattern: &[u8]| {
        if flags & PATH_NAME == 0 {
            return matches_name(pattern, path, flags);
        }
        let (parts, names): (Vec<_>, Vec<_>) =
            (pattern.split_str("/").collect(), path.split_str("/").collect());
        let is_wildcard = |index: usize| parts[index] == b"**" && index + 1 < parts.len();
        let can_skip = |index: usize| flags & DOT_MATCH != 0 || !names[index].starts_with(b".");
        match_sequence(parts.len(), names.len(), is_wildcard, can_skip, |part, name| {
            matches_name(parts[part], names[name], flags)
        })
    };
    if flags & BRACES == 0 {
        whole(pattern)
    } else {
        Alternatives::of(pattern, flags).any(|pattern| whole(&pattern))
    }
}

/// Matches items to parts by position. Only the last wildcard is ever retried, so the time is quadratic at worst.
fn match_sequence(
    parts: usize,
    items: usize,
    is_wildcard: impl Fn(usize) -> bool,
    can_skip: impl Fn(usize) -> bool,
    accepts: impl Fn(usize, usize) -> bool,
) -> bool {
    let (mut part, mut item, mut retry) = (0, 0, None);
    while part < parts || item < items {
        if part < parts && is_wildcard(part) {
            part += 1;
            retry = Some((part, item));
        } else if part < parts && item < items && accepts(part, item) {
            (part, item) = (part + 1, item + 1);
        } else if let Some((after, skipped)) =
            retry.filter(|&(_, skipped)| skipped < items && can_skip(skipped))
        {
            (part, item) = (after, skipped + 1);
            retry = Some((part, item));
        } else {
            return false;
        }
    }
    true
}

#[derive(PartialEq)]
enum Token {
    Star,
    Literal(char),
    Set { negated: bool, ranges: Vec<(char, char)> },
}

/// One name's pattern, parsed.
pub(super) struct NamePattern {
    tokens: Vec<Token>,
    flags: i64,
}

impl NamePattern {
    pub fn new(pattern: &[u8], flags: i64) -> Self {
        let (mut characters, mut tokens) = (pattern.chars(), Vec::new());
        let unescape = |character, rest: &mut bstr::Chars| {
            if character == '\\' && flags & NO_ESCAPE == 0 {
                rest.next().unwrap_or(character)
            } else {
                character
            }
        };
        while let Some(character) = characters.next() {
            tokens.push(match character {
                '*' => Token::Star,
                '?' => Token::Set { negated: true, ranges: Vec::new() },
                '[' => {
                    let negated =
                        matches!(characters.as_bytes(), [b'!' | b'^', ..]) && characters.next().is_some();
                    let mut ranges = Vec::new();
                    loop {
                        let low = match characters.next() {
                            Some(']') => break Token::Set { negated, ranges },
                            Some(low) => unescape(low, &mut characters),
                            None => break Token::Set { negated: false, ranges: Vec::new() },
                        };
                        let is_range = matches!(characters.as_bytes(), [b'-', next, ..] if *next != b']');
                        let high = if is_range {
                            characters.nth(1).map(|high| unescape(high, &mut characters))
                        } else {
                            None
                        };
                        ranges.push((low, high.unwrap_or(low)));
                    }
                }
                _ => Token::Literal(unescape(character, &mut characters)),
            });
        }
        Self { tokens, flags }
    }

    /// The one name that it matches, if it has no wildcard.
    pub fn literal(&self) -> Option<String> {
        self.tokens
            .iter()
            .map(|token| if let Token::Literal(character) = token { Some(*character) } else { None })
            .collect()
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        if self.flags & DOT_MATCH == 0
            && name.starts_with(b".")
            && self.tokens.first() != Some(&Token::Literal('.'))
        {
            return false;
        }
        let name: Vec<char> = name.chars().collect();
        let accepts = |token: usize, index: usize| {
            let character = name[index];
            let folded = [character.to_ascii_lowercase(), character.to_ascii_uppercase()];
            let cases = if self.flags & CASE_FOLD == 0 { [character; 2] } else { folded };
            match &self.tokens[token] {
                Token::Star => true,
                Token::Literal(literal) => cases.contains(literal),
                Token::Set { negated, ranges } => {
                    let within = |&(low, high): &(char, char)| {
                        cases.iter().any(|case| (low..=high).contains(case) || [low, high].contains(case))
                    };
                    ranges.iter().any(within) != *negated
                }
            }
        };
        match_sequence(
            self.tokens.len(),
            name.len(),
            |token| self.tokens[token] == Token::Star,
            |_| true,
            accepts,
        )
    }
}

fn matches_name(pattern: &[u8], name: &[u8], flags: i64) -> bool {
    NamePattern::new(pattern, flags).matches(name)
}

/// The patterns without braces that one with braces stands for, in order.
pub(super) struct Alternatives {
    pending: Vec<Vec<u8>>,
    escapes: bool,
}

impl Alternatives {
    pub fn of(pattern: &[u8], flags: i64) -> Self {
        Self { pending: vec![pattern.to_vec()], escapes: flags & NO_ESCAPE == 0 }
    }

    /// Where the first group opens, has its commas, and closes.
    fn first_group(&self, pattern: &[u8]) -> Option<Vec<usize>> {
        let (mut marks, mut depth, mut bytes) = (Vec::new(), 0, pattern.iter().enumerate());
        while let Some((index, byte)) = bytes.next() {
            match (byte, depth) {
                (b'\\', _) if self.escapes => drop(bytes.next()),
                (b'{', 0) | (b',', 1) => {
                    marks.push(index);
                    depth = 1;
                }
                (b'}', 1) => {
                    marks.push(index);
                    return Some(marks);
                }
                (b'{', _) => depth += 1,
                (b'}', 2..) => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

impl Iterator for Alternatives {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            let pattern = self.pending.pop()?;
            let Some(marks) = self.first_group(&pattern) else { return Some(pattern) };
            let (before, after) = (&pattern[..marks[0]], &pattern[marks[marks.len() - 1] + 1..]);
            self.pending.extend(
                marks
                    .windows(2)
                    .rev()
                    .map(|choice| [before, &pattern[choice[0] + 1..choice[1]], after].concat()),
            );
        }
    }
}
