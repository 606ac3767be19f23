//! `Struct`.

use std::cell::RefCell;
use std::collections::HashMap;

use superrb_runtime::{
    Block, ClassId, Definition, Hash, Keywords, LibraryMethod, Module, Rest, Result, Str, Symbol, Value,
    Visibility, Vm, error, raise, sym, symbol,
};

use super::{
    Record, inherited, initialize_copy, install_shared, member_names, new_class, open_class, variable,
};
use crate::enumerable::dig;
use crate::enumerable::structure::is_identifier;
use crate::warning::warn;

/// Up to this many members, a class gets an `initialize` in bytecode.
const MOST_COMPILED_MEMBERS: usize = 32;

pub(super) fn install(vm: &mut Vm) {
    install_shared(vm.builtins(ClassId::STRUCT))
        .include(ClassId::ENUMERABLE)
        .singleton("new", define)
        .private("initialize", |vm: &mut Vm, this: Record, values: Rest| {
            initialize(vm, this, &values, values.forwarded().keywords)
        })
        .private("initialize_copy", initialize_copy)
        .method("inspect to_s", |vm: &mut Vm, this: Record| this.inspect(vm, "struct"))
        .method("to_a values deconstruct", |vm: &mut Vm, this: Record| this.values(vm))
        .method("size length", |_: &mut Vm, this: Record| this.len())
        .method("[]", get)
        .method("[]=", set)
        .method("dig", dig_into)
        .private("__initialize_from_one", initialize_from_one)
        .private("__members", |_: &mut Vm, this: Record| this.members)
        .private("__get", get)
        .on_singleton()
        .private("__forget_initializer", forget_initializer);
}

fn define(vm: &mut Vm, parent: Module, arguments: Rest, options: Keywords, body: Block) -> Result<Module> {
    let [keyword_init] = options.only(vm, ["keyword_init"])?;
    let (name, members) = match arguments.split_first() {
        Some((first, rest)) if first.as_symbol().is_none() => (first.non_nil(), rest),
        _ => (None, &*arguments),
    };
    let members = member_names(vm, members)?;
    let class = new_class(vm, parent, members);
    if let Some(name) = name {
        name_class(vm, parent, class, name)?;
    }
    for (index, member) in members.iter().filter_map(Value::as_symbol).enumerate() {
        class.define(
            vm,
            Symbol::new([member.bytes(), b"="].concat()),
            Visibility::Public,
            Definition::Writer(variable(index)),
        );
    }
    let keyword_init = keyword_init.and_then(Value::non_nil).map(Value::truthy);
    vm.init_ivar(*class, symbol!("__keyword_init"), keyword_init.map_or(Value::NIL, Value::from));
    let metaclass = vm
        .builtins_of(class)
        .on_singleton()
        .method("keyword_init?", takes_keywords)
        .method("inspect", inspect_class)
        .module;
    // `Class#new` itself, so that call sites allocate inline.
    if let Some(new) = vm.class(ClassId::CLASS).own_method(sym::NEW) {
        metaclass.add_method(vm, new);
        metaclass.add_method(vm, new.alias(vm, metaclass, sym::INDEX, Visibility::Public));
    }
    open_class(vm, parent, class, body)?;
    let is_generic = class
        .find_method(vm, sym::INITIALIZE)
        .is_some_and(|method| method.is_core() && method.owner().id() == ClassId::STRUCT);
    if is_generic && keyword_init != Some(true) && (2..=MOST_COMPILED_MEMBERS).contains(&members.len()) {
        compile_initializer(vm, class, members.len());
    }
    Ok(class)
}

fn name_class(vm: &mut Vm, parent: Module, class: Module, name: Value) -> Result<()> {
    let text: Str = vm.convert(name)?;
    let name = text.to_symbol(vm);
    if !is_identifier(name.bytes()) || !text.lossy(vm).starts_with(char::is_uppercase) {
        return Err(vm.name_error(
            ClassId::NAME_ERROR,
            &format!("identifier {name} needs to be constant"),
            *parent,
            name,
        ));
    }
    if parent.remove_constant(vm, name).is_some() {
        warn(vm, &format!("redefining constant {}::{name}", parent.display(vm)))?;
    }
    parent.set_constant(vm, name, *class);
    Ok(())
}

