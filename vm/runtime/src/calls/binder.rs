//! The one argument binder: it turns the arguments on the stack into the callee's variables, in place.

use supergen::Pc;
use superrb_bytecode::{KeywordRest, Parameters};

use super::{Block, CallShape, Passed};
use crate::error::arity_text;
use crate::execution::iseq::INDIRECT;
use crate::{Array, Error, Hash, Iseq, Result, Symbol, Unit, UnitKind, Value, Vm, error, raise};

/// What goes in the header of the frame to be pushed.
#[derive(Clone, Copy)]
pub(crate) struct Callee {
    pub this: Value,
    pub routine: Value,
    pub link: Block,
    /// Whether it takes any number of arguments, as a block that is not a lambda does.
    pub lenient: bool,
}

fn keyword_names(unit: &Unit) -> &[Symbol] {
    &unit.locals[unit.parameters.positional()..][..unit.parameters.keywords.len()]
}

impl Iseq {
    /// Where a method starts for a call whose arguments already lie as its first variables must.
    pub(crate) fn direct_entry(self, vm: &Vm, argc: usize, keywords: &[Symbol]) -> Option<Pc> {
        let (unit, parameters) = (self.unit(), &self.unit().parameters);
        let optional = (argc - keywords.len()).checked_sub(parameters.required.into())?;
        let in_place = !parameters.rest
            && parameters.post == 0
            && parameters.keyword_rest == KeywordRest::Absent
            && keywords == keyword_names(unit)
            && (optional == parameters.optional() || optional < parameters.optional() && keywords.is_empty());
        (in_place && self.is_small()).then(|| self.entry_with(vm, optional))
    }

    #[inline(always)]
    fn entry_with(self, vm: &Vm, optional: usize) -> Pc {
        let code = self.code(vm);
        self.unit()
            .parameters
            .optional_entries
            .get(optional)
            .map_or_else(|| code.entry(), |&label| code.pc_of(label))
    }
}

impl Vm {
    /// Pushes a frame for `iseq` if the arguments need no binding and the VM wants no attention.
    #[inline(always)]
    pub(crate) fn enter_directly(
        &mut self,
        call: CallShape,
        iseq: Iseq,
        this: Value,
        routine: Value,
        link: Block,
    ) -> bool {
        let code = iseq.body();
        let is_direct = call.count == usize::from(code.arity.get())
            && code.arity.get() != INDIRECT
            && matches!(call.keywords, Passed::Nothing)
            && (self.sp() as usize) < self.limit.load(std::sync::atomic::Ordering::Relaxed);
        if is_direct {
            let end = call.base.wrapping_add(1 + usize::from(code.locals.get()));
            // SAFETY: code with an arity has a small frame, for which the stack's slack has room.
            unsafe {
                (call.count..code.locals.get().into())
                    .for_each(|index| call.base.add(1 + index).write_volatile(Value::NIL));
                self.push_frame(end, this, routine, link.0, code.entry.get());
            }
        }
        is_direct
    }

    /// Binds the arguments of `call` and pushes a frame for `iseq`.
    pub(crate) fn enter(
        &mut self,
        mut call: CallShape,
        iseq: Iseq,
        callee: Callee,
        block: Block,
    ) -> Result<()> {
        self.poll()?;
        let (unit, parameters) = (iseq.unit(), &iseq.unit().parameters);
        // Packing drops an empty `**`, which then does not keep a lone array from being spread.
        let packed = !parameters.takes_keywords() && call.pack_keywords(self)?;
        if callee.lenient
            && !packed
            && parameters.spreads_array
            && call.count == 1
            && call.keywords == Passed::Nothing
            && let Some(array) = self.try_array(call.arguments()[0])?
        {
            call.spread(self, array)?;
        }
        if packed {
            if parameters.keyword_rest == KeywordRest::Forbidden {
                raise!(self, ARGUMENT_ERROR, "no keywords accepted");
            }
            call.last()
                .and_then(Value::cast::<Hash>)
                .filter(|_| iseq.is_ruby2_keywords())
                .inspect(|hash| hash.mark_as_keywords());
        }
        // The variables, then as much again for keywords on their way to their places.
        let room = call.count.max(unit.locals.len());
        self.check_stack(call.base, 1 + room + iseq.frame_words())?;
        // SAFETY: the stack has that much room, and what is read below has been written first.
        let area = unsafe { std::slice::from_raw_parts_mut(call.base.add(1), room + unit.locals.len()) };

        let optional = self
            .bind(call, area, unit, callee.lenient)
            .map_err(|error| self.blame_callee(error, iseq, callee.routine))?;
        if parameters.block && unit.kind == UnitKind::Block {
            area[parameters.block_position()] = block.to_proc(self).map_or(Value::NIL, Value::from);
        }
        let entry = iseq.entry_with(self, optional);
        // SAFETY: the variables are in place, and the stack has room for the rest of the frame.
        unsafe {
            self.push_frame(
                call.base.add(1 + unit.locals.len()),
                callee.this,
                callee.routine,
                callee.link.0,
                entry,
            )
        };
        Ok(())
    }

