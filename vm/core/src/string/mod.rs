//! `String`: making and copying strings here, and each other subject in a file of its own.

mod case;
mod comparison;
mod conversion;
mod dump;
mod editing;
mod inspect;
mod iteration;
mod search;
mod selection;
mod slicing;
mod split;
mod substitution;
mod successor;
pub mod text;
mod trimming;

pub use comparison::{compare_ignoring_ascii_case, equal_when_folded};
pub use inspect::{NAMED_ESCAPES, inspect, is_printable};
pub use search::Pattern;
pub use slicing::byte_offset;
use superrb_runtime::{
    ClassId, Encoding, Keywords, MAX_LENGTH, Result, Str, Unfrozen, Validity, Value, Vm, raise,
};
pub use text::Text;

use crate::encoding::{encoding_value, to_encoding};

pub fn install(vm: &mut Vm) {
    vm.builtins(ClassId::STRING)
        .include(ClassId::COMPARABLE)
        .allocator(|vm, class| *Str::allocate(vm, class))
        .singleton("try_convert", |vm: &mut Vm, _: Value, value: Value| vm.try_string(value))
        .private("initialize", initialize)
        .private("initialize_copy", replace)
        .method("replace", replace)
        .method("dup", duplicate)
        .method("+@", |vm: &mut Vm, this: Str| if this.is_frozen() { duplicate(vm, this) } else { Ok(*this) })
        .method("-@ dedup", deduplicate)
        .method("to_s to_str", |vm: &mut Vm, this: Str| if is_plain(vm, this) { this } else { this.copy(vm) })
        .method("length size", |vm: &mut Vm, this: Str| Text::of(vm, this).length())
        .method("bytesize", |_: &mut Vm, this: Str| this.len())
        .method("empty?", |_: &mut Vm, this: Str| this.is_empty())
        .method("encoding", |vm: &mut Vm, this: Str| encoding_value(vm, this.encoding()))
        .method("force_encoding", force_encoding)
        .method("b", |vm: &mut Vm, this: Str| relabelled(vm, this, Encoding::Binary))
        .method("ascii_only?", |vm: &mut Vm, this: Str| this.is_ascii(vm))
        .method("valid_encoding?", |vm: &mut Vm, this: Str| this.validity(vm) != Validity::Broken);
    case::install(vm);
    comparison::install(vm);
    conversion::install(vm);
    dump::install(vm);
    editing::install(vm);
    inspect::install(vm);
    iteration::install(vm);
    search::install(vm);
    selection::install(vm);
    slicing::install(vm);
    split::install(vm);
    substitution::install(vm);
    successor::install(vm);
    trimming::install(vm);
}

/// A string of bytes whose number the program decided.
pub fn build(vm: &Vm, bytes: &[u8], encoding: Encoding) -> Result<Str> {
    check_size(vm, bytes.len())?;
    Ok(Str::encoded(vm, bytes, encoding))
}

/// Raises if no string could have this many bytes.
pub fn check_size(vm: &Vm, size: usize) -> Result<()> {
    if size > MAX_LENGTH {
        raise!(vm, ARGUMENT_ERROR, "argument too big");
    }
    Ok(())
}

/// A copy of the bytes, under another encoding.
pub fn relabelled(vm: &Vm, string: Str, encoding: Encoding) -> Str {
    let copy = string.copy(vm);
    copy.set_encoding(encoding);
    copy
}

/// The string as it is now, whatever the program does to it later.
#[inline]
pub fn snapshot(vm: &Vm, string: Str) -> Str {
    if string.is_frozen() {
        return string;
    }
    let copy = string.copy(vm);
    copy.freeze();
    copy
}

/// What a `!` method does with the result of its plain form: it answers nil if nothing changed.
fn update(vm: &mut Vm, this: Str, result: Str) -> Option<Str> {
    (this.bytes(vm) != result.bytes(vm)).then(|| {
        this.replace(vm, result);
        this
    })
}

fn is_plain(vm: &Vm, string: Str) -> bool {
    vm.real_class_of(*string).id() == ClassId::STRING
}

/// Whether a string is an instance of `String` itself, and nothing more than its text.
fn is_bare(vm: &Vm, string: Str) -> bool {
    vm.class_id_of(*string) == ClassId::STRING && vm.ivars(*string).is_empty()
}

fn duplicate(vm: &mut Vm, this: Str) -> Result {
    if is_bare(vm, this) {
        return Ok(*this.copy(vm));
    }
    let copy = Str::allocate(vm, vm.real_class_of(*this));
    for (name, value) in vm.ivars(*this) {
        vm.init_ivar(*copy, name, value);
    }
    vm.call(*copy, superrb_runtime::symbol!("initialize_dup"), &[*this])?;
    Ok(*copy)
}

fn deduplicate(vm: &mut Vm, this: Str) -> Result {
    if is_bare(vm, this) {
        return Ok(*snapshot(vm, this).intern(vm));
    }
    let frozen = if this.is_frozen() { *this } else { duplicate(vm, this)? };
    frozen.freeze();
    Ok(frozen)
}

fn initialize(vm: &mut Vm, this: Str, source: Option<Str>, keywords: Keywords) -> Result<Str> {
    let [encoding, capacity] = keywords.only(vm, ["encoding", "capacity"])?;
    if let Some(source) = source {
        replace(vm, Unfrozen(this), source)?;
    }
    if let Some(encoding) = encoding.and_then(Value::non_nil) {
        vm.check_frozen(*this)?;
        this.set_encoding(to_encoding(vm, encoding)?);
    }
    if let Some(capacity) = capacity.and_then(Value::non_nil) {
        let capacity = usize::try_from(vm.convert::<i64>(capacity)?).unwrap_or(0);
        this.try_reserve(vm, capacity.saturating_sub(this.len()))?;
    }
    Ok(this)
}

fn replace(vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, other: Str) -> Result<Str> {
    vm.check_frozen(*this)?;
    this.replace(vm, other);
    Ok(this)
}

fn force_encoding(vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, encoding: Value) -> Result<Str> {
    this.set_encoding(to_encoding(vm, encoding)?);
    Ok(this)
}
