//! The oracle's meaning for each kind of expression.

use std::mem;

use supergen_codegen::fuse::plan::Symbol;
use supergen_codegen::ir::*;

use super::memory::{Route, Tracked};
use super::oracle::{Event, Oracle, Source, Stop};
use super::samples::scramble;

/// A site's handler and the engine's bytes, which no definition touches.
const HEADER_SIZE: u64 = 12;

type Outcome = Result<Tracked, Stop>;

fn scalar(ty: &Type) -> Scalar {
    ty.scalar().expect("operands and places have values")
}

/// Brings bits into the form in which constants of `ty` are held.
fn normalise(ty: &Type, bits: u64) -> u64 {
    match scalar(ty) {
        Scalar::Int(int) => int.wrap(bits),
        Scalar::Bool => bits & 1,
        _ => bits,
    }
}

impl<'w> Oracle<'w> {
    pub fn body(&mut self, body: &'w Body, mut locals: Vec<Tracked>) -> Outcome {
        locals.resize(body.locals, Tracked::default());
        self.evaluate(&body.expr, &mut locals)
    }

    fn call(&mut self, function: FunctionId, argument: Tracked) -> Outcome {
        self.body(&self.world.definitions[function].body, vec![argument])
    }

    fn evaluate_all(&mut self, all: &'w [Expr], locals: &mut [Tracked]) -> Result<Vec<Tracked>, Stop> {
        all.iter().map(|expr| self.evaluate(expr, locals)).collect()
    }

    fn evaluate(&mut self, expr: &'w Expr, locals: &mut [Tracked]) -> Outcome {
        let definitions = self.world.definitions;
        let bits = match &expr.kind {
            ExprKind::Literal(bits) => *bits,
            ExprKind::Constant(id) => self.world.symbols[&Symbol::Constant(*id)],
            ExprKind::SizeOf(id) => self.world.symbols[&Symbol::SizeOf(*id)],
            ExprKind::Operand(index) => return self.operand(*index),
            ExprKind::Input(index) => return Ok(self.inputs[*index]),
            ExprKind::Group(side) => {
                let instruction = self.instruction();
                let items = if *side == Side::Inputs { &instruction.inputs } else { &instruction.outputs };
                self.exposed = true;
                self.bottom + self.width() * items.group.as_ref().map_or(0, |group| group.position as u64)
            }
            ExprKind::Context(Context::Vm) => self.world.arena.vm,
            ExprKind::Context(Context::Next) => self.site().pc + self.site().size,
            ExprKind::Context(Context::Cache) => self.site().pc + self.instruction().cache_offset() as u64,
            ExprKind::Context(Context::Site) => self.site().pc,
            ExprKind::Read(place) => return self.read(place, &expr.ty, locals),
            ExprKind::Address(place) => return Ok(self.locate(place, locals)?.0),
            ExprKind::Assign(place, value) => return self.assign(place, value, locals),
            ExprKind::Unary(operator, operand) => {
                let value = self.evaluate(operand, locals)?;
                return Ok(Tracked { bits: operator.fold(scalar(&operand.ty), value.bits), ..value });
            }
            ExprKind::Binary(operator, a, b) | ExprKind::Checked(operator, a, b) => {
                let (x, y) = (self.evaluate(a, locals)?, self.evaluate(b, locals)?);
                if let (ExprKind::Checked(..), Scalar::Int(int)) = (&expr.kind, scalar(&a.ty)) {
                    let fits = !operator.overflows(int, x.bits, y.bits);
                    self.guard(Tracked { bits: fits.into(), inputs: x.inputs | y.inputs })?;
                }
                return self.binary(*operator, scalar(&a.ty), x, y);
            }
            ExprKind::Expect(_, condition) => return self.evaluate(condition, locals),
            ExprKind::Call(function, arguments) => {
                let arguments = self.evaluate_all(arguments, locals)?;
                return self.body(&definitions[*function].body, arguments);
            }
            ExprKind::Extern(function, arguments) => {
                return self
                    .evaluate_all(arguments, locals)
                    .and_then(|arguments| self.call_extern(*function, &arguments));
            }
            ExprKind::Box(repr, payload) => {
                return self.evaluate(payload, locals).and_then(|payload| self.make(*repr, payload));
            }
            ExprKind::Unbox(repr, value) => {
                return self.evaluate(value, locals).and_then(|value| self.unbox(*repr, value));
            }
            ExprKind::Block(all) => {
                return all.iter().try_fold(Tracked::default(), |_, expr| self.evaluate(expr, locals));
            }
            ExprKind::If(condition, then, otherwise) => {
                let test = self.evaluate(condition, locals)?;
                self.conditions |= test.inputs;
                self.run.progress.1 += usize::from(test.bits != 0 && expr.as_conjunction().is_some());
                let value = self.evaluate(if test.bits != 0 { then } else { otherwise }, locals)?;
                return Ok(Tracked { inputs: value.inputs | test.inputs, ..value });
            }
            ExprKind::While(condition, body) => loop {
                let test = self.evaluate(condition, locals)?;
                if test.bits == 0 {
                    break 0;
                }
                self.fuel = self.fuel.checked_sub(1).ok_or(Stop::Invalid(test.inputs))?;
                self.evaluate(body, locals)?;
            },
            ExprKind::Guard(condition) => {
                return self.evaluate(condition, locals).and_then(|holds| self.guard(holds));
            }
            ExprKind::Goto(operand) => return Err(Stop::Goto(*operand)),
            ExprKind::Transfer(target) => return Err(Stop::Left(self.evaluate(target, locals)?.bits)),
            ExprKind::Halt => return Err(Stop::Left(self.site().pc + self.site().size)),
        };
        Ok(bits.into())
    }

