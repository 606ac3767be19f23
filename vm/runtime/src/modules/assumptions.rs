//! Which definitions break which of the instruction set's assumptions.

use superrb_bytecode::Assumption::{self, *};
use superrb_bytecode::sym::*;

use crate::{ClassId, Module, Symbol, Vm};

const ARITHMETIC: &[Symbol] = &[PLUS, MINUS, MULTIPLY, DIVIDE, MODULO];
const COMPARISONS: &[Symbol] = &[LESS, LESS_EQUAL, GREATER, GREATER_EQUAL, EQUAL];
const SPECIALS: &[ClassId] = &[ClassId::NIL, ClassId::TRUE, ClassId::FALSE, ClassId::SYMBOL];

/// Each assumption holds while these classes answer these names with the core library's methods.
const RESTS_ON: &[(Assumption, &[ClassId], &[Symbol])] = &[
    (IntegerArithmetic, &[ClassId::INTEGER], ARITHMETIC),
    (IntegerComparison, &[ClassId::INTEGER], COMPARISONS),
    (IntegerBits, &[ClassId::INTEGER], &[AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT, INDEX]),
    (FloatArithmetic, &[ClassId::FLOAT], ARITHMETIC),
    (FloatComparison, &[ClassId::FLOAT], COMPARISONS),
    (ArrayAccess, &[ClassId::ARRAY], &[INDEX, INDEX_SET, SHIFT_LEFT]),
    (HashAccess, &[ClassId::HASH], &[INDEX, INDEX_SET]),
    (StringOperators, &[ClassId::STRING], &[EQUAL, INDEX, SHIFT_LEFT]),
    (SpecialEquality, SPECIALS, &[EQUAL]),
    (CaseEquality, SPECIALS, &[CASE_EQUAL]),
    (CaseEquality, &[ClassId::INTEGER, ClassId::STRING], &[CASE_EQUAL]),
    (Interpolation, &[ClassId::INTEGER, ClassId::SYMBOL], &[TO_S]),
];

impl Vm {
    /// Breaks the assumptions that a change to the method `name` of `module` has made false.
    pub(super) fn review_assumptions(&self, module: Module, name: Symbol) {
        // An alias of another core method is a redefinition too.
        let is_original = |class: Module| {
            class.find_method(self, name).is_some_and(|method| {
                method.is_core()
                    && (method.original_name() == name
                        || name == CASE_EQUAL && method.original_name() == EQUAL)
            })
        };
        for &(assumption, classes, _) in RESTS_ON.iter().filter(|(.., names)| names.contains(&name)) {
            if classes
                .iter()
                .map(|&id| self.class(id))
                .any(|class| class.inherits(module) && !is_original(class))
            {
                self.engine.break_assumption(assumption);
            }
        }
        let everywhere = match name {
            NOT_EQUAL => DefaultNotEqual,
            NOT => DefaultNot,
            IS_NIL => DefaultNilTest,
            _ => return,
        };
        if !is_original(module) {
            self.engine.break_assumption(everywhere);
        }
    }
}
