//! What `Struct` and `Data` share. An instance is a plain object that keeps its members in the
//! hidden variables `__0`, `__1` and so on, so that call sites cache them as they do attributes.

mod data;
mod structure;

use std::cell::RefCell;

use superrb_runtime::{
    Array, Block, Builtins, ClassId, Definition, FromValue, Hash, Module, Result, Str, Symbol, Value,
    Visibility, Vm, error, raise, symbol,
};

use crate::enumerable::structure::{Equality, Inspection, hash_of_parts, is_identifier};

pub(crate) fn install(vm: &mut Vm) {
    structure::install(vm);
    data::install(vm);
}

fn install_shared(builtins: Builtins<'_>) -> Builtins<'_> {
    builtins
        .method("==", |vm: &mut Vm, this: Record, other: Value| this.same(vm, Equality::Loose, other))
        .method("eql?", |vm: &mut Vm, this: Record, other: Value| this.same(vm, Equality::Strict, other))
        .method("hash", hash)
        .method("members", |vm: &mut Vm, this: Record| this.members.copy(vm))
        .method("deconstruct_keys", deconstruct_keys)
        .method("to_h", to_h)
}

/// The variable that holds the member at `index`.
fn variable(index: usize) -> Symbol {
    thread_local! {
        static VARIABLES: RefCell<Vec<Symbol>> = const { RefCell::new(Vec::new()) };
    }
    VARIABLES.with_borrow_mut(|variables| {
        while variables.len() <= index {
            variables.push(Symbol::new(format!("__{}", variables.len())));
        }
        variables[index]
    })
}

/// A hidden variable of `class`, or of the superclass that has it.
fn inherited(vm: &Vm, class: Module, name: Symbol) -> Option<Value> {
    class.superclasses().find_map(|class| vm.ivar(*class, name))
}

fn members_of(vm: &Vm, class: Module) -> Result<Array> {
    inherited(vm, class, symbol!("__members"))
        .and_then(Value::cast)
        .ok_or_else(|| error!(vm, TYPE_ERROR, "uninitialized struct"))
}

/// The distinct symbols that `names` spell.
fn member_names(vm: &mut Vm, names: &[Value]) -> Result<Array> {
    let members = Array::with_capacity(vm, names.len());
    for &name in names {
        let name: Symbol = vm.convert(name)?;
        if members.as_slice(vm).contains(&name.into()) {
            raise!(vm, ARGUMENT_ERROR, "duplicate member: {name}");
        }
        members.push(vm, name);
    }
    Ok(members)
}

/// A subclass of `parent` that has `members` and a reader for each.
fn new_class(vm: &Vm, parent: Module, members: Array) -> Module {
    let class = Module::new_class(vm, parent);
    vm.init_ivar(*class, symbol!("__members"), *members);
    class.reserve_variables(vm, members.len());
    for (index, name) in members.iter().filter_map(Value::as_symbol).enumerate() {
        class.define(vm, name, Visibility::Public, Definition::Reader(variable(index)));
    }
    vm.builtins_of(class).singleton("members", |vm: &mut Vm, class: Module| {
        members_of(vm, class).map(|members| members.copy(vm))
    });
    class
}

/// Tells the superclass of a new `class`, and runs `body` in it.
fn open_class(vm: &mut Vm, parent: Module, class: Module, body: Block) -> Result<()> {
    vm.call(*parent, symbol!("inherited"), &[*class])?;
    if body.is_given() {
        vm.call_with(*class, symbol!("class_exec"), [*class][..].into(), body)?;
    }
    Ok(())
}

/// An instance of a `Struct` or `Data` class.
#[derive(Clone, Copy)]
struct Record {
    object: Value,
    members: Array,
}

impl FromValue for Record {
    fn from_value(vm: &mut Vm, object: Value) -> Result<Self> {
        Ok(Self { object, members: members_of(vm, vm.class_of(object))? })
    }
}

impl Record {
    fn len(self) -> usize {
        self.members.len()
    }

    fn get(self, vm: &Vm, index: usize) -> Value {
        vm.ivar(self.object, variable(index)).unwrap_or_default()
    }

    /// Sets every member, in order, so that all instances have one shape. Those past `values` are nil.
    fn fill(self, vm: &Vm, values: &[Value]) {
        (0..self.len()).for_each(|index| {
            vm.init_ivar(self.object, variable(index), values.get(index).copied().unwrap_or_default())
        });
    }

    fn values(self, vm: &Vm) -> Array {
        Array::collect(vm, (0..self.len()).map(|index| self.get(vm, index)))
    }

    /// The position of the member that a name, or a struct's index, stands for.
    fn position(self, vm: &mut Vm, key: Value) -> Result<Option<usize>> {
        if let Some(name) = key.as_symbol().or_else(|| Some(key.cast::<Str>()?.to_symbol(vm))) {
            return Ok(self.members.iter().position(|member| member == name.into()));
        }
        if !vm.is_a(self.object, ClassId::STRUCT) {
            let name: Symbol = vm.convert(key)?;
            return self.position(vm, name.into());
        }
        let index: i64 = vm.convert(key)?;
        Ok(usize::try_from(if index < 0 { index + self.len() as i64 } else { index })
            .ok()
            .filter(|&index| index < self.len()))
    }

    /// `key`, or the string that it converts to.
    fn spelled(self, vm: &mut Vm, key: Value) -> Result {
        let converts = key.is_heap() && !vm.is_a(self.object, ClassId::STRUCT);
        Ok(if converts { vm.try_string(key)?.map_or(key, Value::from) } else { key })
    }

    /// Sets the members that `keywords` name, and gives the keys that name none.
    fn assign(self, vm: &mut Vm, keywords: Hash) -> Result<Array> {
        let unknown = Array::new(vm);
        for (key, value) in keywords.iter() {
            let key = self.spelled(vm, key)?;
            match self.position(vm, key)? {
                Some(index) => vm.init_ivar(self.object, variable(index), value),
                None => unknown.push(vm, key),
            }
        }
        Ok(unknown)
    }

    fn same(self, vm: &mut Vm, equality: Equality, other: Value) -> Result<bool> {
        if self.object == other || vm.real_class_of(self.object) != vm.real_class_of(other) {
            return Ok(self.object == other);
        }
        let (own, theirs) = (self.values(vm), Self { object: other, ..self }.values(vm));
        equality.holds_for_parts(vm, (self.object, other), own.iter().zip(theirs.iter()))
    }

    /// `kind` is `struct` or `data`.
    fn inspect(self, vm: &mut Vm, kind: &str) -> Result<Str> {
        let class = vm.real_class_of(self.object);
        let name = if class.has_permanent_name() { class.display(vm) } else { String::new() };
        Inspection::of(vm, self.object, &format!("#<{kind} {}:...>", class.display(vm)), |vm, text| {
            text.literal(
                vm,
                format!("#<{kind} {name}{}", if name.is_empty() || self.len() == 0 { "" } else { " " }),
            );
            for (index, member) in self.members.iter().enumerate() {
                text.separate(vm, index);
                match member.as_symbol().map(Symbol::bytes).filter(|name| is_identifier(name)) {
                    Some(name) => text.literal(vm, name),
                    None => text.value(vm, member)?,
                }
                text.literal(vm, "=");
                text.value(vm, self.get(vm, index))?;
            }
            text.literal(vm, ">");
            Ok(())
        })
    }
}

fn hash(vm: &mut Vm, this: Record) -> Result {
    let values = this.values(vm);
    hash_of_parts(vm, this.object, vm.real_class_of(this.object).bits(), || values.iter())
}

fn to_hash(vm: &mut Vm, record: Record) -> Result<Hash> {
    let hash = Hash::with_capacity(vm, record.len());
    for (index, member) in record.members.iter().enumerate() {
        hash.insert(vm, member, record.get(vm, index))?;
    }
    Ok(hash)
}

fn to_h(vm: &mut Vm, this: Record, block: Block) -> Result {
    let hash = *to_hash(vm, this)?;
    if block.is_given() { vm.call_with(hash, symbol!("to_h"), [][..].into(), block) } else { Ok(hash) }
}

fn deconstruct_keys(vm: &mut Vm, this: Record, keys: Value) -> Result<Hash> {
    if keys.is_nil() {
        return to_hash(vm, this);
    }
    let keys: Array = vm.expect_type(keys, "Array or nil")?;
    let hash = Hash::new(vm);
    for key in keys.iter().filter(|_| keys.len() <= this.len()) {
        let key = this.spelled(vm, key)?;
        let Some(index) = this.position(vm, key)? else { break };
        hash.insert(vm, key, this.get(vm, index))?;
    }
    Ok(hash)
}

fn initialize_copy(vm: &mut Vm, this: Record, other: Value) -> Result {
    if this.object != other {
        vm.check_frozen(this.object)?;
        if vm.real_class_of(this.object) != vm.real_class_of(other) {
            raise!(vm, TYPE_ERROR, "initialize_copy should take same class object");
        }
        this.fill(vm, Record { object: other, ..this }.values(vm).as_slice(vm));
    }
    Ok(this.object)
}