    fn binary(&mut self, operator: Binary, ty: Scalar, x: Tracked, y: Tracked) -> Outcome {
        let inputs = x.inputs | y.inputs;
        if operator.compares() {
            self.run.hints.extend([x.bits, y.bits]);
        } else if ty == Scalar::Float
            && x.bits != y.bits
            && [x, y].iter().all(|x| f64::from_bits(x.bits).is_nan())
        {
            // Which of two NaNs comes out is the compiler's choice.
            return Err(Stop::Invalid(inputs));
        }
        Ok(Tracked { bits: operator.fold(ty, x.bits, y.bits).ok_or(Stop::Invalid(inputs))?, inputs })
    }

    fn guard(&mut self, holds: Tracked) -> Outcome {
        if holds.bits == 0 {
            return Err(Stop::Failed(holds.inputs));
        }
        self.run.progress.1 += 1;
        Ok(holds)
    }

    pub fn make(&mut self, repr: ReprId, payload: Tracked) -> Outcome {
        let outer = mem::replace(&mut self.boxing, true);
        let value = self.call(self.world.definitions[repr].make, payload)?;
        self.boxing = outer;
        self.payloads.insert((repr, value.bits), payload.bits);
        Ok(Tracked { inputs: payload.inputs, ..value })
    }

    fn unbox(&mut self, id: ReprId, value: Tracked) -> Outcome {
        let (repr, boxed) = (&self.world.definitions[id], self.payloads.get(&(id, value.bits)).copied());
        let test = self.call(repr.test, value)?;
        match boxed {
            // A float that went to the heap fails its own test, unless the handler never boxed it.
            Some(bits) if test.bits == 0 && self.site().arm.is_some() => {
                self.may_end(self.site().pc, true);
                Ok(Tracked { bits, ..value })
            }
            Some(_) if test.bits == 0 => Err(Stop::Invalid(value.inputs)),
            _ => {
                self.guard(test)?;
                let payload = self.call(repr.unbox, value)?;
                if boxed.is_some_and(|bits| bits != payload.bits) {
                    Err(Stop::Invalid(value.inputs))
                } else {
                    Ok(payload)
                }
            }
        }
    }

    pub fn operand(&mut self, index: usize) -> Outcome {
        let operand = &self.instruction().operands[index];
        self.load((self.site().pc + operand.offset as u64).into(), &operand.ty, Route::Final)
    }

    /// The address of a place in memory.
    fn locate(&mut self, place: &'w Place, locals: &mut [Tracked]) -> Result<(Tracked, Route), Stop> {
        let definitions = self.world.definitions;
        let moved = |base: Tracked, by: u64, inputs| Tracked {
            bits: base.bits.wrapping_add(by),
            inputs: base.inputs | inputs,
        };
        match place {
            Place::Field(base, id, field) => {
                let address = moved(
                    self.evaluate(base, locals)?,
                    self.world.symbols[&Symbol::FieldOffset(*id, *field)],
                    0,
                );
                let is_final = definitions[*id].fields[*field].stability == Stability::Final;
                Ok((address, if is_final { Route::Final } else { Route::Other }))
            }
            Place::Element(pointer, index) => {
                let size = match &pointer.ty {
                    Type::Pointer(target) if let Type::Struct(id) = **target => {
                        self.world.symbols[&Symbol::SizeOf(id)]
                    }
                    Type::Pointer(target) => scalar(target).size() as u64,
                    _ => unreachable!("only pointers have elements"),
                };
                let (base, index) = (self.evaluate(pointer, locals)?, self.evaluate(index, locals)?);
                Ok((moved(base, index.bits.wrapping_mul(size), index.inputs), Route::Other))
            }
            Place::Slot(slots, index) => {
                let index = self.evaluate(index, locals)?;
                let address = self.call(definitions[*slots].address, index)?;
                // Each index has one address of its own.
                let clashes = |&(other, i, a): &(_, u64, u64)| {
                    other == *slots && (i == index.bits) != (a == address.bits)
                };
                if self.slots.iter().any(clashes) {
                    return Err(Stop::Invalid(address.inputs));
                }
                self.slots.push((*slots, index.bits, address.bits));
                Ok((address, Route::Slot(*slots)))
            }
            _ => unreachable!("registers and variables have no address"),
        }
    }