    /// Fills in every variable, and says how many optional arguments were given.
    #[inline]
    fn bind(&mut self, call: CallShape, area: &mut [Value], unit: &Unit, lenient: bool) -> Result<usize> {
        let parameters = &unit.parameters;
        let given = call.positional_count();
        let least = usize::from(parameters.required + parameters.post);
        let most = (!parameters.rest).then(|| least + parameters.optional());
        if !lenient && (given < least || most.is_some_and(|most| given > most)) {
            return Err(self.count_error(unit, call, least, most));
        }

        let (variables, scratch) = area.split_at_mut(area.len() - unit.locals.len());
        let keywords = &mut scratch[..parameters.keyword_variables()];
        if !keywords.is_empty() {
            self.gather_keywords(unit, call.keywords, &variables[given..call.count], keywords)?;
        }
        let optional = self.place_positionals(parameters, variables, given);
        let mut others = variables[parameters.positional()..unit.locals.len()].iter_mut();
        keywords.iter().zip(&mut others).for_each(|(&value, variable)| *variable = value);
        others.for_each(|variable| *variable = Value::NIL);
        Ok(optional)
    }

    /// Moves `given` arguments to the positional parameters, padding or dropping as a block does.
    #[inline]
    fn place_positionals(&self, parameters: &Parameters, variables: &mut [Value], given: usize) -> usize {
        let (required, post) = (usize::from(parameters.required), usize::from(parameters.post));
        variables[given.min(required + post)..required + post].fill(Value::NIL);
        let spare = given.saturating_sub(required + post);
        let optional = spare.min(parameters.optional());
        let rest_start = required + optional;
        let rest_end = if parameters.rest { required + spare } else { rest_start };
        let rest = parameters.rest.then(|| Array::from_slice(self, &variables[rest_start..rest_end]));
        if post > 0 {
            variables.copy_within(rest_end..rest_end + post, parameters.positional() - post);
        }
        variables[rest_start..required + parameters.optional()].fill(Value::NIL);
        rest.inspect(|rest| variables[required + parameters.optional()] = **rest);
        optional
    }

    /// Fills `bound` with a value or the absent marker for each keyword parameter, then the others' hash.
    #[inline]
    fn gather_keywords(
        &mut self,
        unit: &Unit,
        passed: Passed,
        values: &[Value],
        bound: &mut [Value],
    ) -> Result<()> {
        let names = keyword_names(unit);
        let mut others = (unit.parameters.keyword_rest == KeywordRest::Collected).then(|| Hash::new(self));
        bound.fill(Value::UNDEF);
        match passed {
            Passed::Nothing => {}
            Passed::Named(given) => {
                for (&name, &value) in given.iter().zip(values) {
                    match names.iter().position(|&held| held == name) {
                        Some(index) => bound[index] = value,
                        None => {
                            _ = others.get_or_insert_with(|| Hash::new(self)).insert(
                                self,
                                name.into(),
                                value,
                            )?
                        }
                    }
                }
            }
            // A copy with the named keys removed needs no key to be hashed again, and so no call.
            Passed::Hash => {
                if let Some(given) = values[0].cast::<Hash>() {
                    let mut named = 0;
                    for (&name, slot) in names.iter().zip(&mut *bound) {
                        *slot = given.get(self, name.into())?.inspect(|_| named += 1).unwrap_or(Value::UNDEF);
                    }
                    if named < given.len() {
                        let rest = *others.insert(given.copy(self));
                        names.iter().try_for_each(|&name| rest.remove(self, name.into()).map(drop))?;
                    }
                }
            }
        }
        let mut missing = (0..names.len())
            .filter(|&index| unit.parameters.keywords[index] && bound[index] == Value::UNDEF)
            .peekable();
        if missing.peek().is_some() {
            return Err(
                self.keyword_error("missing", Array::collect(self, missing.map(|index| names[index])))
            );
        }
        match (others, bound.get_mut(names.len())) {
            (Some(others), Some(slot)) => *slot = *others,
            (Some(unknown), None) => {
                return Err(
                    self.keyword_error("unknown", Array::collect(self, unknown.iter().map(|(key, _)| key)))
                );
            }
            (None, _) => {}
        }
        Ok(())
    }

    #[cold]
    pub fn keyword_error(&mut self, problem: &str, keys: Array) -> Error {
        match keys.iter().map(|key| self.inspect(key)).collect::<Result<Vec<_>>>() {
            Ok(shown) => {
                error!(self, ARGUMENT_ERROR, "{problem} keyword{}: {}", plural(shown.len()), shown.join(", "))
            }
            Err(error) => error,
        }
    }

    #[cold]
    fn count_error(&self, unit: &Unit, call: CallShape, least: usize, most: Option<usize>) -> Error {
        let mut text = arity_text(call.positional_count(), least, most);
        let required =
            keyword_names(unit).iter().zip(&unit.parameters.keywords).filter(|(_, required)| **required);
        let required: Vec<String> = required.map(|(name, _)| name.to_string()).collect();
        if !required.is_empty() && call.keywords == Passed::Nothing {
            text += &format!("; required keyword{}: {}", plural(required.len()), required.join(", "));
        }
        error!(self, ARGUMENT_ERROR, "wrong number of arguments ({text})")
    }
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}
