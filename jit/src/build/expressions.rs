//! Partial evaluation of the DSL: what is constant is computed now, and the rest becomes SSA.
//!
//! Each function gives `None` if control does not come out of the expression.

use supergen_codegen::ir::{
    Binary, Body, Context, Expr, ExprKind, FunctionId, Place, Scalar, Stability, Type,
};

use super::Builder;
use super::memory::{Access, AccessKind, read_scalar};
use super::state::{ElementType, Flow};
use crate::ssa::{Node, Value, WORD};

fn scalar_of(expr: &Expr) -> Scalar {
    expr.ty.scalar().unwrap_or(WORD)
}

impl Builder<'_> {
    /// What a statement evaluates to.
    pub(super) fn unit(&mut self) -> Value {
        self.graph.word(0)
    }

    /// Evaluates `body`, with `arguments` as its first locals.
    pub(super) fn evaluate_body(
        &mut self,
        flow: &mut Flow,
        body: &Body,
        arguments: &[Value],
    ) -> Option<Value> {
        self.within(flow, body, arguments, Self::evaluate)
    }

    pub(super) fn within(
        &mut self,
        flow: &mut Flow,
        body: &Body,
        arguments: &[Value],
        run: fn(&mut Self, &mut Flow, &Expr) -> Option<Value>,
    ) -> Option<Value> {
        let base = flow.temporaries.len();
        flow.temporaries.extend(arguments.iter().copied().map(Some));
        flow.temporaries.resize(base + body.locals, None);
        let outer = std::mem::replace(&mut self.locals, base);
        let result = run(self, flow, &body.expr);
        self.locals = outer;
        flow.temporaries.truncate(base);
        result
    }

    /// Calls one of a representation's functions, which always return.
    pub(super) fn apply(&mut self, flow: &mut Flow, function: FunctionId, argument: Value) -> Value {
        let result = self.evaluate_body(flow, &self.definitions[function].body, &[argument]);
        result.expect("a representation's functions have no guards")
    }

    /// The bits of the expression's value.
    pub(super) fn bits(&mut self, flow: &mut Flow, expr: &Expr) -> Option<Value> {
        let value = self.evaluate(flow, expr)?;
        Some(self.materialize(flow, value))
    }

    pub(super) fn evaluate(&mut self, flow: &mut Flow, expr: &Expr) -> Option<Value> {
        let scalar = scalar_of(expr);
        Some(match &expr.kind {
            ExprKind::Literal(bits) => self.graph.constant(scalar, *bits),
            ExprKind::Constant(id) => {
                // The bindings cannot hold an address.
                self.escaped |= scalar == Scalar::Pointer;
                let bits = self.bindings.constants[id.0];
                self.graph.constant(scalar, if let Scalar::Int(int) = scalar { int.wrap(bits) } else { bits })
            }
            ExprKind::SizeOf(id) => self.graph.word(self.bindings.structs[id.0].size as u64),
            ExprKind::Operand(index) => {
                let bits = self.operand(*index);
                self.graph.constant(scalar, bits)
            }
            ExprKind::Input(index) => self.input(flow, *index),
            ExprKind::Group(side) => self.group_address(*side),
            ExprKind::Context(Context::Vm) => self.graph.floating(Node::Vm, WORD),
            ExprKind::Context(Context::Next) => self.graph.word(self.step().next as u64),
            ExprKind::Context(Context::Cache | Context::Site) => self.graph.word(self.cache_address() as u64),
            ExprKind::Read(place) => self.read(flow, place, expr)?,
            ExprKind::Address(place) => self.access(flow, place, &expr.ty, true)?.pointer,
            ExprKind::Assign(place, value) => {
                let stored = self.evaluate(flow, value)?;
                self.assign(flow, place, &value.ty, stored)?;
                self.unit()
            }
            ExprKind::Unary(operator, a) => {
                let operand = self.bits(flow, a)?;
                self.graph.unary(flow.block, *operator, scalar_of(a), operand)
            }
            ExprKind::Binary(operator, a, b) => {
                let (left, right) = (self.bits(flow, a)?, self.bits(flow, b)?);
                self.graph.binary(flow.block, *operator, scalar_of(a), left, right)
            }
            ExprKind::Checked(operator, a, b) => {
                let Scalar::Int(int) = scalar else { unreachable!("the checker allows only integers") };
                let operands = [self.bits(flow, a)?, self.bits(flow, b)?];
                self.checked(flow, *operator, int, operands)?
            }
            ExprKind::Expect(_, condition) => self.evaluate(flow, condition)?,
            ExprKind::Call(function, arguments) => {
                let arguments = arguments
                    .iter()
                    .map(|argument| self.evaluate(flow, argument))
                    .collect::<Option<Vec<_>>>()?;
                self.evaluate_body(flow, &self.definitions[*function].body, &arguments)?
            }
            ExprKind::Extern(function, arguments) => {
                let arguments =
                    arguments.iter().map(|argument| self.bits(flow, argument)).collect::<Option<Vec<_>>>()?;
                self.call_extern(flow, *function, arguments)?
            }
            ExprKind::Box(repr, payload) => {
                let payload = self.evaluate(flow, payload)?;
                self.boxed(*repr, payload)
            }
            ExprKind::Unbox(repr, value) => {
                let value = self.evaluate(flow, value)?;
                self.unbox(flow, *repr, value)?
            }
            ExprKind::Block(all) => {
                let last =
                    all.iter().try_fold(None, |_, statement| self.evaluate(flow, statement).map(Some))?;
                last.filter(|_| expr.ty != Type::Unit).unwrap_or_else(|| self.unit())
            }
            ExprKind::If(condition, yes, no) => self.choose(flow, condition, [yes, no])?,
            ExprKind::While(condition, body) => self.repeat(flow, condition, body)?,
            ExprKind::Guard(condition) => self.require(flow, condition)?,
            ExprKind::Goto(operand) => {
                let target = self.step().pc.wrapping_add_signed(self.operand(*operand) as isize);
                self.complete(flow, target)?
            }
            ExprKind::Transfer(target) => {
                let target = self.bits(flow, target)?;
                self.transfer(flow, target)?
            }
            ExprKind::Halt => self.leave_to_interpreter(flow)?,
        })
    }

    fn read(&mut self, flow: &mut Flow, place: &Place, expr: &Expr) -> Option<Value> {
        match place {
            Place::Local(index) => flow.temporaries[self.locals + index],
            Place::Output(index) => Some(self.output(flow, *index)),
            Place::Fp => Some(flow.fp),
            Place::Sp => Some(flow.sp),
            Place::Field(base, structure, field)
                if matches!(base.kind, ExprKind::Context(Context::Cache)) =>
            {
                let address = self.cache_address() + self.bindings.structs[structure.0].offsets[*field];
                // SAFETY: it is a field of the cache of the site being compiled.
                Some(self.graph.constant(scalar_of(expr), unsafe { read_scalar(address, scalar_of(expr)) }))
            }
            _ => {
                let access = self.access(flow, place, &expr.ty, false)?;
                Some(self.load(flow, access))
            }
        }
    }

    fn assign(&mut self, flow: &mut Flow, place: &Place, ty: &Type, value: Value) -> Option<()> {
        match place {
            Place::Local(index) => flow.temporaries[self.locals + index] = Some(value),
            Place::Output(index) => flow.temporaries[*index] = Some(value),
            Place::Fp => flow.fp = value,
            Place::Sp => flow.sp = value,
            _ => {
                let access = self.access(flow, place, ty, false)?;
                self.store(flow, access, value);
            }
        }
        Some(())
    }

    /// Locates a place in memory that holds a `ty`, or with `for_address`, that a `ty` points to.
    fn access(&mut self, flow: &mut Flow, place: &Place, ty: &Type, for_address: bool) -> Option<Access> {
        let ty = if let (Type::Pointer(target), true) = (ty, for_address) { target } else { ty };
        let scalar = ty.scalar().unwrap_or(WORD);
        let element = |pointer, inline| Access {
            pointer,
            scalar,
            stability: Stability::Mutable,
            kind: AccessKind::Element(ElementType::of(ty, scalar), inline),
        };
        Some(match place {
            Place::Field(base, structure, index) => {
                let (base, field) = (self.bits(flow, base)?, &self.definitions[*structure].fields[*index]);
                let pointer = self.offset(flow, base, self.bindings.structs[structure.0].offsets[*index]);
                if field.array {
                    self.inline_arrays.insert(pointer);
                }
                Access {
                    pointer,
                    scalar,
                    stability: field.stability,
                    kind: AccessKind::Field(*structure, *index),
                }
            }
            Place::Element(base, index) => {
                let (base, index) = (self.bits(flow, base)?, self.bits(flow, index)?);
                let size =
                    if let Type::Struct(id) = ty { self.bindings.structs[id.0].size } else { scalar.size() };
                let size = self.graph.word(size as u64);
                let bytes = self.graph.binary(flow.block, Binary::Multiply, WORD, index, size);
                let is_fixed = self.graph.as_constant(bytes).is_some();
                // An address that is no longer known could be any cell from there on.
                if let Some(from) = self.graph.as_location(base).filter(|_| !is_fixed) {
                    self.spill(flow, |at| at.root == from.root && at.offset >= from.offset);
                }
                element(
                    self.graph.binary(flow.block, Binary::Add, WORD, base, bytes),
                    is_fixed && self.inline_arrays.contains(&base),
                )
            }
            Place::Slot(slots, index) => {
                let index = self.bits(flow, index)?;
                element(
                    self.evaluate_body(
                        flow,
                        &self.definitions[self.definitions[*slots].address].body,
                        &[index],
                    )?,
                    false,
                )
            }
            Place::Local(_) | Place::Output(_) | Place::Fp | Place::Sp => unreachable!("it is not in memory"),
        })
    }
}
