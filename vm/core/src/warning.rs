//! Warnings: `$VERBOSE`, the `Warning` module and `Kernel#warn`.

use superrb_runtime::{
    Arguments, Array, Block, ClassId, Hash, Keywords, Module, Rest, Result, Str, Symbol, Value, Vm, raise,
    symbol,
};

/// Each category, and whether it starts enabled. Its state is a hidden variable of `Warning`.
const CATEGORIES: [(&str, bool); 4] =
    [("deprecated", false), ("experimental", true), ("performance", false), ("strict_unused_block", false)];

pub(crate) fn install(vm: &Vm) {
    let verbosity =
        |_: &mut Vm, _, value: Value| Ok(if value.is_nil() { value } else { value.truthy().into() });
    vm.define_global("$VERBOSE", Value::FALSE, None, Some(verbosity));
    for alias in ["$-v", "$-w"] {
        vm.alias_global(Symbol::new(alias), symbol!("$VERBOSE"));
    }
    let level = |vm: &mut Vm, _| Ok((i32::from(is_enabled(vm)) + i32::from(is_verbose(vm))).into());
    vm.define_global("$-W", Value::NIL, Some(level), Some(crate::program::read_only));

    let warning = vm.define_module(vm.class(ClassId::OBJECT), "Warning");
    vm.init_ivar(vm.core, symbol!("__warning"), *warning);
    CATEGORIES
        .into_iter()
        .for_each(|(name, enabled)| vm.init_ivar(*warning, Symbol::new(name), enabled.into()));
    vm.builtins_of(warning)
        .method("warn", write)
        .singleton("categories", |vm: &mut Vm, _: Value| {
            Array::collect(vm, CATEGORIES.map(|(name, _)| Symbol::new(name)))
        })
        .singleton("[]", |vm: &mut Vm, _: Value, category: Value| {
            category_of(vm, category).map(|category| shows(vm, category))
        })
        .singleton("[]=", |vm: &mut Vm, _: Value, category: Value, enabled: bool| {
            category_of(vm, category).map(|category| vm.init_ivar(*module(vm), category, enabled.into()))
        })
        .on_singleton()
        .module
        .include(vm, warning);
    vm.builtins(ClassId::KERNEL).function("warn", kernel_warn);
}

fn module(vm: &Vm) -> Module {
    vm.ivar(vm.core, symbol!("__warning")).and_then(Value::cast).expect("it is installed")
}

fn is_enabled(vm: &Vm) -> bool {
    !vm.stored_global(symbol!("$VERBOSE")).is_nil()
}

pub(crate) fn is_verbose(vm: &Vm) -> bool {
    vm.stored_global(symbol!("$VERBOSE")).truthy()
}

fn shows(vm: &Vm, category: Symbol) -> bool {
    vm.ivar(*module(vm), category).is_some_and(Value::truthy)
}

fn category_of(vm: &Vm, value: Value) -> Result<Symbol> {
    match value.as_symbol() {
        Some(name) if CATEGORIES.iter().any(|(known, _)| known.as_bytes() == name.bytes()) => Ok(name),
        Some(name) => raise!(vm, ARGUMENT_ERROR, "unknown category: {name}"),
        None => raise!(vm, TYPE_ERROR, "wrong argument type {} (expected Symbol)", vm.describe_type(value)),
    }
}

/// Warns about the calling line, unless `$VERBOSE` is nil.
pub(crate) fn warn(vm: &mut Vm, message: &str) -> Result<()> {
    warn_about_caller(vm, message, None)
}

/// Warns about the calling line if `$VERBOSE` is true.
pub(crate) fn warn_verbose(vm: &mut Vm, message: &str) -> Result<()> {
    if is_verbose(vm) { warn(vm, message) } else { Ok(()) }
}

/// Warns about the calling line if `Warning[:deprecated]` is set.
pub(crate) fn warn_deprecated(vm: &mut Vm, message: &str) -> Result<()> {
    let category = symbol!("deprecated");
    if shows(vm, category) { warn_about_caller(vm, message, Some(category)) } else { Ok(()) }
}

