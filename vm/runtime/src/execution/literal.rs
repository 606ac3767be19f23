//! Building the objects that a unit's literals describe.

use dashu_int::{IBig, UBig};
use superrb_bytecode::{BigLiteral, Literal, LiteralId};

use crate::{Array, Hash, Iseq, Range, Result, Str, Value, Vm, symbol};

impl Iseq {
    /// The literal, if it has been built.
    pub(crate) fn built_literal(self, vm: &Vm, id: LiteralId) -> Option<Value> {
        self.loaded(vm).literals[id.0 as usize].get()
    }

    pub(crate) fn literal(self, vm: &mut Vm, id: LiteralId) -> Result {
        if let Some(built) = self.built_literal(vm, id) {
            return Ok(built);
        }
        let value = vm.build_literal(&self.optimized(vm).literals[id.0 as usize])?;
        self.loaded(vm).literals[id.0 as usize].set(Some(value));
        vm.write_barrier(*self);
        Ok(value)
    }
}

fn big_integer(literal: &BigLiteral) -> IBig {
    let bytes: Vec<u8> = literal.digits.iter().flat_map(|digit| digit.to_le_bytes()).collect();
    let magnitude = IBig::from(UBig::from_le_bytes(&bytes));
    if literal.negative { -magnitude } else { magnitude }
}

impl Vm {
    /// Builds a frozen object. The core object builds those of classes that the runtime does not know.
    pub fn build_literal(&mut self, literal: &Literal) -> Result {
        let value = match literal {
            Literal::Nil => Value::NIL,
            Literal::Boolean(which) => (*which).into(),
            Literal::Integer(n) => self.integer(*n),
            Literal::BigInteger(n) => self.big_integer(big_integer(n)),
            Literal::Float(x) => self.float(*x),
            Literal::Symbol(name) => (*name).into(),
            Literal::String(bytes, encoding) => {
                let string = Str::encoded(self, bytes, *encoding).intern(self);
                // Copies inherit the answer.
                string.validity(self);
                *string
            }
            Literal::Rational(parts) => {
                let parts = [&parts.0, &parts.1].map(|part| self.big_integer(big_integer(part)));
                self.call(self.core, symbol!("rational_literal"), &parts)?
            }
            Literal::Imaginary(part) => {
                let part = self.build_literal(part)?;
                self.call(self.core, symbol!("imaginary_literal"), &[part])?
            }
            Literal::Regexp(source, encoding, options) => self.call(
                self.core,
                symbol!("regexp_literal"),
                &[*Str::encoded(self, source, *encoding), i32::from(*options).into()],
            )?,
            Literal::Range(ends, exclusive) => {
                let (first, last) = (self.build_literal(&ends.0)?, self.build_literal(&ends.1)?);
                *Range::new(self, first, last, *exclusive)
            }
            Literal::Array(items) => {
                let array = Array::with_capacity(self, items.len());
                for item in items {
                    let item = self.build_literal(item)?;
                    array.push(self, item);
                }
                *array
            }
            Literal::Hash(pairs) => {
                let hash = Hash::with_capacity(self, pairs.len());
                for (key, value) in pairs {
                    let (key, value) = (self.build_literal(key)?, self.build_literal(value)?);
                    hash.insert(self, key, value)?;
                }
                *hash
            }
            Literal::ConstantPath(names) => *Array::collect(self, names.iter().copied()),
        };
        value.freeze();
        Ok(value)
    }
}
