//! The grammar of items.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::token::{Brace, Bracket, Paren};
use syn::{Result, Token, braced, bracketed, parenthesized};

use super::tree::*;
use super::{Parser, at_keyword, docs, keyword, list};
use crate::ir::Stability;

const KEYWORDS: [&str; 11] =
    ["insn", "fn", "extern", "const", "struct", "type", "repr", "slots", "assumption", "peephole", "machine"];

impl Parser {
    /// Gives nothing for a file that holds only its own documentation.
    pub(super) fn item(self, input: ParseStream) -> Result<Option<Item>> {
        let docs = docs(input)?;
        if input.is_empty() {
            return Ok(None);
        }
        if !KEYWORDS.iter().any(|word| at_keyword(input, word)) {
            return Err(input.error(format!("expected an item: `{}`", KEYWORDS.join("`, `"))));
        }
        let external = keyword(input, "extern")?;
        if external && !at_keyword(input, "fn") && !at_keyword(input, "const") {
            return Err(input.error("expected `fn` or `const` after `extern`"));
        }
        let word = self.name(input)?;
        let name = self.name(input)?;
        let kind = match word.text.as_str() {
            "insn" => ItemKind::Instruction(self.instruction(input, &name)?),
            "fn" if external => self.extern_function(input)?,
            "fn" => ItemKind::Function(self.signature(input)?, self.block(input)?),
            "const" if external => ItemKind::ExternConstant(self.annotation(input)?, rust_expression(input)?),
            "const" => ItemKind::Constant(self.annotation(input)?, self.definition(input)?),
            "struct" => ItemKind::Struct(in_braces(input, |input| self.field(input))?),
            "type" => ItemKind::Opaque(self.annotation(input)?),
            "repr" => {
                ItemKind::Repr(self.annotation(input)?, in_braces(input, |input| self.repr_part(input))?)
            }
            "slots" => {
                let index;
                parenthesized!(index in input);
                ItemKind::Slots(self.parameter(&index)?, self.definition(input)?)
            }
            "assumption" => ItemKind::Assumption,
            "peephole" => ItemKind::Rule(self.rule(input)?),
            _ => ItemKind::Machine(in_braces(input, |input| self.parameter(input))?),
        };
        use ItemKind::*;
        if matches!(
            kind,
            Extern(..) | ExternConstant(..) | Constant(..) | Opaque(_) | Slots(..) | Assumption | Rule(_)
        ) {
            input.parse::<Token![;]>()?;
        }
        Ok(Some(Item { docs, name, kind }))
    }

    /// `: Type`
    fn annotation(self, input: ParseStream) -> Result<Type> {
        input.parse::<Token![:]>()?;
        self.ty(input)
    }

    /// `= expression`
    fn definition(self, input: ParseStream) -> Result<Expr> {
        input.parse::<Token![=]>()?;
        self.expression(input)
    }

    fn parameter(self, input: ParseStream) -> Result<Parameter> {
        Ok(Parameter { name: self.name(input)?, ty: self.annotation(input)? })
    }

    fn parameters(self, input: ParseStream) -> Result<Vec<Parameter>> {
        let content;
        parenthesized!(content in input);
        list(&content, |input| self.parameter(input))
    }

    fn field(self, input: ParseStream) -> Result<Field> {
        let stability = if keyword(input, "final")? {
            Stability::Final
        } else if keyword(input, "volatile")? {
            Stability::Volatile
        } else {
            Stability::Mutable
        };
        let name = self.name(input)?;
        input.parse::<Token![:]>()?;
        if input.peek(Bracket) {
            let element;
            bracketed!(element in input);
            Ok(Field { name, ty: self.ty(&element)?, array: true, stability })
        } else {
            Ok(Field { name, ty: self.ty(input)?, array: false, stability })
        }
    }

    fn repr_part(self, input: ParseStream) -> Result<ReprPart> {
        let name = self.name(input)?;
        let parameter;
        parenthesized!(parameter in input);
        Ok(ReprPart { name, parameter: self.name(&parameter)?, body: self.definition(input)? })
    }