/// Gives `class` an `initialize` that does what `Struct`'s does, with no loop and no lookup. Keywords
/// reach it as a lone hash that is marked as such.
fn compile_initializer(vm: &Vm, class: Module, count: usize) {
    thread_local! {
        static SOURCES: RefCell<HashMap<usize, &'static LibraryMethod>> = RefCell::default();
    }
    let write = || {
        let others: String = (2..count).map(|index| format!("m{index} = nil, ")).collect();
        let body: String = (0..count).map(|index| format!("@__{index} = m{index}; ")).collect();
        let source = format!(
            "def initialize(m0 = nil, m1 = (return __initialize_from_one(m0) if Hash === m0), {others}\
             excess = (fits = true)) raise ArgumentError, 'struct size differs' unless fits; {body}nil end"
        );
        &*Box::leak(Box::new(LibraryMethod {
            file: "<internal:record/structure>",
            line: 1,
            source: source.leak(),
        }))
    };
    let source = SOURCES.with_borrow_mut(|sources| *sources.entry(count).or_insert_with(write));
    class.define(vm, sym::INITIALIZE, Visibility::Private, Definition::Library(source));
    if let Some(Definition::Bytecode(iseq)) =
        class.own_method(sym::INITIALIZE).map(|method| method.definition(vm))
    {
        iseq.set_ruby2_keywords();
    }
}

/// Removes that `initialize`, which would hide one in a module that is about to be included.
fn forget_initializer(vm: &mut Vm, class: Module) {
    if class.id() != ClassId::STRUCT
        && class.own_method(sym::INITIALIZE).is_some_and(|method| method.is_core())
    {
        class.remove_method(vm, sym::INITIALIZE);
    }
}

fn takes_keywords(vm: &mut Vm, class: Module) -> Option<Value> {
    inherited(vm, class, symbol!("__keyword_init"))
}

fn inspect_class(vm: &mut Vm, class: Module) -> String {
    class.display(vm)
        + if takes_keywords(vm, class) == Some(Value::TRUE) { "(keyword_init: true)" } else { "" }
}

fn initialize_from_one(vm: &mut Vm, this: Record, hash: Hash) -> Result<()> {
    initialize(vm, this, &[*hash], hash.is_keywords())
}

fn initialize(vm: &mut Vm, this: Record, values: &[Value], has_keywords: bool) -> Result<()> {
    vm.check_frozen(this.object)?;
    let mode = takes_keywords(vm, vm.class_of(this.object)).unwrap_or_default();
    if values.is_empty() || !(mode.truthy() || mode.is_nil() && has_keywords && values.len() == 1) {
        if values.len() > this.len() {
            raise!(vm, ARGUMENT_ERROR, "struct size differs");
        }
        this.fill(vm, values);
        return Ok(());
    }
    let Some(keywords) = values[0].cast().filter(|_| values.len() == 1) else {
        return Err(vm.arity_error(values.len(), 0, Some(0)));
    };
    this.fill(vm, &[]);
    let unknown = this.assign(vm, keywords)?;
    if !unknown.is_empty() {
        let listed =
            vm.call(*unknown, symbol!("join"), &[*Str::new(vm, ", ")]).and_then(|listed| vm.to_s(listed))?;
        raise!(vm, ARGUMENT_ERROR, "unknown keywords: {}", listed.lossy(vm));
    }
    Ok(())
}

fn existing_position(vm: &mut Vm, record: Record, key: Value) -> Result<usize> {
    let Some(name) = key.as_symbol().or_else(|| Some(key.cast::<Str>()?.to_symbol(vm))) else {
        let index: i64 = vm.convert(key)?;
        let problem = if index < 0 { "small" } else { "large" };
        let position = record.position(vm, vm.integer(index))?;
        return position.ok_or_else(|| {
            error!(vm, INDEX_ERROR, "offset {index} too {problem} for struct(size:{})", record.len())
        });
    };
    let position = record.position(vm, name.into())?;
    position.ok_or_else(|| {
        vm.name_error(ClassId::NAME_ERROR, &format!("no member '{name}' in struct"), record.object, name)
    })
}

fn get(vm: &mut Vm, this: Record, key: Value) -> Result {
    existing_position(vm, this, key).map(|index| this.get(vm, index))
}

fn set(vm: &mut Vm, this: Record, key: Value, value: Value) -> Result {
    let index = existing_position(vm, this, key)?;
    vm.set_ivar(this.object, variable(index), value).map(|()| value)
}

fn dig_into(vm: &mut Vm, this: Record, key: Value, keys: Rest) -> Result {
    let value = this.position(vm, key)?.map_or(Value::NIL, |index| this.get(vm, index));
    dig(vm, value, &keys)
}
