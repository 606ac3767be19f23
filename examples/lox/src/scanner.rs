//! Splits source text into tokens.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A keyword or a punctuation mark, told apart by its text.
    Reserved,
    Identifier,
    Number,
    String,
    /// The token's text is a message.
    Invalid,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub line: u32,
}

const KEYWORDS: [&str; 16] = [
    "and", "class", "else", "false", "for", "fun", "if", "nil", "or", "print", "return", "super", "this",
    "true", "var", "while",
];

pub struct Scanner<'s> {
    rest: &'s str,
    line: u32,
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s str) -> Self {
        Scanner { rest: source, line: 1 }
    }

    pub fn token(&mut self) -> Token<'s> {
        self.skip_blanks();
        let (kind, text) = match self.rest.as_bytes() {
            [] => (Kind::End, ""),
            [b'!' | b'=' | b'<' | b'>', b'=', ..] => (Kind::Reserved, self.take(2)),
            [mark, ..] if b"(){},.;+-*/!=<>".contains(mark) => (Kind::Reserved, self.take(1)),
            [b'0'..=b'9', ..] => (Kind::Number, self.number()),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let word = self.take(self.run(0, |c| c.is_ascii_alphanumeric() || c == '_'));
                (if KEYWORDS.contains(&word) { Kind::Reserved } else { Kind::Identifier }, word)
            }
            [b'"', ..] => match self.rest[1..].find('"') {
                Some(length) => (Kind::String, self.take(length + 2)),
                None => self.invalid(self.rest.len(), "Unterminated string."),
            },
            _ => self.invalid(self.rest.ceil_char_boundary(1), "Unexpected character."),
        };
        Token { kind, text, line: self.line }
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take(self.run(0, |c| c.is_ascii_whitespace()));
            if !self.rest.starts_with("//") {
                return;
            }
            self.take(self.run(0, |c| c != '\n'));
        }
    }

    fn number(&mut self) -> &'s str {
        let whole = self.run(0, |c| c.is_ascii_digit());
        match self.rest.as_bytes()[whole..] {
            [b'.', b'0'..=b'9', ..] => self.take(self.run(whole + 1, |c| c.is_ascii_digit())),
            _ => self.take(whole),
        }
    }

    fn invalid(&mut self, length: usize, message: &'static str) -> (Kind, &'s str) {
        self.take(length);
        (Kind::Invalid, message)
    }

    /// Where the run of `wanted` characters from `start` ends.
    fn run(&self, start: usize, wanted: fn(char) -> bool) -> usize {
        self.rest.len() - self.rest[start..].trim_start_matches(wanted).len()
    }

    fn take(&mut self, length: usize) -> &'s str {
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.line += text.matches('\n').count() as u32;
        text
    }
}
