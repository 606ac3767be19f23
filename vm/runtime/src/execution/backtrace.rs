//! Backtraces. Raising records only each frame's routine and position; text is made on demand.

use std::fmt;
use std::rc::Rc;

use crate::{Array, ClassId, Error, Iseq, Method, Module, UnitKind, Value, Vm, symbol};

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub file: Rc<str>,
    pub line: i32,
    /// Such as `block in Shape#area`.
    pub label: String,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:in '{}'", self.file, self.line, self.label)
    }
}

/// Each frame is recorded as its code or nil, its method or nil, and its position or nil.
const WORDS_PER_FRAME: usize = 3;

impl Vm {
    /// Records the running fiber's frames, for [`locations`](Self::locations). Ruby code must not look inside.
    pub fn capture_frames(&self) -> Array {
        self.capture_innermost(usize::MAX)
    }

    /// As [`capture_frames`](Self::capture_frames), stopping once there are enough for `lines` locations.
    pub fn capture_innermost(&self, lines: usize) -> Array {
        let mut remaining = lines;
        let frames = self.frames_with_pc().filter(|(frame, _)| !frame.header().routine.is_nil()).map_while(
            |(frame, pc)| {
                let iseq = frame.iseq();
                remaining = remaining.checked_sub(iseq.is_some_and(|iseq| !iseq.unit().sealed).into())?;
                let position = iseq
                    .filter(|iseq| pc != iseq.code(self).entry())
                    .map(|iseq| iseq.code(self).index_before(pc));
                let method = if iseq.is_some() { frame.home().own_method() } else { frame.own_method() };
                Some(
                    [iseq.map(Value::from), method.map(Value::from), position.map(Value::count)]
                        .map(Option::unwrap_or_default),
                )
            },
        );
        Array::collect(self, frames.flatten())
    }

    /// Adds the frame that `error`, which is about its arguments, kept from being entered.
    pub(crate) fn blame_callee(&self, error: Error, iseq: Iseq, routine: Value) -> Error {
        let callers = self.ivar(error.0, symbol!("__frames")).and_then(Value::cast::<Array>);
        let callee = [*iseq, if routine.is::<Method>() { routine } else { Value::NIL }, Value::NIL];
        error.with(
            self,
            symbol!("__frames"),
            Array::collect(self, callee.into_iter().chain(callers.into_iter().flat_map(Array::iter))),
        )
    }

    /// The backtrace that `frames` recorded, innermost first. A core method appears at its caller's
    /// line, and what it calls within the core library does not appear.
    pub fn locations(&self, frames: Array) -> Vec<Location> {
        let mut locations: Vec<Location> = Vec::new();
        let mut inside_core = false;
        for &[iseq, method, position] in frames.as_slice(self).as_chunks::<WORDS_PER_FRAME>().0.iter().rev() {
            let method = method.cast::<Method>();
            let unit = iseq.cast::<Iseq>().map(Iseq::unit);
            if let Some(unit) = unit.filter(|unit| !unit.sealed) {
                let line = iseq
                    .cast::<Iseq>()
                    .zip(position.as_fixnum())
                    .map_or(unit.line, |(iseq, index)| iseq.optimized(self).bytecode.line_at(index as usize));
                let mut label = unit.label.to_string();
                if let Some(method) = method.filter(|_| unit.kind != UnitKind::Class) {
                    let name = label.rfind(" in ").map_or(0, |at| at + " in ".len());
                    label.insert_str(name, &self.label_prefix(method));
                }
                locations.push(Location { file: unit.file.clone(), line, label });
                inside_core = false;
            } else if let (Some(method), Some(caller)) = (method, locations.last())
                && !inside_core
                && is_shown(method)
                && unit.is_none_or(|unit| unit.kind == UnitKind::Method)
            {
                let label = format!("{}{}", self.label_prefix(method), method.original_name());
                locations.push(Location { label, ..caller.clone() });
                inside_core = true;
            }
        }
        locations.reverse();
        locations
    }

    /// `Shape#`, `Shape.`, or nothing where the owner has no name.
    fn label_prefix(&self, method: Method) -> String {
        let owner = method.owner();
        let (module, separator) =
            owner.attached().map_or((Some(owner), '#'), |object| (object.cast::<Module>(), '.'));
        let name = module.filter(|module| module.has_permanent_name()).and_then(Module::name);
        name.map_or_else(String::new, |name| format!("{name}{separator}"))
    }

    /// The file and line of the program's code that is running.
    pub fn caller_location(&self) -> Option<(Rc<str>, i32)> {
        self.locations(self.capture_innermost(1)).pop().map(|location| (location.file, location.line))
    }
}

fn is_shown(method: Method) -> bool {
    let name = method.original_name().bytes();
    let is_raise = matches!(name, b"raise" | b"fail" | b"method_missing" | b"const_missing");
    let is_new = name == b"new" && method.owner().id() == ClassId::CLASS;
    !(is_raise || is_new || method.owner().id() == ClassId::CORE)
}