    fn signature(self, input: ParseStream) -> Result<Signature> {
        let content;
        parenthesized!(content in input);
        let mut receiver = None;
        if (at_keyword(&content, "vm") || at_keyword(&content, "pool")) && !content.peek2(Token![:]) {
            receiver = Some(self.name(&content)?);
            content.parse::<Option<Token![,]>>()?;
        }
        let parameters = list(&content, |input| self.parameter(input))?;
        let result = if input.parse::<Option<Token![->]>>()?.is_none() {
            Returns::Nothing
        } else if input.parse::<Option<Token![!]>>()?.is_some() {
            Returns::Never
        } else {
            Returns::Value(self.ty(input)?)
        };
        Ok(Signature { receiver, parameters, result })
    }

    fn extern_function(self, input: ParseStream) -> Result<ItemKind> {
        let signature = self.signature(input)?;
        if !input.peek(Bracket) {
            return Ok(ItemKind::Extern(signature, Vec::new()));
        }
        let effects;
        bracketed!(effects in input);
        Ok(ItemKind::Extern(signature, list(&effects, |input| self.name(input))?))
    }

    fn instruction(self, input: ParseStream, name: &Name) -> Result<Instruction> {
        let has_operands = input.peek(Paren) && input.peek2(Paren);
        let operands = if has_operands { self.parameters(input)? } else { Vec::new() };
        if !input.peek(Paren) {
            return Err(input.error("expected a stack effect, such as `(a, b -- sum)`"));
        }
        let effect;
        let effect_span = self.span(parenthesized!(effect in input).span.join());
        let inputs = self.stack_items(&effect)?;
        if !(effect.peek(Token![-]) && effect.peek2(Token![-])) {
            return Err(
                effect.error("expected `--`: a stack effect reads `(a, b -- sum)`, or `(--)` for none")
            );
        }
        effect.parse::<Token![-]>()?;
        effect.parse::<Token![-]>()?;
        let diverges = effect.parse::<Option<Token![!]>>()?.is_some();
        let outputs = if diverges { Vec::new() } else { self.stack_items(&effect)? };
        let cache =
            if keyword(input, "cache")? { Some((self.ty(input)?, self.definition(input)?)) } else { None };
        let mut arms = Vec::new();
        if input.parse::<Option<Token![=]>>()?.is_some() {
            arms.push(Arm {
                docs: String::new(),
                name: Name { text: "else".into(), span: name.span },
                typed_inputs: Vec::new(),
                assumptions: Vec::new(),
                condition: None,
                body: self.block(input)?,
            });
        } else {
            let content;
            braced!(content in input);
            while !content.is_empty() {
                arms.push(self.arm(&content)?);
            }
        }
        Ok(Instruction { operands, inputs, outputs, diverges, effect_span, cache, arms })
    }

    fn stack_items(self, input: ParseStream) -> Result<Vec<StackItem>> {
        let mut items = Vec::new();
        while !input.is_empty() && !input.peek(Token![-]) {
            let name = self.name(input)?;
            let mut count = None;
            if input.peek(Bracket) {
                let content;
                bracketed!(content in input);
                count = Some(self.expression(&content)?);
            }
            items.push(StackItem { name, count });
            if input.parse::<Option<Token![,]>>()?.is_none() {
                break;
            }
        }
        Ok(items)
    }

    fn arm(self, input: ParseStream) -> Result<Arm> {
        let docs = docs(input)?;
        let name = self.name(input)?;
        let typed_inputs = if input.peek(Paren) { self.parameters(input)? } else { Vec::new() };
        let mut assumptions = Vec::new();
        if keyword(input, "assumes")? {
            assumptions.push(self.name(input)?);
            while input.parse::<Option<Token![,]>>()?.is_some() {
                assumptions.push(self.name(input)?);
            }
        }
        let condition = if keyword(input, "if")? { Some(self.expression(input)?) } else { None };
        if !input.peek(Brace) {
            return Err(input.error("expected the arm's body; an instruction without arms reads `= { ... }`"));
        }
        Ok(Arm { docs, name, typed_inputs, assumptions, condition, body: self.block(input)? })
    }
}

fn in_braces<T>(input: ParseStream, element: impl FnMut(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let content;
    braced!(content in input);
    list(&content, element)
}

/// `= expression`, in Rust's own grammar.
fn rust_expression(input: ParseStream) -> Result<String> {
    input.parse::<Token![=]>()?;
    input.fork().parse::<syn::Expr>()?;
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![;]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens.to_string())
}
