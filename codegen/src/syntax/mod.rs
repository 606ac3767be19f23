//! The parser. It cuts each file into items and parses them one by one, so that a mistake in one
//! does not hide those in the others.

mod expressions;
mod items;
mod rules;
pub mod tree;

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser as _};
use syn::{Attribute, Result, Token};

use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};
use tree::{Item, Name, Type};

/// Every later phase recurses over expressions, so their depth is limited.
const MAX_NESTING: usize = 100;

pub fn parse(sources: &Sources) -> std::result::Result<Vec<Item>, Vec<Diagnostic>> {
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    for (file, source) in sources.files.iter().enumerate() {
        let parser = Parser { file };
        let tokens = match source.text.parse::<TokenStream>() {
            Ok(tokens) => tokens,
            Err(error) => {
                let message = "unbalanced delimiter or malformed token";
                let help = "definitions are made of Rust's tokens, and every bracket needs its partner";
                errors.push(Diagnostic::new(parser.span(error.span()), message).help(help));
                continue;
            }
        };
        for (tokens, last) in split_items(tokens) {
            if let Some(span) = too_deep(tokens.clone(), 0) {
                let error = Diagnostic::new(parser.span(span), "this expression is nested too deeply");
                errors.push(error.help(format!(
                    "the limit is {MAX_NESTING} brackets and operators; name parts with `let`"
                )));
                continue;
            }
            match (|input: ParseStream| parser.item(input)).parse2(tokens) {
                Ok(item) => items.extend(item),
                Err(error) => {
                    // An item that stops short has no token to blame but its last.
                    let span = if error.span().byte_range().is_empty() { last } else { error.span() };
                    errors.push(Diagnostic::new(parser.span(span), error.to_string()));
                }
            }
        }
    }
    if errors.is_empty() { Ok(items) } else { Err(errors) }
}

/// Gives the tokens of each item, and the span of its last one.
fn split_items(tokens: TokenStream) -> Vec<(TokenStream, proc_macro2::Span)> {
    let (mut items, mut current) = (Vec::new(), Vec::new());
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let ends = match (&token, tokens.peek()) {
            (_, None) => true,
            (TokenTree::Punct(punct), _) => punct.as_char() == ';',
            (TokenTree::Group(group), Some(next)) if group.delimiter() == Delimiter::Brace => match next {
                TokenTree::Ident(word) => word != "else" && word != "as",
                TokenTree::Punct(punct) => punct.as_char() == '#',
                _ => false,
            },
            _ => false,
        };
        let span = token.span();
        current.push(token);
        if ends {
            items.push((current.drain(..).collect(), span));
        }
    }
    items
}

/// Where an expression may pass [`MAX_NESTING`]. Each bracket or operator in a statement can add a level.
fn too_deep(tokens: TokenStream, outer: usize) -> Option<proc_macro2::Span> {
    let mut depth = outer;
    tokens.into_iter().find_map(|token| {
        depth = match &token {
            TokenTree::Punct(punct) if matches!(punct.as_char(), ';' | ',' | '#') => outer,
            TokenTree::Punct(punct)
                if punct.spacing() == Spacing::Joint && !"!-*?".contains(punct.as_char()) =>
            {
                depth
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                // The next arm or statement starts afresh.
                let inner = std::mem::replace(&mut depth, outer) + 1;
                return if inner > MAX_NESTING {
                    Some(group.span())
                } else {
                    too_deep(group.stream(), inner)
                };
            }
            TokenTree::Punct(_) | TokenTree::Group(_) => depth + 1,
            _ => depth,
        };
        match token {
            _ if depth > MAX_NESTING => Some(token.span()),
            TokenTree::Group(group) => too_deep(group.stream(), depth),
            _ => None,
        }
    })
}

/// Parses the tokens of one file.
#[derive(Clone, Copy)]
struct Parser {
    file: usize,
}

impl Parser {
    fn span(self, span: proc_macro2::Span) -> Span {
        let range = span.byte_range();
        Span { file: self.file, start: range.start, end: range.end }
    }

    /// Rust's keywords are names too: the DSL has its own.
    fn name(self, input: ParseStream) -> Result<Name> {
        if !input.peek(Ident::peek_any) {
            return Err(input.error("expected a name"));
        }
        let ident = Ident::parse_any(input)?;
        Ok(Name { text: ident.unraw().to_string(), span: self.span(ident.span()) })
    }

    fn ty(self, input: ParseStream) -> Result<Type> {
        let start = self.span(input.span());
        let mut pointers = 0;
        while input.parse::<Option<Token![*]>>()?.is_some() {
            pointers += 1;
        }
        if !input.peek(Ident::peek_any) {
            return Err(input.error("expected a type, such as `u32` or `*Frame`"));
        }
        let name = self.name(input)?;
        Ok(Type { pointers, span: start.to(name.span), name })
    }
}

fn at_keyword(input: ParseStream, keyword: &str) -> bool {
    input.cursor().ident().is_some_and(|(ident, _)| ident == keyword)
}

/// Consumes `keyword` if it comes next.
fn keyword(input: ParseStream, keyword: &str) -> Result<bool> {
    let found = at_keyword(input, keyword);
    if found {
        Ident::parse_any(input)?;
    }
    Ok(found)
}

/// Parses elements separated by commas, up to the end of `input`.
fn list<T>(input: ParseStream, mut element: impl FnMut(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    while !input.is_empty() {
        docs(input)?;
        elements.push(element(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(elements)
}

/// Consumes doc comments, and gives the text of those that describe what follows.
fn docs(input: ParseStream) -> Result<String> {
    Attribute::parse_inner(input)?;
    let mut lines = Vec::new();
    for attribute in Attribute::parse_outer(input)? {
        match &attribute.meta {
            syn::Meta::NameValue(syn::MetaNameValue {
                path,
                value: syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }),
                ..
            }) if path.is_ident("doc") => {
                let text = text.value();
                lines.push(text.strip_prefix(' ').unwrap_or(&text).to_owned());
            }
            _ => return Err(syn::Error::new_spanned(attribute, "definitions take no attributes")),
        }
    }
    Ok(lines.join("\n"))
}
