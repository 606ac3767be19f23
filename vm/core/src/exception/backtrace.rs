//! Backtraces as Ruby objects, and `caller`.
//!
//! An exception's `__backtrace` and `__locations` are made from its `__frames` when first read.
//! False in one of them means that the program has cleared it.

use superrb_runtime::{
    Array, ClassId, Location, Module, Native, NativeData, Range, Result, Str, Symbol, Tracer, Value, Vm,
    raise, symbol,
};

struct LocationObject(Location);

impl NativeData for LocationObject {
    fn type_name() -> &'static str {
        "Thread::Backtrace::Location"
    }

    fn trace(&self, _: &mut Tracer) {}
}

type Object = Native<LocationObject>;
type Presentation = fn(&Vm, &[Location]) -> Array;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::EXCEPTION)
        .method("backtrace", |vm: &mut Vm, this: Value| presented(vm, this, symbol!("__backtrace"), lines))
        .method("backtrace_locations", |vm: &mut Vm, this: Value| {
            presented(vm, this, symbol!("__locations"), location_objects)
        })
        .method("set_backtrace", set_backtrace);
    vm.builtins(ClassId::KERNEL)
        .function("caller", |vm: &mut Vm, _: Value, start: Option<Value>, length: Option<Value>| {
            caller(vm, start, length, lines)
        })
        .function(
            "caller_locations",
            |vm: &mut Vm, _: Value, start: Option<Value>, length: Option<Value>| {
                caller(vm, start, length, location_objects)
            },
        );

    let object = vm.class(ClassId::OBJECT);
    let backtrace = vm.define_class(vm.define_class(object, "Thread", object), "Backtrace", object);
    let location = vm.define_class(backtrace, "Location", object);
    vm.init_ivar(vm.core, symbol!("__location_class"), *location);
    vm.builtins_of(backtrace).singleton("limit", |_: &mut Vm, _: Value| -1);
    vm.builtins_of(location)
        .without_new()
        .method("path", |vm: &mut Vm, this: Object| Str::new(vm, &*this.get(vm).0.file))
        .method("absolute_path", |vm: &mut Vm, this: Object| {
            let file = this.get(vm).0.file.clone();
            crate::loading::real_path_of(vm, &file).map(|path| crate::loading::path_string(vm, &path))
        })
        .method("lineno", |vm: &mut Vm, this: Object| this.get(vm).0.line)
        .method("label", |vm: &mut Vm, this: Object| this.get(vm).0.label.clone())
        .method("base_label", |vm: &mut Vm, this: Object| base_label(&this.get(vm).0.label).to_owned())
        .method("to_s", |vm: &mut Vm, this: Object| this.get(vm).0.to_string())
        .method("inspect", |vm: &mut Vm, this: Object| {
            vm.inspect_string(*Str::new(vm, this.get(vm).0.to_string()))
        });
}

/// `area`, of `block in Shape#area`.
fn base_label(label: &str) -> &str {
    let name = label.rsplit_once(" in ").map_or(label, |(_, name)| name);
    name.split_once(['#', '.']).map_or(name, |(_, name)| name)
}

pub(crate) fn lines(vm: &Vm, locations: &[Location]) -> Array {
    Array::collect(vm, locations.iter().map(|location| Str::new(vm, location.to_string())))
}

pub(crate) fn location_objects(vm: &Vm, locations: &[Location]) -> Array {
    let class: Module =
        vm.ivar(vm.core, symbol!("__location_class")).and_then(Value::cast).expect("it is installed");
    Array::collect(
        vm,
        locations.iter().map(|location| Native::new(vm, class, LocationObject(location.clone()))),
    )
}

fn presented(vm: &Vm, exception: Value, variable: Symbol, present: Presentation) -> Option<Array> {
    if let Some(kept) = vm.ivar(exception, variable).and_then(Value::non_nil) {
        return kept.cast();
    }
    let made = present(vm, &vm.locations(vm.ivar(exception, symbol!("__frames"))?.cast()?));
    vm.init_ivar(exception, variable, *made);
    Some(made)
}

/// Has a raise record frames if, and only if, `exception` shows no backtrace.
pub(crate) fn prepare_to_raise(vm: &Vm, exception: Value) {
    let (frames, backtrace) = (symbol!("__frames"), symbol!("__backtrace"));
    match vm.ivar(exception, backtrace) {
        None | Some(Value::NIL) => {}
        Some(Value::FALSE) => [frames, backtrace, symbol!("__locations")]
            .into_iter()
            .for_each(|name| vm.init_ivar(exception, name, Value::NIL)),
        Some(_) => vm.init_ivar(
            exception,
            frames,
            vm.ivar(exception, frames).and_then(Value::non_nil).unwrap_or(Value::FALSE),
        ),
    }
}

fn set_backtrace(vm: &mut Vm, this: Value, given: Value) -> Result {
    vm.check_frozen(this)?;
    let backtrace = match given.cast::<Array>() {
        None if given.is_nil() => Value::FALSE,
        None if given.is::<Str>() => *Array::from_slice(vm, &[given]),
        Some(array) if array.iter().all(Value::is::<Str>) => given,
        Some(array) if array.iter().all(Value::is::<Object>) => {
            vm.init_ivar(this, symbol!("__locations"), given);
            let locations: Vec<_> =
                array.iter().filter_map(|it| Some(it.cast::<Object>()?.get(vm).0.clone())).collect();
            *lines(vm, &locations)
        }
        _ => raise!(
            vm,
            TYPE_ERROR,
            "backtrace must be an Array of String or an Array of Thread::Backtrace::Location"
        ),
    };
    vm.init_ivar(this, symbol!("__backtrace"), backtrace);
    Ok(if given.is_nil() { given } else { backtrace })
}

/// The locations above the running built-in method, from `start` on, if there are that many.
pub(crate) fn callers(vm: &Vm, start: usize, length: Option<usize>) -> Option<Vec<Location>> {
    let end = start.saturating_add(length.unwrap_or(usize::MAX)).saturating_add(1);
    let mut locations = vm.locations(vm.capture_innermost(end));
    locations.truncate(end);
    (start < locations.len()).then(|| locations.split_off(start + 1))
}

fn caller(
    vm: &mut Vm,
    start: Option<Value>,
    length: Option<Value>,
    present: Presentation,
) -> Result<Option<Array>> {
    if let Some(range) = start.filter(|start| start.is::<Range>() && length.is_none()) {
        let all = present(vm, &callers(vm, 0, None).unwrap_or_default());
        return Ok(vm.call(*all, superrb_runtime::sym::INDEX, &[range])?.cast());
    }
    let mut count = |value: Option<Value>, what: &str| {
        let Some(value) = value else { return Ok(None) };
        let number = vm.convert::<i64>(value)?;
        usize::try_from(number)
            .map(Some)
            .map_err(|_| superrb_runtime::error!(vm, ARGUMENT_ERROR, "negative {what} ({number})"))
    };
    let (start, length) = (count(start, "level")?, count(length.and_then(Value::non_nil), "size")?);
    Ok(callers(vm, start.unwrap_or(1), length).map(|locations| present(vm, &locations)))
}
