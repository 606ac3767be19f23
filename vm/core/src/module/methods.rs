//! Defining, aliasing and removing methods.

use superrb_runtime::{
    Array, Block, ClassId, Definition, Error, Method, Module, Native, Proc, Rest, Result, ScopeVisibility,
    Symbol, Value, Visibility, Vm, raise, symbol,
};

use super::{check_modifiable, names, scope};
use crate::callable::method::MethodObject;
use crate::warning;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE)
        .method(
            "define_method",
            |vm: &mut Vm, this: Module, name: Symbol, body: Option<Value>, block: Block| {
                define_from(vm, this, name, scope::visibility_in(vm, this), body, block)
            },
        )
        .method("alias_method", alias_method)
        .method("undef_method", |vm: &mut Vm, this: Module, names: Rest| {
            each_name(vm, this, &names, undefine_method)
        })
        .method("remove_method", |vm: &mut Vm, this: Module, names: Rest| {
            each_name(vm, this, &names, remove_method)
        })
        .method("attr_reader", |vm: &mut Vm, this: Module, names: Rest| {
            attributes(vm, this, &names, &[reader])
        })
        .method("attr_writer", |vm: &mut Vm, this: Module, names: Rest| {
            attributes(vm, this, &names, &[writer])
        })
        .method("attr_accessor", |vm: &mut Vm, this: Module, names: Rest| {
            attributes(vm, this, &names, &[reader, writer])
        })
        .method("attr", attr)
        .private("ruby2_keywords", |vm: &mut Vm, this: Module, names: Rest| {
            each_name(vm, this, &names, ruby2_keywords).map(drop)
        });
    vm.builtins(ClassId::KERNEL).method(
        "define_singleton_method",
        |vm: &mut Vm, this: Value, name: Symbol, body: Option<Value>, block: Block| {
            define_from(vm, vm.singleton_class(this)?, name, scope::PUBLIC, body, block)
        },
    );
}

pub(super) fn each_name(
    vm: &mut Vm,
    module: Module,
    names: &[Value],
    mut act: impl FnMut(&mut Vm, Module, Symbol) -> Result<()>,
) -> Result<Module> {
    names
        .iter()
        .try_for_each(|&name| vm.convert(name).and_then(|name| act(vm, module, name)))
        .map(|()| module)
}

/// Calls the hook for a change to a method: the module's own, or for a singleton class its object's.
fn notify(vm: &mut Vm, module: Module, name: Symbol, [hook, singleton_hook]: [Symbol; 2]) -> Result<()> {
    let (receiver, hook) = module.attached().map_or((*module, hook), |object| (object, singleton_hook));
    vm.call(receiver, hook, &[name.into()]).map(drop)
}

/// Adds an entry to its owner, and calls the hook.
pub(super) fn add(vm: &mut Vm, method: Method) -> Result<()> {
    let (module, name) = (method.owner(), method.name());
    check_modifiable(vm, module)?;
    if let Some(previous) = module.own_method(name) {
        warn_of_redefinition(vm, previous, method)?;
    }
    if matches!(name.bytes(), b"object_id" | b"__id__" | b"__send__")
        && module.find_method(vm, name).is_some_and(Method::is_core)
        && matches!(method.definition(vm), Definition::Bytecode(_))
    {
        warning::warn(vm, &format!("redefining '{name}' may cause serious problems"))?;
    }
    module.add_method(vm, method);
    notify(vm, module, name, [symbol!("method_added"), symbol!("singleton_method_added")])
}

/// A method that lives on under an alias is replaced on purpose, and so is an alias.
fn warn_of_redefinition(vm: &mut Vm, previous: Method, method: Method) -> Result<()> {
    let name = previous.name();
    let is_alias = |other: Method| other.name() != name && other.original_name() == name;
    if !warning::is_verbose(vm)
        || matches!(previous.definition(vm), Definition::Inherited | Definition::Undefined)
        || previous.original_name() != name
        || vm.ivar(*previous.owner(), self_alias_mark(name)).is_some()
        || crate::callable::method::same_definition(vm, previous, method)
        || previous.owner().own_methods().into_iter().any(is_alias)
    {
        return Ok(());
    }
    warning::warn(vm, &format!("method redefined; discarding old {name}"))?;
    match crate::callable::method::source_of(vm, previous) {
        Some(unit) => {
            warning::warn_at(vm, &unit.file, unit.line, &format!("previous definition of {name} was here"))
        }
        None => Ok(()),
    }
}

