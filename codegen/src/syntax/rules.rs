//! The grammar of peephole rules.

use syn::parse::ParseStream;
use syn::token::Paren;
use syn::{Result, Token, parenthesized};

use super::tree::{Destination, Mention, Rule, RuleOperand};
use super::{Parser, at_keyword, keyword, list};

impl Parser {
    /// `: pattern if condition => replacement`
    pub(super) fn rule(self, input: ParseStream) -> Result<Rule> {
        input.parse::<Token![:]>()?;
        let mut pattern = vec![vec![self.mention(input)?]];
        while !input.peek(Token![=>]) && !at_keyword(input, "if") {
            if input.parse::<Option<Token![|]>>()?.is_some() {
                let alternative = self.mention(input)?;
                pattern.last_mut().expect("it starts with one").push(alternative);
            } else if input.parse::<Option<Token![,]>>()?.is_some() {
                pattern.push(vec![self.mention(input)?]);
            } else {
                return Err(input.error("expected `,`, `|`, `if` or `=>`"));
            }
        }
        let condition = if keyword(input, "if")? { Some(self.expression(input)?) } else { None };
        input.parse::<Token![=>]>()?;
        let mut replacement = Vec::new();
        while !input.peek(Token![;]) && !input.is_empty() {
            if !replacement.is_empty() {
                input.parse::<Token![,]>()?;
            }
            replacement.push(self.mention(input)?);
        }
        Ok(Rule { pattern, condition, replacement })
    }

    fn mention(self, input: ParseStream) -> Result<Mention> {
        let name = self.name(input)?;
        if !input.peek(Paren) {
            return Ok(Mention { name, operands: None });
        }
        let content;
        parenthesized!(content in input);
        Ok(Mention { name, operands: Some(list(&content, |input| self.rule_operand(input))?) })
    }

    fn rule_operand(self, input: ParseStream) -> Result<RuleOperand> {
        if !input.peek2(Token![->]) {
            return Ok(RuleOperand { value: self.expression(input)?, destination: None });
        }
        let value = self.primary(input)?;
        input.parse::<Token![->]>()?;
        let destination = if keyword(input, "next")? {
            Destination::Next
        } else {
            Destination::Instruction(self.mention(input)?)
        };
        Ok(RuleOperand { value, destination: Some(destination) })
    }
}