pub(crate) fn warn_at(vm: &mut Vm, file: &str, line: i32, message: &str) -> Result<()> {
    deliver(vm, Str::new(vm, format!("{file}:{line}: warning: {message}\n")), None)
}

fn warn_about_caller(vm: &mut Vm, message: &str, category: Option<Symbol>) -> Result<()> {
    let place = vm.caller_location().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
    deliver(vm, Str::new(vm, format!("{place}warning: {message}\n")), category)
}

/// Hands `text` to `Warning.warn`, which a program may have overridden to take no category.
fn deliver(vm: &mut Vm, text: Str, category: Option<Symbol>) -> Result<()> {
    if !is_enabled(vm) {
        return Ok(());
    }
    let (receiver, name) = (*module(vm), symbol!("warn"));
    let code = vm
        .find_method(receiver, name)
        .and_then(|method| crate::callable::method::code_of(method.definition(vm)));
    let parameters = code.map(|code| &code.unit().parameters);
    if parameters.is_some_and(|it| it.required == 1 && it.positional() == 1 && !it.takes_keywords()) {
        return vm.call(receiver, name, &[*text]).map(drop);
    }
    let keywords = Hash::new(vm);
    keywords.insert(vm, symbol!("category").into(), category.map_or(Value::NIL, Value::from))?;
    vm.call_with(receiver, name, Arguments { values: &[*text, *keywords], keywords: true }, Block::NONE)
        .map(drop)
}

/// Writes to `$stderr`, whatever it now is.
pub(crate) fn write_error(vm: &mut Vm, text: Str) -> Result<()> {
    let stream = vm.global(symbol!("$stderr"))?;
    vm.call(stream, symbol!("write"), &[*text]).map(drop)
}

fn write(vm: &mut Vm, _: Value, text: Value, keywords: Keywords) -> Result<()> {
    let text = vm.expect_type::<Str>(text, "String")?;
    let [category] = keywords.only(vm, ["category"])?;
    match category.and_then(Value::non_nil) {
        Some(category) if !shows(vm, category_of(vm, category)?) => Ok(()),
        _ => write_error(vm, text),
    }
}

fn kernel_warn(vm: &mut Vm, this: Value, messages: Rest, keywords: Keywords) -> Result<()> {
    let [uplevel, category] =
        keywords.only(vm, ["uplevel", "category"])?.map(|value| value.and_then(Value::non_nil));
    let is_symbol = |value: Value| value.as_symbol().is_some();
    let category = match category {
        Some(given) if !is_symbol(given) => {
            Some(vm.convert_by(given, "Symbol", symbol!("to_sym"), is_symbol)?)
        }
        category => category,
    };
    let category = category.map(|category| category_of(vm, category)).transpose()?;
    if !is_enabled(vm) || category.is_some_and(|category| !shows(vm, category)) {
        return Ok(());
    }
    let mut lines = Array::from_slice(vm, &messages);
    if messages.iter().any(|message| message.is::<Array>()) {
        let flattened = vm.call(*lines, symbol!("flatten"), &[])?;
        lines = vm.convert(flattened)?;
    }
    if lines.is_empty() {
        return Ok(());
    }
    let text = Str::new(vm, "");
    if let Some(uplevel) = uplevel {
        let Ok(uplevel) = usize::try_from(vm.convert::<i64>(uplevel)?) else {
            raise!(vm, ARGUMENT_ERROR, "negative level for uplevel option");
        };
        let place =
            crate::exception::backtrace::callers(vm, uplevel, Some(1)).and_then(|mut found| found.pop());
        let place = place.map(|place| format!("{}:{}: ", place.file, place.line)).unwrap_or_default();
        text.push_bytes(vm, place + "warning: ");
    }
    for line in lines.iter() {
        let line = vm.to_s(line)?;
        text.append(vm, line)?;
        if !line.bytes(vm).ends_with(b"\n") {
            text.push_bytes(vm, "\n");
        }
    }
    // An override of `Warning#warn` may itself call this method.
    if this == *module(vm) { write_error(vm, text) } else { deliver(vm, text, category) }
}
