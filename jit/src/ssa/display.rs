//! The SSA form as text.

use std::fmt::Write;

use supergen_codegen::ir::{Definitions, Scalar};

use super::{Address, Callee, Graph, Node, Op, Terminator, Value};

impl Graph {
    fn name(&self, value: Value) -> String {
        match self.node(value) {
            Node::Constant(bits) if self.scalar(value) == Scalar::Float => {
                format!("{:?}", f64::from_bits(bits))
            }
            Node::Constant(bits) if (bits as i64).unsigned_abs() < 1 << 32 => (bits as i64).to_string(),
            Node::Constant(bits) => format!("{bits:#x}"),
            Node::Stack(at) => format!("{:?}{:+}", at.root, at.offset).to_lowercase(),
            Node::Vm => "vm".into(),
            _ => format!("v{}", value.0),
        }
    }

    fn names(&self, values: impl IntoIterator<Item = Value>) -> String {
        values.into_iter().map(|value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn place(&self, Address { base, offset }: Address) -> String {
        format!("[{}{offset:+}]", self.name(base))
    }

    fn describe(&self, op: &Op, definitions: &Definitions) -> String {
        match op {
            Op::Compute(value) => {
                let operator = match self.node(*value) {
                    Node::Unary(operator, ..) => format!("{operator:?}"),
                    Node::Binary(operator, ..) => format!("{operator:?}"),
                    _ => "select".into(),
                };
                let operator = operator.split('(').next().unwrap_or_default().to_lowercase();
                format!("{} = {operator} {}", self.name(*value), self.names(self.node(*value).operands()))
            }
            Op::Load { result, address, .. } => {
                format!("{} = load {}", self.name(*result), self.place(*address))
            }
            Op::Store { address, value } => format!("store {}, {}", self.place(*address), self.name(*value)),
            Op::Checked { result, operator, operands, overflow, .. } => format!(
                "{} = {operator:?} {} else b{}",
                self.name(*result),
                self.names(*operands),
                overflow.0
            )
            .to_lowercase(),
            Op::Guard { condition, expected, failure } => {
                format!(
                    "guard {}{} else b{}",
                    if *expected { "" } else { "!" },
                    self.name(*condition),
                    failure.0
                )
            }
            Op::CheckNativeStack { full } => format!("check native stack else b{}", full.0),
            Op::Call { callee, arguments, results } => {
                let callee = match *callee {
                    Callee::Extern(function) => definitions[function].name.clone(),
                    Callee::Compiled(code) => self.name(code),
                };
                format!(
                    "({}) = call {callee}({})",
                    self.names(results.iter().copied()),
                    self.names(arguments.iter().copied())
                )
            }
        }
    }

    /// Every reachable block.
    pub fn listing(&self, definitions: &Definitions) -> String {
        let mut text = String::new();
        for ((index, block), _) in
            self.blocks.iter().enumerate().zip(self.reachable()).filter(|(_, reached)| *reached)
        {
            let end = match &block.terminator {
                Terminator::Open => "unreachable".into(),
                Terminator::Jump(target, arguments) => {
                    format!("jump b{}({})", target.0, self.names(arguments.iter().copied()))
                }
                Terminator::Branch(condition, yes, no) => {
                    format!("branch {}, b{}, b{}", self.name(*condition), yes.0, no.0)
                }
                Terminator::Switch(value, cases, otherwise) => {
                    let cases: String =
                        cases.iter().map(|(key, target)| format!("{key}: b{}, ", target.0)).collect();
                    format!("switch {} {{ {cases}_: b{} }}", self.name(*value), otherwise.0)
                }
                Terminator::Return(value) => format!("return {}", self.name(*value)),
            };
            let _ = writeln!(
                text,
                "b{index}({}):{}",
                self.names(block.parameters.iter().copied()),
                if block.cold { " cold" } else { "" }
            );
            for line in block.ops.iter().map(|op| self.describe(op, definitions)).chain([end]) {
                let _ = writeln!(text, "    {line}");
            }
        }
        text
    }
}
