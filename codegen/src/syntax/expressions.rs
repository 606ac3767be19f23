//! The grammar of statements and expressions. Operators bind as they do in Rust.

use proc_macro2::Spacing;
use syn::parse::ParseStream;
use syn::token::{Brace, Bracket, Paren};
use syn::{Lit, Result, Token, braced, bracketed, parenthesized};

use super::tree::{Expr, ExprKind, Name, Type};
use super::{Parser, at_keyword, docs, keyword, list};
use crate::ir::Binary;
use crate::source::Span;

#[derive(Clone, Copy)]
enum Infix {
    Or,
    And,
    Binary(Binary),
}

/// Each operator with its binding power. A spelling comes before those that it starts with.
const OPERATORS: [(&str, u8, Infix); 18] = [
    ("||", 1, Infix::Or),
    ("&&", 2, Infix::And),
    ("<<", 7, Infix::Binary(Binary::ShiftLeft)),
    (">>", 7, Infix::Binary(Binary::ShiftRight)),
    ("==", 3, Infix::Binary(Binary::Equal)),
    ("!=", 3, Infix::Binary(Binary::NotEqual)),
    ("<=", 3, Infix::Binary(Binary::LessEqual)),
    (">=", 3, Infix::Binary(Binary::GreaterEqual)),
    ("<", 3, Infix::Binary(Binary::Less)),
    (">", 3, Infix::Binary(Binary::Greater)),
    ("|", 4, Infix::Binary(Binary::Or)),
    ("^", 5, Infix::Binary(Binary::Xor)),
    ("&", 6, Infix::Binary(Binary::And)),
    ("+", 8, Infix::Binary(Binary::Add)),
    ("-", 8, Infix::Binary(Binary::Subtract)),
    ("*", 9, Infix::Binary(Binary::Multiply)),
    ("/", 9, Infix::Binary(Binary::Divide)),
    ("%", 9, Infix::Binary(Binary::Remainder)),
];

/// The punctuation that comes next, as far as it is written without spaces.
fn punctuation(input: ParseStream) -> String {
    let (mut text, mut cursor) = (String::new(), input.cursor());
    while let Some((punct, rest)) = cursor.punct() {
        text.push(punct.as_char());
        if punct.spacing() == Spacing::Alone {
            break;
        }
        cursor = rest;
    }
    text
}

fn node(span: Span, kind: ExprKind) -> Expr {
    Expr { kind, span }
}

impl Parser {
    pub(super) fn block(self, input: ParseStream) -> Result<Expr> {
        let content;
        let span = self.span(braced!(content in input).span.join());
        let mut statements = Vec::new();
        while !content.is_empty() {
            docs(&content)?;
            let ends_in_block =
                content.peek(Brace) || ["if", "for", "while"].iter().any(|word| at_keyword(&content, word));
            let statement = if ends_in_block { self.primary(&content)? } else { self.statement(&content)? };
            if content.is_empty() {
                return Ok(node(span, ExprKind::Block(statements, Some(statement.into()))));
            }
            if !ends_in_block || content.peek(Token![;]) {
                content.parse::<Token![;]>()?;
            }
            statements.push(statement);
        }
        Ok(node(span, ExprKind::Block(statements, None)))
    }

    fn statement(self, input: ParseStream) -> Result<Expr> {
        let start = self.span(input.span());
        let with_value = |kind: fn(Box<Expr>) -> ExprKind| {
            let value = self.expression(input)?;
            Ok(node(start.to(value.span), kind(value.into())))
        };
        if keyword(input, "let")? {
            let mutable = keyword(input, "mut")?;
            let name = self.name(input)?;
            let ty = input.parse::<Option<Token![:]>>()?.map(|_| self.ty(input)).transpose()?;
            input.parse::<Token![=]>()?;
            let value = Box::new(self.expression(input)?);
            Ok(node(start.to(value.span), ExprKind::Let { name, mutable, ty, value }))
        } else if keyword(input, "guard")? {
            with_value(ExprKind::Guard)
        } else if keyword(input, "transfer")? {
            with_value(ExprKind::Transfer)
        } else if keyword(input, "goto")? {
            let label = self.name(input)?;
            Ok(node(start.to(label.span), ExprKind::Goto(label)))
        } else if keyword(input, "halt")? {
            Ok(node(start, ExprKind::Halt))
        } else if at_keyword(input, "return") {
            Err(input.error("there is no `return`: a function gives the value of its last expression"))
        } else {
            let left = self.expression(input)?;
            if input.parse::<Option<Token![=]>>()?.is_none() {
                return Ok(left);
            }
            let value = self.expression(input)?;
            Ok(node(start.to(value.span), ExprKind::Assign(left.into(), value.into())))
        }
    }

    pub(super) fn expression(self, input: ParseStream) -> Result<Expr> {
        self.operation(input, 0)
    }

    /// Parses operators that bind more tightly than `floor`.
    fn operation(self, input: ParseStream, floor: u8) -> Result<Expr> {
        let mut left = self.unary(input)?;
        while keyword(input, "as")? {
            let ty = self.ty(input)?;
            left = node(left.span.to(ty.span), ExprKind::Cast(left.into(), ty));
        }
        loop {
            let ahead = punctuation(input);
            let Some(&(spelling, power, infix)) =
                OPERATORS.iter().find(|(spelling, ..)| ahead.starts_with(spelling))
            else {
                return Ok(left);
            };
            if ahead[spelling.len()..].starts_with('=') {
                return Err(input.error(format!("there is no `{spelling}=`: write `x = x {spelling} y`")));
            }
            if power <= floor {
                return Ok(left);
            }
            for _ in 0..spelling.len() {
                input.parse::<proc_macro2::Punct>()?;
            }
            let right = Box::new(self.operation(input, power)?);
            let span = left.span.to(right.span);
            left = match infix {
                Infix::Or => node(span, ExprKind::Or(left.into(), right)),
                Infix::And => node(span, ExprKind::And(left.into(), right)),
                Infix::Binary(operator) => node(span, ExprKind::Binary(operator, left.into(), right)),
            };
        }
    }

