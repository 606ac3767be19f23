//! `Hash`: making one, its default, and what `ruby/hash` iterates with.

mod entries;
mod equality;
mod text;

use superrb_runtime::externs::hash_entry;
use superrb_runtime::{
    Array, Block, ClassId, Hash, Keywords, Module, Proc, Rest, Result, Unfrozen, Value, Vm, raise, symbol,
};

pub(crate) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::HASH)
        .include(ClassId::ENUMERABLE)
        .allocator(|vm, class| *Hash::allocate(vm, class))
        .singleton("[]", literal)
        .singleton("try_convert", |vm: &mut Vm, _: Value, value: Value| vm.try_hash(value))
        .singleton("ruby2_keywords_hash?", |vm: &mut Vm, _: Value, hash: Value| {
            vm.expect_type(hash, "Hash").map(Hash::is_keywords)
        })
        .singleton("ruby2_keywords_hash", marked_as_keywords)
        .private("initialize", initialize)
        .private("initialize_copy", replace)
        .method("replace", replace)
        .method("to_hash", |_: &mut Vm, this: Hash| this)
        .method("deconstruct_keys", |_: &mut Vm, this: Hash, _: Value| this)
        .method("default=", set_default)
        .method("default_proc", |_: &mut Vm, this: Hash| this.has_default_proc().then(|| this.default()))
        .method("default_proc=", set_default_proc)
        .method("compare_by_identity", compare_by_identity)
        .method("compare_by_identity?", |_: &mut Vm, this: Hash| this.compares_by_identity())
        .method("rehash", rehash)
        .private("__default", |_: &mut Vm, this: Hash| this.default())
        .private("__default_proc", |_: &mut Vm, this: Hash| this.has_default_proc().then(|| this.default()))
        .private("__copy", |vm: &mut Vm, this: Hash| this.copy(vm))
        .private("__blank", |vm: &mut Vm, this: Hash| blank(vm, this))
        .private("__plain", plain)
        .private("__begin_iteration", |_: &mut Vm, this: Hash| this.begin_iteration())
        .private("__end_iteration", |_: &mut Vm, this: Hash| this.end_iteration())
        .private("__iterating?", |_: &mut Vm, this: Hash| this.is_iterating())
        .private("__find", |vm: &mut Vm, this: Hash, key: Value| {
            Ok(this.position_of(vm, key)?.map(Value::count))
        })
        .private("__after", |vm: &mut Vm, this: Value, position: i64| hash_entry(vm, this, 0, position))
        .private("__key_at", |vm: &mut Vm, this: Value, position: i64| hash_entry(vm, this, 1, position))
        .private("__value_at", |vm: &mut Vm, this: Value, position: i64| hash_entry(vm, this, 2, position))
        .private("__set_at", |vm: &mut Vm, this: Unfrozen<Hash>, position: i64, value: Value| {
            this.0.set_at(vm, position as usize, value)
        })
        .private("__remove_at", |_: &mut Vm, this: Unfrozen<Hash>, position: i64| {
            this.0.remove_at(position as usize)
        });
    entries::install(vm);
    equality::install(vm);
    text::install(vm);
}

/// An empty `Hash` that compares keys as `model` does.
fn blank(vm: &mut Vm, model: Hash) -> Result<Hash> {
    let hash = Hash::new(vm);
    if model.compares_by_identity() {
        hash.compare_by_identity(vm)?;
    }
    Ok(hash)
}

/// An instance of `class` with the entries and the default of `source`.
fn copy_as(vm: &Vm, source: Hash, class: Module) -> Hash {
    let copy = Hash::allocate(vm, class);
    copy.replace(vm, source);
    copy.set_default(vm, source.default(), source.has_default_proc());
    copy
}

fn plain(vm: &mut Vm, this: Hash) -> Hash {
    let class = vm.class(ClassId::HASH);
    if vm.real_class_of(*this) == class { this } else { copy_as(vm, this, class) }
}

fn marked_as_keywords(vm: &mut Vm, _: Value, hash: Value) -> Result<Hash> {
    let copy = copy_as(vm, vm.expect_type(hash, "Hash")?, vm.real_class_of(hash));
    vm.ivars(hash).into_iter().for_each(|(name, value)| vm.init_ivar(*copy, name, value));
    copy.mark_as_keywords();
    Ok(copy)
}

