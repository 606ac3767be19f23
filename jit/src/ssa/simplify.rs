//! Making pure operations: each is folded, simplified or shared with an earlier one where it can be.

use supergen_codegen::ir::{Binary, Scalar, Unary};

use super::{BlockId, Graph, Node, Op, Value, is_word};

impl Graph {
    fn compute(&mut self, block: BlockId, node: Node, scalar: Scalar) -> Value {
        self.computed.get(self, block, &node).unwrap_or_else(|| {
            let value = self.add(node, scalar);
            self[block].ops.push(Op::Compute(value));
            self.computed.insert(block, node, value);
            value
        })
    }

    /// Notes that the bits of `value` under `mask` are `bits`, from `block` on.
    pub fn note_tag(&mut self, block: BlockId, value: Value, mask: u64, bits: u64) {
        self.tags.insert(block, value, (mask, bits));
    }

    pub fn unary(&mut self, block: BlockId, operator: Unary, scalar: Scalar, a: Value) -> Value {
        let result = operator.result(scalar);
        match (operator, self.node(a)) {
            (_, Node::Constant(bits)) => self.constant(result, operator.fold(scalar, bits)),
            (Unary::Cast(target), _) if target == scalar || is_word(target) && is_word(scalar) => a,
            (Unary::Not, Node::Unary(Unary::Not, _, inner)) => inner,
            _ => self.compute(block, Node::Unary(operator, scalar, a), result),
        }
    }

    pub fn binary(&mut self, block: BlockId, operator: Binary, scalar: Scalar, a: Value, b: Value) -> Value {
        let result = if operator.compares() { Scalar::Bool } else { scalar };
        if let (Some(x), Some(y)) = (self.as_constant(a), self.as_constant(b))
            && let Some(bits) = operator.fold(scalar, x, y)
        {
            return self.constant(result, bits);
        }
        if scalar == Scalar::Float {
            return self.compute(block, Node::Binary(operator, scalar, a, b), result);
        }
        // One spelling for each test, so that settling it settles its negation too.
        if operator == Binary::NotEqual {
            let equal = self.binary(block, Binary::Equal, scalar, a, b);
            return self.unary(block, Unary::Not, Scalar::Bool, equal);
        }
        let commutes = matches!(
            operator,
            Binary::Add | Binary::Multiply | Binary::And | Binary::Or | Binary::Xor | Binary::Equal
        );
        let (a, b) = if commutes && self.as_constant(a).is_some() { (b, a) } else { (a, b) };
        let simpler = match self.as_constant(b) {
            Some(constant) => self.with_constant(block, operator, scalar, a, constant),
            None if a == b && operator == Binary::Equal => Some(self.constant(Scalar::Bool, 1)),
            None => None,
        };
        simpler.unwrap_or_else(|| self.compute(block, Node::Binary(operator, scalar, a, b), result))
    }

    /// A simpler form of an integer operation whose right operand is `constant`.
    fn with_constant(
        &mut self,
        block: BlockId,
        operator: Binary,
        scalar: Scalar,
        a: Value,
        constant: u64,
    ) -> Option<Value> {
        use Binary::*;
        Some(match (operator, self.node(a)) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, _) if constant == 0 => a,
            (Subtract, _) if is_word(scalar) => {
                let negated = self.word(constant.wrapping_neg());
                self.binary(block, Add, scalar, a, negated)
            }
            // The roots are aligned, and are not null.
            (Add, Node::Stack(at)) => self.stack(at.plus(i32::try_from(constant as i64).ok()?)),
            (And, Node::Stack(at)) if constant < 8 => self.word(at.offset as u64 & constant),
            (And, Node::Stack(at)) if !constant < 8 => self.stack(at.plus(-(at.offset & !constant as i32))),
            (Equal, Node::Stack(_)) if constant < 4096 => self.constant(Scalar::Bool, 0),
            (Or, Node::Stack(at)) if constant < 8 => self.stack(at.plus(!at.offset & constant as i32)),
            (Add, Node::Binary(Add, _, base, addend)) if is_word(scalar) => {
                let sum = self.word(self.as_constant(addend)?.wrapping_add(constant));
                self.binary(block, Add, scalar, base, sum)
            }
            (_, Node::Select(condition, yes, no))
                if self.as_constant(yes).and(self.as_constant(no)).is_some() =>
            {
                let b = self.constant(scalar, constant);
                let [yes, no] = [yes, no].map(|choice| self.binary(block, operator, scalar, choice, b));
                self.select(block, condition, yes, no)
            }
            (Equal, _) if self.known_bits(block, a).is_some_and(|(mask, bits)| constant & mask != bits) => {
                self.constant(Scalar::Bool, 0)
            }
            (And, _) => match self.known_bits(block, a)? {
                (mask, bits) if constant & !mask == 0 => self.constant(scalar, bits & constant),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// A mask of the bits of `value` that are known, and those bits.
    fn known_bits(&self, block: BlockId, value: Value) -> Option<(u64, u64)> {
        self.tags.get(self, block, &value).or_else(|| {
            let Node::Binary(operator @ (Binary::And | Binary::Or), _, a, b) = self.node(value) else {
                return None;
            };
            let ((mask, bits), constant) = (self.known_bits(block, a)?, self.as_constant(b)?);
            Some((mask, if operator == Binary::And { bits & constant } else { bits | constant & mask }))
        })
    }

    pub fn select(&mut self, block: BlockId, condition: Value, yes: Value, no: Value) -> Value {
        let scalar = self.scalar(yes);
        match (self.truth(block, condition), self.as_constant(yes), self.as_constant(no)) {
            (Some(truth), ..) => [no, yes][usize::from(truth)],
            _ if yes == no => yes,
            (_, Some(1), Some(0)) if scalar == Scalar::Bool => condition,
            (_, Some(0), Some(1)) if scalar == Scalar::Bool => {
                self.unary(block, Unary::Not, scalar, condition)
            }
            _ => self.compute(block, Node::Select(condition, yes, no), scalar),
        }
    }
}
