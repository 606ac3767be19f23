//! `Class`.

use superrb_runtime::{
    Allocator, Array, Block, ClassId, Module, ModuleKind, Rest, Result, Value, Vm, raise, sym, symbol,
};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::CLASS)
        .allocator(uninitialized)
        .singleton("new", new_class)
        .private("initialize", |vm: &mut Vm, _: Value, _: Rest| -> Result {
            raise!(vm, TYPE_ERROR, "already initialized class")
        })
        .method("new", new_instance)
        .method("allocate", |vm: &mut Vm, this: Module| this.allocate_instance(vm))
        .method("superclass", superclass)
        .method("subclasses", subclasses)
        .method("attached_object", attached_object)
        .private("inherited", |_: &mut Vm, _: Value, _: Value| ())
        .undefine("module_function append_features prepend_features extend_object refine");
}

/// What `Class.allocate` gives: the only kind of class directly under `BasicObject` with no allocator.
fn uninitialized(vm: &Vm, _: Module) -> Value {
    let class = Module::new_class(vm, vm.class(ClassId::BASIC_OBJECT));
    class.set_allocator(Allocator::Undefined);
    *class
}

fn is_uninitialized(class: Module) -> bool {
    matches!(class.allocator(), Allocator::Undefined)
        && class.superclass().is_some_and(|parent| parent.id() == ClassId::BASIC_OBJECT)
}

/// An anonymous class, whose superclass has not yet been told of it.
pub(crate) fn new_subclass(vm: &Vm, superclass: Value) -> Result<Module> {
    match superclass.cast::<Module>().filter(|parent| parent.is_class()) {
        None => {
            let given = vm.describe_receiver(superclass);
            let given = if superclass.is::<Module>() { "an instance of Module" } else { &given };
            raise!(vm, TYPE_ERROR, "superclass must be an instance of Class (given {given})")
        }
        Some(parent) if parent.attached().is_some() => {
            raise!(vm, TYPE_ERROR, "can't make subclass of singleton class")
        }
        Some(parent) if parent.id() == ClassId::CLASS => {
            raise!(vm, TYPE_ERROR, "can't make subclass of Class")
        }
        Some(parent) if is_uninitialized(parent) => {
            raise!(vm, TYPE_ERROR, "can't inherit uninitialized class")
        }
        Some(parent) => Ok(Module::new_class(vm, parent)),
    }
}

fn new_class(vm: &mut Vm, this: Module, superclass: Option<Value>, body: Block) -> Result {
    if this.id() != ClassId::CLASS {
        // A metaclass inherits this method, and has no instances to make.
        return this.allocate_instance(vm);
    }
    let superclass = superclass.unwrap_or(*vm.class(ClassId::OBJECT));
    let class = new_subclass(vm, superclass)?;
    vm.call(superclass, symbol!("inherited"), &[*class])?;
    super::run_body(vm, class, body)?;
    Ok(*class)
}

fn new_instance(vm: &mut Vm, this: Module, arguments: Rest, block: Block) -> Result {
    let object = this.allocate_instance(vm)?;
    vm.call_with(object, sym::INITIALIZE, arguments.forwarded(), block)?;
    Ok(object)
}

fn superclass(vm: &mut Vm, this: Module) -> Result<Option<Module>> {
    if is_uninitialized(this) {
        raise!(vm, TYPE_ERROR, "uninitialized class");
    }
    Ok(this.superclass())
}

fn subclasses(vm: &mut Vm, this: Module) -> Array {
    let is_child = |class: &Module| class.kind() == ModuleKind::Class && class.superclass() == Some(this);
    Array::collect(vm, vm.modules().into_iter().rev().filter(is_child))
}

fn attached_object(vm: &mut Vm, this: Module) -> Result {
    let Some(object) = this.attached() else {
        raise!(vm, TYPE_ERROR, "'{}' is not a singleton class", this.display(vm));
    };
    Ok(object)
}