/// The hidden variable that records `alias name name`, the idiom that silences that warning.
fn self_alias_mark(name: Symbol) -> Symbol {
    Symbol::new(format!("__aliased {name}"))
}

/// The visibility that a new method gets. Those that Ruby alone should call are always private.
fn visibility_for(module: Module, name: Symbol, wanted: Visibility) -> Visibility {
    let is_hook = matches!(
        name.bytes(),
        b"initialize" | b"initialize_copy" | b"initialize_dup" | b"initialize_clone" | b"respond_to_missing?"
    );
    if is_hook && module.attached().is_none() { Visibility::Private } else { wanted }
}

/// `method` as if `owner` had defined it.
pub(super) fn transplant(vm: &Vm, method: Method, owner: Module, visibility: Visibility) -> Method {
    // A library method finds its constants through its first home, so it is compiled there.
    method.definition(vm);
    method.copy_to(vm, owner, visibility)
}

fn add_in_scope(vm: &mut Vm, method: Method, scope: ScopeVisibility) -> Result<()> {
    let (module, name) = (method.owner(), method.name());
    let wanted =
        if let ScopeVisibility::Plain(visibility) = scope { visibility } else { Visibility::Private };
    add(vm, transplant(vm, method, module, visibility_for(module, name, wanted)))?;
    if scope == ScopeVisibility::ModuleFunction {
        add(vm, transplant(vm, method, vm.singleton_class(*module)?, Visibility::Public))?;
    }
    Ok(())
}

/// Defines a method as `def` does.
pub(crate) fn define(
    vm: &mut Vm,
    module: Module,
    name: Symbol,
    scope: ScopeVisibility,
    definition: Definition,
) -> Result<()> {
    add_in_scope(vm, Method::new(vm, module, name, Visibility::Public, definition), scope)
}

pub(super) fn define_from(
    vm: &mut Vm,
    module: Module,
    name: Symbol,
    scope: ScopeVisibility,
    body: Option<Value>,
    block: Block,
) -> Result<Symbol> {
    let body = body.map_or_else(|| crate::callable::proc::from_block(vm, block).map(Value::from), Ok)?;
    if let Some(body) = body.cast::<Proc>() {
        define(vm, module, name, scope, Definition::Block(body.to_lambda(vm)))?;
    } else if let Some(object) = body.cast::<Native<MethodObject>>() {
        let method = object.get(vm).method;
        match method.owner() {
            owner if !owner.is_class() || module.inherits(owner) => {}
            owner if owner.attached().is_some() => {
                raise!(vm, TYPE_ERROR, "can't bind singleton method to a different class")
            }
            owner => raise!(vm, TYPE_ERROR, "bind argument must be a subclass of {}", owner.display(vm)),
        }
        add_in_scope(vm, method.alias(vm, module, name, Visibility::Public), scope)?;
    } else {
        raise!(
            vm,
            TYPE_ERROR,
            "wrong argument type {} (expected Proc/Method/UnboundMethod)",
            vm.class_name_of(body)
        );
    }
    Ok(name)
}

pub(crate) fn undefined_error(vm: &Vm, module: Module, name: Symbol) -> Error {
    let kind = if module.is_class() { "class" } else { "module" };
    let message = format!("undefined method '{name}' for {kind} '{}'", module.display(vm));
    vm.name_error(ClassId::NAME_ERROR, &message, *module, name)
}

/// The method that a directive in the body of `module` means. A module also sees those of `Object`, and a
/// refinement those of its target.
pub(super) fn find_for_directive(vm: &Vm, module: Module, name: Symbol) -> Result<Method> {
    let fallback = || {
        module
            .refined_target(vm)
            .unwrap_or(vm.class(ClassId::OBJECT))
            .find_method(vm, name)
            .filter(|_| !module.is_class())
    };
    module.find_method(vm, name).or_else(fallback).ok_or_else(|| undefined_error(vm, module, name))
}