    fn unary(self, input: ParseStream) -> Result<Expr> {
        let start = self.span(input.span());
        let kind = if input.parse::<Option<Token![-]>>()?.is_some() {
            ExprKind::Negate
        } else if input.parse::<Option<Token![!]>>()?.is_some() {
            ExprKind::Not
        } else if input.peek(Token![*]) {
            return Err(input.error("there is no unary `*`: write `pointer[0]`"));
        } else {
            return self.postfix(input);
        };
        let operand = self.unary(input)?;
        Ok(node(start.to(operand.span), kind(operand.into())))
    }

    fn postfix(self, input: ParseStream) -> Result<Expr> {
        let mut base = self.primary(input)?;
        loop {
            let span = base.span.to(self.span(input.span()));
            base = if input.parse::<Option<Token![?]>>()?.is_some() {
                node(span, ExprKind::Try(base.into()))
            } else if input.peek(Bracket) {
                let index;
                bracketed!(index in input);
                node(span, ExprKind::Index(base.into(), self.expression(&index)?.into()))
            } else if input.peek(Token![.]) && !input.peek(Token![..]) {
                input.parse::<Token![.]>()?;
                let name = self.name(input)?;
                if input.peek(Paren) {
                    let (arguments, end) = self.arguments(input)?;
                    node(span.to(end), ExprKind::Method(base.into(), name, arguments))
                } else {
                    node(span.to(name.span), ExprKind::Field(base.into(), name))
                }
            } else {
                return Ok(base);
            };
        }
    }

    fn arguments(self, input: ParseStream) -> Result<(Vec<Expr>, Span)> {
        let content;
        let span = self.span(parenthesized!(content in input).span.join());
        Ok((list(&content, |input| self.expression(input))?, span))
    }

    pub(super) fn primary(self, input: ParseStream) -> Result<Expr> {
        let start = self.span(input.span());
        if input.peek(Brace) {
            self.block(input)
        } else if input.peek(Paren) {
            let content;
            parenthesized!(content in input);
            Ok(node(start, self.expression(&content)?.kind))
        } else if input.cursor().literal().is_some() {
            self.literal(input)
        } else if keyword(input, "if")? {
            let (condition, then) = (self.expression(input)?, self.block(input)?);
            let otherwise = match keyword(input, "else")? {
                true if at_keyword(input, "if") => Some(Box::new(self.primary(input)?)),
                true => Some(Box::new(self.block(input)?)),
                false => None,
            };
            let span = start.to(otherwise.as_deref().unwrap_or(&then).span);
            Ok(node(span, ExprKind::If(condition.into(), then.into(), otherwise)))
        } else if keyword(input, "while")? {
            let (condition, body) = (self.expression(input)?, self.block(input)?);
            Ok(node(start.to(body.span), ExprKind::While(condition.into(), body.into())))
        } else if keyword(input, "for")? {
            let counter = self.name(input)?;
            input.parse::<Token![in]>()?;
            let first = self.expression(input)?.into();
            input.parse::<Token![..]>()?;
            let (end, body) = (self.expression(input)?.into(), Box::new(self.block(input)?));
            Ok(node(start.to(body.span), ExprKind::For { counter, start: first, end, body }))
        } else if keyword(input, "size_of")? {
            input.parse::<Token![::]>()?;
            input.parse::<Token![<]>()?;
            let ty = self.ty(input)?;
            input.parse::<Token![>]>()?;
            let nothing;
            let end = self.span(parenthesized!(nothing in input).span.join());
            nothing.parse::<syn::parse::Nothing>()?;
            Ok(node(start.to(end), ExprKind::SizeOf(ty)))
        } else if input.cursor().ident().is_some() {
            self.name_or_call(input)
        } else {
            Err(input.error("expected an expression"))
        }
    }

    /// A path such as `f64::from_bits` is one name.
    fn name_or_call(self, input: ParseStream) -> Result<Expr> {
        let mut name = self.name(input)?;
        while input.parse::<Option<Token![::]>>()?.is_some() {
            let last = self.name(input)?;
            name = Name { text: format!("{}::{}", name.text, last.text), span: name.span.to(last.span) };
        }
        if !input.peek(Paren) {
            return Ok(node(name.span, ExprKind::Name(name)));
        }
        let (arguments, end) = self.arguments(input)?;
        Ok(node(name.span.to(end), ExprKind::Call(name, arguments)))
    }

    fn literal(self, input: ParseStream) -> Result<Expr> {
        let span = self.span(input.span());
        let kind = match input.parse::<Lit>()? {
            Lit::Int(integer) => {
                let name = Name { text: integer.suffix().to_owned(), span };
                let suffix = (!name.text.is_empty()).then_some(Type { pointers: 0, name, span });
                ExprKind::Integer(integer.base10_parse()?, suffix)
            }
            Lit::Float(float) => ExprKind::Float(float.base10_parse()?),
            other => return Err(syn::Error::new(other.span(), "the only literals are integers and floats")),
        };
        Ok(node(span, kind))
    }
}
