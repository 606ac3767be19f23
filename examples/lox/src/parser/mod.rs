//! Parses tokens into a syntax tree and resolves its variables. This file is the token cursor and the
//! error reporting; parsing goes on after an error, so that one run reports several.

mod expressions;
mod scopes;
mod statements;

use crate::scanner::{Kind, Scanner, Token};
use crate::syntax::{Expression, Function, Script, Statement};
use scopes::Scopes;

/// Bounds the depth of the tree, because every pass over it recurses.
pub const DEEPEST: usize = 4000;
const MOST_ARGUMENTS: usize = 255;

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct SyntaxErrors(Vec<String>);

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Script,
    Function,
    Method,
    Initializer,
}

struct Parser<'s> {
    scanner: Scanner<'s>,
    previous: Token<'s>,
    current: Token<'s>,
    scopes: Scopes<'s>,
    role: Role,
    /// Inside a class, whether it has a superclass.
    inherits: Option<bool>,
    depth: usize,
    operators: usize,
    errors: Vec<String>,
    /// Set from an error to the next statement: errors in between are its echoes.
    lost: bool,
}

pub fn parse(source: &str) -> Result<Script<'_>, SyntaxErrors> {
    let start = Token { kind: Kind::End, text: "", line: 1 };
    let mut parser = Parser {
        scanner: Scanner::new(source),
        previous: start,
        current: start,
        scopes: Scopes::default(),
        role: Role::Script,
        inherits: None,
        depth: 0,
        operators: 0,
        errors: Vec::new(),
        lost: false,
    };
    parser.advance();
    let mut body = Vec::new();
    while parser.current.kind != Kind::End {
        body.push(parser.declaration());
    }
    body.push(Statement::Return(Expression::NIL));
    if !parser.errors.is_empty() {
        // Each block that is open at the end of the file says so.
        parser.errors.dedup();
        return Err(SyntaxErrors(parser.errors));
    }
    let main = Function { name: "script", line: 1, this: None, parameters: Vec::new(), body };
    Ok(Script { main, captured: parser.scopes.captured })
}

impl<'s> Parser<'s> {
    fn advance(&mut self) -> Token<'s> {
        self.previous = self.current;
        loop {
            self.current = self.scanner.token();
            if self.current.kind != Kind::Invalid {
                return self.previous;
            }
            self.error(self.current, self.current.text);
        }
    }

    fn at(&self, text: &str) -> bool {
        self.current.text == text
    }

    fn accept(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str, place: &str) {
        if !self.accept(text) {
            self.error(self.current, &format!("Expect '{text}' {place}."));
        }
    }

    fn identifier(&mut self, what: &str) -> Token<'s> {
        if self.current.kind == Kind::Identifier {
            return self.advance();
        }
        self.error(self.current, &format!("Expect {what}."));
        self.current
    }

    /// Parses what follows a `(`, up to and including the `)`.
    fn list<T>(&mut self, what: &str, item: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        let mut more = !self.at(")");
        while more {
            if items.len() == MOST_ARGUMENTS {
                self.error(self.current, &format!("Can't have more than {MOST_ARGUMENTS} {what}."));
            }
            items.push(item(self));
            more = self.accept(",");
        }
        self.expect(")", &format!("after {what}"));
        items
    }

    /// Parses one level further down the tree.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        self.limit(self.depth, "levels of nesting");
        let tree = parse(self);
        self.depth -= 1;
        tree
    }

    /// Counts an operator of a chain such as `a + b + c`, which deepens the tree without nesting.
    fn chain(&mut self) {
        self.operators += 1;
        self.limit(self.operators, "operators in a statement");
    }

    fn limit(&mut self, count: usize, what: &str) {
        if count > DEEPEST {
            self.error(self.current, &format!("Can't have more than {DEEPEST} {what}."));
            while self.current.kind != Kind::End {
                self.advance();
            }
        }
    }

    fn error(&mut self, token: Token, message: &str) {
        if !std::mem::replace(&mut self.lost, true) {
            let place = match token.kind {
                Kind::Invalid => String::new(),
                Kind::End => " at end".to_owned(),
                _ => format!(" at '{}'", token.text),
            };
            self.errors.push(format!("[line {}] Error{place}: {message}", token.line));
        }
    }

    /// After an error, skips to what looks like the start of a statement.
    fn recover(&mut self) {
        const STARTS: [&str; 8] = ["class", "for", "fun", "if", "print", "return", "var", "while"];
        if std::mem::take(&mut self.lost) {
            while self.current.kind != Kind::End
                && self.previous.text != ";"
                && !STARTS.contains(&self.current.text)
            {
                self.advance();
            }
        }
    }
}
