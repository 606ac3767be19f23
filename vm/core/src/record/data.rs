//! `Data`.

use superrb_runtime::{
    Arguments, Array, Block, ClassId, Hash, Keywords, Module, Rest, Result, Str, Value, Vm, raise, sym,
};

use super::{
    Record, initialize_copy, install_shared, member_names, members_of, new_class, open_class, to_hash,
};
use crate::enumerable::is_unchanged;

pub(super) fn install(vm: &mut Vm) {
    let object = vm.class(ClassId::OBJECT);
    install_shared(vm.builtins_of(vm.define_class(object, "Data", object)))
        .singleton("define", define)
        .private("initialize", initialize)
        .private("initialize_copy", |vm: &mut Vm, this: Record, other: Value| {
            initialize_copy(vm, this, other).inspect(|copy| copy.freeze())
        })
        .method("inspect to_s", |vm: &mut Vm, this: Record| this.inspect(vm, "data"))
        .method("deconstruct", |vm: &mut Vm, this: Record| this.values(vm))
        .method("with", with)
        .on_singleton()
        .undefine("new");
}

fn define(vm: &mut Vm, parent: Module, names: Rest, body: Block) -> Result<Module> {
    let members = member_names(vm, &names)?;
    if let Some(name) = members.iter().filter_map(Value::as_symbol).find(|name| name.bytes().ends_with(b"="))
    {
        raise!(vm, ARGUMENT_ERROR, "invalid data member: {name}");
    }
    let class = new_class(vm, parent, members);
    vm.builtins_of(class).on_singleton().method("new []", new).undefine("define");
    open_class(vm, parent, class, body).map(|()| class)
}

/// Positional arguments reach `initialize` as keywords, unless it is the core one.
fn new(vm: &mut Vm, class: Module, values: Rest, Keywords(keywords): Keywords, block: Block) -> Result {
    let record = Record { members: members_of(vm, class)?, object: class.allocate_instance(vm)? };
    if let Some(keywords) = keywords {
        if !values.is_empty() {
            return Err(vm.arity_error(values.len() + 1, 0, Some(0)));
        }
        return initialize_with(vm, record.object, keywords, block);
    }
    if values.len() > record.len() {
        return Err(vm.arity_error(values.len(), 0, Some(record.len())));
    }
    if values.len() == record.len() && is_unchanged(vm, record.object, sym::INITIALIZE) {
        record.fill(vm, &values);
        record.object.freeze();
        return Ok(record.object);
    }
    let keywords = Hash::with_capacity(vm, values.len());
    record
        .members
        .iter()
        .zip(&*values)
        .try_for_each(|(member, &value)| keywords.insert(vm, member, value).map(drop))?;
    initialize_with(vm, record.object, keywords, block)
}

fn initialize_with(vm: &mut Vm, object: Value, keywords: Hash, block: Block) -> Result {
    vm.call_with(object, sym::INITIALIZE, Arguments { values: &[*keywords], keywords: true }, block)
        .map(|_| object)
}

fn initialize(vm: &mut Vm, this: Record, arguments: Rest) -> Result<()> {
    vm.check_frozen(this.object)?;
    let keywords = match *arguments {
        [] => Hash::new(vm),
        [only] if only.is::<Hash>() => vm.convert(only)?,
        _ => return Err(vm.arity_error(arguments.len(), 0, Some(0))),
    };
    this.fill(vm, &[]);
    let unknown = this.assign(vm, keywords)?;
    let is_given = |member: Value| {
        keywords.iter().any(|(key, _)| {
            key == member
                || key.as_symbol().is_none()
                    && key.cast::<Str>().is_none_or(|key| member == key.to_symbol(vm).into())
        })
    };
    let missing = Array::collect(vm, this.members.iter().filter(|&member| !is_given(member)));
    if !missing.is_empty() && (unknown.is_empty() || keywords.len() < this.len()) {
        return Err(vm.keyword_error("missing", missing));
    }
    this.object.freeze();
    if unknown.is_empty() { Ok(()) } else { Err(vm.keyword_error("unknown", unknown)) }
}

fn with(vm: &mut Vm, this: Record, Keywords(changes): Keywords) -> Result {
    let Some(changes) = changes.filter(|changes| !changes.is_empty()) else { return Ok(this.object) };
    let keywords = to_hash(vm, this)?;
    changes.iter().try_for_each(|(key, value)| keywords.insert(vm, key, value).map(drop))?;
    let copy = vm.real_class_of(this.object).allocate_instance(vm)?;
    initialize_with(vm, copy, keywords, Block::NONE)
}