fn literal(vm: &mut Vm, class: Module, arguments: Rest) -> Result<Hash> {
    let hash = Hash::allocate(vm, class);
    if let [only] = *arguments {
        if let Some(source) = vm.try_hash(only)? {
            source.iter().try_for_each(|(key, value)| hash.insert(vm, key, value).map(drop))?;
            return Ok(hash);
        }
        if let Some(pairs) = vm.try_array(only)? {
            pairs.iter().enumerate().try_for_each(|(index, pair)| insert_pair(vm, hash, index, pair))?;
            return Ok(hash);
        }
    }
    let (pairs, []) = arguments.as_chunks() else {
        raise!(vm, ARGUMENT_ERROR, "odd number of arguments for Hash")
    };
    pairs.iter().try_for_each(|&[key, value]| hash.insert(vm, key, value).map(drop))?;
    Ok(hash)
}

fn insert_pair(vm: &mut Vm, hash: Hash, index: usize, element: Value) -> Result<()> {
    let Some(pair): Option<Array> = vm.try_array(element)? else {
        raise!(
            vm,
            ARGUMENT_ERROR,
            "wrong element type {} at {index} (expected array)",
            vm.describe_type(element)
        )
    };
    match *pair.as_slice(vm) {
        [key] => hash.insert(vm, key, Value::NIL).map(drop),
        [key, value] => hash.insert(vm, key, value).map(drop),
        _ => raise!(vm, ARGUMENT_ERROR, "invalid number of elements ({} for 1..2)", pair.len()),
    }
}

fn initialize(
    vm: &mut Vm,
    Unfrozen(this): Unfrozen<Hash>,
    default: Option<Value>,
    options: Keywords,
    block: Block,
) -> Result<Hash> {
    // A capacity is only advice, and growing is cheap.
    if let [Some(capacity)] = options.only(vm, ["capacity"])? {
        vm.convert::<i64>(capacity)?;
    }
    match block.to_proc(vm) {
        Some(_) if default.is_some() => return Err(vm.arity_error(1, 0, Some(0))),
        Some(block) => use_default_proc(vm, this, block)?,
        None => this.set_default(vm, default.unwrap_or_default(), false),
    }
    Ok(this)
}

fn use_default_proc(vm: &mut Vm, hash: Hash, block: Proc) -> Result<()> {
    if block.is_lambda() {
        let arity = vm.call(*block, symbol!("arity"), &[])?.as_fixnum().unwrap_or(2);
        if arity != 2 && !(-3..0).contains(&arity) {
            raise!(
                vm,
                TYPE_ERROR,
                "default_proc takes two arguments (2 for {})",
                if arity < 0 { -arity - 1 } else { arity }
            );
        }
    }
    hash.set_default(vm, *block, true);
    Ok(())
}

fn set_default(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>, default: Value) -> Value {
    this.set_default(vm, default, false);
    default
}

fn set_default_proc(vm: &mut Vm, this: Unfrozen<Hash>, given: Value) -> Result {
    if given.is_nil() {
        return Ok(set_default(vm, this, given));
    }
    match vm.try_coerce(given, "Proc", symbol!("to_proc"))? {
        Some(block) => use_default_proc(vm, this.0, block).map(|()| given),
        None => {
            raise!(vm, TYPE_ERROR, "wrong default_proc type {} (expected Proc/nil)", vm.class_name_of(given))
        }
    }
}

fn replace(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>, other: Hash) -> Result<Hash> {
    if this != other {
        if this.is_iterating() {
            raise!(vm, RUNTIME_ERROR, "can't replace hash during iteration");
        }
        this.replace(vm, other);
        this.set_default(vm, other.default(), other.has_default_proc());
    }
    Ok(this)
}

fn compare_by_identity(vm: &mut Vm, this: Hash) -> Result<Hash> {
    if !this.compares_by_identity() {
        vm.check_frozen(*this)?;
        if this.is_iterating() {
            raise!(vm, RUNTIME_ERROR, "compare_by_identity during iteration");
        }
        this.compare_by_identity(vm)?;
    }
    Ok(this)
}

fn rehash(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>) -> Result<Hash> {
    if this.is_iterating() {
        raise!(vm, RUNTIME_ERROR, "rehash during iteration");
    }
    this.rehash(vm).map(|()| this)
}