    fn read(&mut self, place: &'w Place, ty: &'w Type, locals: &mut [Tracked]) -> Outcome {
        match place {
            Place::Local(index) => Ok(locals[*index]),
            Place::Output(index) => Ok(self.outputs[*index]),
            Place::Fp => Ok(self.fp.into()),
            Place::Sp => {
                self.exposed = true;
                Ok(self.sp.into())
            }
            _ => self.locate(place, locals).and_then(|(address, route)| self.load(address, ty, route)),
        }
    }

    fn assign(&mut self, place: &'w Place, expr: &'w Expr, locals: &mut [Tracked]) -> Outcome {
        let value = self.evaluate(expr, locals)?;
        match place {
            Place::Local(index) => locals[*index] = value,
            Place::Output(index) => self.outputs[*index] = value,
            Place::Fp => {
                self.fp = value.bits;
                self.slots.clear();
            }
            Place::Sp => {
                if self.instruction().diverges && !mem::replace(&mut self.exposed, true) {
                    self.pop_to(self.bottom);
                }
                // A handler that caches the top of the stack reads it.
                self.check(
                    Tracked { bits: value.bits.wrapping_sub(self.width()), ..value },
                    self.width() as usize,
                    Route::Stack,
                )?;
                (self.sp, self.exposed) = (value.bits, true);
            }
            _ => self
                .locate(place, locals)
                .and_then(|(address, route)| self.store(address, &expr.ty, route, value))?,
        }
        Ok(value)
    }

    /// Refuses an address that machine code could not use, or that no real pointer would hold.
    fn check(&self, address: Tracked, size: usize, route: Route) -> Result<(), Stop> {
        let (arena, at) = (self.world.arena, address.bits);
        let in_own_site =
            self.site.is_some_and(|site| (site.pc + HEADER_SIZE..site.pc + site.size).contains(&at));
        let allowed = arena.all.contains(&at)
            && at.is_multiple_of(size as u64)
            && !arena.engine.contains(&at)
            && (!arena.code.contains(&at) || in_own_site)
            && (!arena.stack.contains(&at) || route == Route::Stack || self.exposed);
        if allowed { Ok(()) } else { Err(Stop::Invalid(address.inputs)) }
    }

    fn choose(&mut self, source: Source, ty: &'w Type) -> Tracked {
        let default = || match source {
            Source::Raises(_) => 0,
            _ => self.world.samples.draw(self.world, ty, false, scramble((self.choices.seed, source))),
        };
        let bits = self.choices.chosen.get(&source).copied().unwrap_or_else(default);
        self.run.inputs.push((source, ty));
        Tracked { bits: normalise(ty, bits), inputs: 1 << ((self.run.inputs.len() - 1) % 64) }
    }

    pub fn load(&mut self, address: Tracked, ty: &'w Type, route: Route) -> Outcome {
        let size = scalar(ty).size();
        self.check(address, size, route)?;
        if !self.memory.is_defined(address.bits, size) {
            let value = self.choose(Source::Memory(self.world.arena.relative(address.bits)), ty);
            self.memory.define(address.bits, size, value);
        }
        let value =
            self.memory.load(address.bits, size, route).filter(|value| *ty != Type::Bool || value.bits < 2);
        let value = value.ok_or(Stop::Invalid(address.inputs))?;
        Ok(Tracked { bits: normalise(ty, value.bits), inputs: value.inputs | address.inputs })
    }

    pub fn store(&mut self, address: Tracked, ty: &Type, route: Route, value: Tracked) -> Result<(), Stop> {
        let size = scalar(ty).size();
        self.check(address, size, route)?;
        // A `box` that allocates inline leaves memory different for each boxing that is saved.
        let stored = self.memory.store(address.bits, size, route, value).filter(|()| !self.boxing);
        stored.ok_or(Stop::Invalid(address.inputs))
    }

    fn call_extern(&mut self, id: ExternId, arguments: &[Tracked]) -> Outcome {
        let (function, arena) = (&self.world.definitions[id], self.world.arena);
        let (effects, words) =
            (function.effects, arguments.iter().map(|argument| argument.bits).collect::<Vec<_>>());
        let hash = scramble((id, words.iter().map(|word| arena.relative(*word)).collect::<Vec<_>>()));
        if !effects.is_pure() && !self.boxing {
            let saves = effects.saves_registers();
            let registers = saves.then(|| [self.site().pc + self.site().size, self.sp, self.fp]);
            let memory = self.memory.expectations(|address| saves || !arena.stack.contains(&address));
            self.exposed |= saves;
            self.run.events.push(Event { function: id, arguments: words.clone(), registers, memory });
        }
        if effects.transfers || effects.raises && self.choose(Source::Raises(hash), &Type::Bool).bits != 0 {
            self.run.results.insert((id, words), None);
            return Err(Stop::Left(arena.landing(0)));
        }
        let result = match &function.result {
            Type::Unit => Tracked::default(),
            _ if self.boxing => arena.object(hash | 1 << 4).into(),
            ty => self.choose(Source::Result(hash), ty),
        };
        self.run.results.insert((id, words), Some(result.bits));
        Ok(result)
    }
}