pub(crate) fn alias_method(vm: &mut Vm, module: Module, new: Symbol, old: Symbol) -> Result<Symbol> {
    check_modifiable(vm, module)?;
    let method = find_for_directive(vm, module, old)?;
    if new == old {
        vm.init_ivar(*module, self_alias_mark(new), Value::TRUE);
    }
    add(vm, method.alias(vm, module, new, visibility_for(module, new, method.visibility()))).map(|()| new)
}

fn warn_of_loss(vm: &mut Vm, action: &str, name: Symbol) -> Result<()> {
    if matches!(name.bytes(), b"object_id" | b"__id__" | b"__send__" | b"initialize") {
        warning::warn(vm, &format!("{action} '{name}' may cause serious problems"))?;
    }
    Ok(())
}

pub(crate) fn undefine_method(vm: &mut Vm, module: Module, name: Symbol) -> Result<()> {
    check_modifiable(vm, module)?;
    warn_of_loss(vm, "undefining", name)?;
    if module.find_method(vm, name).is_none() {
        return Err(undefined_error(vm, module.attached().and_then(Value::cast).unwrap_or(module), name));
    }
    module.define(vm, name, Visibility::Public, Definition::Undefined);
    notify(vm, module, name, [symbol!("method_undefined"), symbol!("singleton_method_undefined")])
}

fn remove_method(vm: &mut Vm, module: Module, name: Symbol) -> Result<()> {
    check_modifiable(vm, module)?;
    warn_of_loss(vm, "removing", name)?;
    if module.own_method(name).is_none_or(Method::is_undefined) {
        let message = format!("method '{name}' not defined in {}", module.display(vm));
        return Err(vm.name_error(ClassId::NAME_ERROR, &message, *module, name));
    }
    module.remove_method(vm, name);
    notify(vm, module, name, [symbol!("method_removed"), symbol!("singleton_method_removed")])
}

/// The name and definition of an accessor, from those of its attribute and its variable.
type Accessor = fn(Symbol, Symbol) -> (Symbol, Definition);

fn reader(name: Symbol, variable: Symbol) -> (Symbol, Definition) {
    (name, Definition::Reader(variable))
}

fn writer(name: Symbol, variable: Symbol) -> (Symbol, Definition) {
    (Symbol::new([name.bytes(), b"="].concat()), Definition::Writer(variable))
}

fn attributes(vm: &mut Vm, module: Module, attributes: &[Value], accessors: &[Accessor]) -> Result<Array> {
    let scope = match scope::visibility_in(vm, module) {
        ScopeVisibility::ModuleFunction => ScopeVisibility::Plain(Visibility::Private),
        plain => plain,
    };
    let defined = Array::new(vm);
    for &attribute in attributes {
        let name = names::checked(vm, *module, attribute, names::is_identifier, |name| {
            format!("invalid attribute name '{name}'")
        })?;
        let variable = Symbol::new([b"@", name.bytes()].concat());
        for (name, definition) in accessors.iter().map(|accessor| accessor(name, variable)) {
            define(vm, module, name, scope, definition)?;
            defined.push(vm, name);
        }
    }
    Ok(defined)
}

fn attr(vm: &mut Vm, this: Module, arguments: Rest) -> Result<Array> {
    let [name, writable @ (Value::TRUE | Value::FALSE)] = *arguments else {
        return attributes(vm, this, &arguments, &[reader]);
    };
    warning::warn_deprecated(vm, "optional boolean argument is obsoleted")?;
    attributes(vm, this, &[name], if writable.truthy() { &[reader, writer] } else { &[reader] })
}

pub(super) fn ruby2_keywords(vm: &mut Vm, module: Module, name: Symbol) -> Result<()> {
    vm.check_frozen(*module)?;
    find_for_directive(vm, module, name)?;
    let obstacle = match module.own_method(name).map(|method| method.definition(vm)) {
        None => "can only set in method defining module",
        Some(definition) => match crate::callable::method::code_of(definition) {
            Some(iseq) if crate::callable::parameters::mark_ruby2_keywords(iseq) => return Ok(()),
            Some(_) => "method accepts keywords or post arguments or method does not accept argument splat",
            None => "method not defined in Ruby",
        },
    };
    warning::warn(vm, &format!("Skipping set of ruby2_keywords flag for {name} ({obstacle})"))
}
