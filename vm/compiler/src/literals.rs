//! Values that are known when the code is compiled.

use ruby_prism::{Integer, Node, RangeNode};
use superrb_bytecode::{BigLiteral, Insn, Literal, Symbol, sym, tag_float};

use crate::compiler::{Compiler, Want};

fn big(integer: &Integer) -> BigLiteral {
    let (negative, digits) = integer.to_u32_digits();
    BigLiteral { negative, digits: digits.into() }
}

fn integer(integer: &Integer) -> Literal {
    let (negative, digits) = integer.to_u32_digits();
    let magnitude = match *digits {
        [low] => Some(i64::from(low)),
        [low, high] => i64::try_from(u64::from(high) << 32 | u64::from(low)).ok(),
        _ => None,
    };
    match magnitude {
        Some(magnitude) => Literal::Integer(if negative { -magnitude } else { magnitude }),
        None => Literal::BigInteger(big(integer)),
    }
}

/// What is inside parentheses that hold one expression.
pub(crate) fn parenthesized<'pr>(node: &Node<'pr>) -> Option<Node<'pr>> {
    sole_statement(&node.as_parentheses_node()?.body()?)
}

/// The statement of a list that has exactly one.
pub(crate) fn sole_statement<'pr>(node: &Node<'pr>) -> Option<Node<'pr>> {
    let body = node.as_statements_node()?.body();
    body.first().filter(|_| body.len() == 1)
}

fn range_end(node: Option<Node>) -> Option<Literal> {
    match node {
        None | Some(Node::NilNode { .. }) => Some(Literal::Nil),
        Some(node) => node.as_integer_node().map(|node| integer(&node.value())),
    }
}

impl Compiler<'_> {
    /// The value of `node`, if it is a literal that gives the same frozen object each time.
    pub fn immutable(&self, node: &Node) -> Option<Literal> {
        Some(match_node!(node, {
            as_integer_node(node) => integer(&node.value()),
            as_symbol_node(node) => Literal::Symbol(Symbol::new(node.unescaped())),
            as_float_node(node) => Literal::Float(node.value()),
            as_nil_node(_) => Literal::Nil,
            as_true_node(_) => Literal::Boolean(true),
            as_false_node(_) => Literal::Boolean(false),
            as_string_node(string) => return string.is_frozen().then(|| self.text(node))?,
            as_rational_node(node) => {
                Literal::Rational(Box::new((big(&node.numerator()), big(&node.denominator()))))
            },
            as_imaginary_node(node) => Literal::Imaginary(Box::new(self.immutable(&node.numeric())?)),
            as_regular_expression_node(node) => self.regexp_literal(node.unescaped(), node.flags()),
            as_range_node(node) => {
                let ends = (range_end(node.left())?, range_end(node.right())?);
                Literal::Range(Box::new(ends), node.is_exclude_end())
            },
            as_source_line_node(node) => Literal::Integer(node.location().start_line().into()),
            _ => return None,
        }))
    }

    /// The value of `node` where a string is never changed, as in a `when` or a hash's key.
    pub fn read_only(&self, node: &Node) -> Option<Literal> {
        self.immutable(node).or_else(|| self.text(node))
    }

    /// Pushes the value of `node` for such a use.
    pub fn read_only_value(&mut self, node: &Node) {
        match self.read_only(node) {
            Some(literal) => self.put(literal),
            None => self.value(node),
        }
    }

    /// Pushes a frozen literal.
    pub fn put(&mut self, literal: Literal) {
        let insn = match literal {
            Literal::Nil => Insn::Putnil,
            Literal::Boolean(true) => Insn::Puttrue,
            Literal::Boolean(false) => Insn::Putfalse,
            Literal::Integer(n) if let Ok(n) = i32::try_from(n) => Insn::Putinteger { n },
            Literal::Float(x) if tag_float(x).is_some() => Insn::Putfloat { x },
            Literal::Symbol(name) => Insn::Putsymbol { name },
            literal => Insn::Putobject { literal: self.code.literal(literal) },
        };
        self.emit(insn);
    }

    pub fn put_count(&mut self, count: usize) {
        self.put(Literal::Integer(count as i64));
    }

    /// Pushes a fresh copy of a literal.
    pub fn put_copy(&mut self, literal: Literal) {
        let literal = self.code.literal(literal);
        self.emit(Insn::Dupobject { literal });
    }

    pub fn range(&mut self, node: &RangeNode) {
        self.optional(node.left(), Want::Value);
        self.optional(node.right(), Want::Value);
        self.at(&node.location());
        self.emit(Insn::Newrange { exclusive: node.is_exclude_end() });
    }

    /// `__ENCODING__`
    pub fn source_encoding(&mut self) {
        let name = self
            .encoding
            .name()
            .bytes()
            .map(|byte| if byte == b'-' { b'_' } else { byte.to_ascii_uppercase() });
        self.constant(vec![sym::EMPTY, Symbol::new("Encoding"), Symbol::new(name.collect::<Vec<_>>())]);
    }
}
