//! Constants: their tables, and lookup through lexical scopes and ancestors.

use std::rc::Rc;

use super::Module;
use super::lookup::Dependency;
use crate::{Array, ClassId, Result, Symbol, Value, Vm, raise, sym, symbol};

/// An entry of a constant table.
#[derive(Clone, Debug)]
pub struct Constant {
    /// The absent marker while an autoload is pending.
    pub value: Value,
    pub private: bool,
    pub deprecated: bool,
    pub location: Option<(Rc<str>, i32)>,
}

impl Constant {
    pub fn new(value: Value) -> Self {
        Self { value, private: false, deprecated: false, location: None }
    }
}

/// Where a constant is looked for.
#[derive(Clone, Copy)]
enum Scope {
    /// A bare name, in code nested in these modules.
    Lexical(Array),
    /// `module::Name`
    Under(Module),
}

impl Module {
    pub fn own_constant(self, name: Symbol) -> Option<Constant> {
        self.body().constants.borrow().get(&name).cloned()
    }

    pub fn constants(self) -> Vec<(Symbol, Constant)> {
        self.body().constants.borrow().iter().map(|(&name, constant)| (name, constant.clone())).collect()
    }

    pub fn set_constant(self, vm: &Vm, name: Symbol, value: Value) {
        self.put_constant(vm, name, Constant::new(value));
    }

    /// Adds or replaces an entry. A module that had no name gets one.
    pub fn put_constant(self, vm: &Vm, name: Symbol, constant: Constant) {
        let value = constant.value;
        self.body().constants.borrow_mut().insert(name, constant);
        vm.write_barrier(*self);
        vm.constant_changed(name);
        self.name_member(vm, name, value);
    }

    pub fn remove_constant(self, vm: &Vm, name: Symbol) -> Option<Constant> {
        vm.constant_changed(name);
        self.body().constants.borrow_mut().shift_remove(&name)
    }

    fn name_member(self, vm: &Vm, name: Symbol, value: Value) {
        let is_top = self.id() == ClassId::OBJECT;
        let permanent = is_top || self.has_permanent_name();
        let needs_name = |module: &Self| module.name().is_none() || permanent && !module.has_permanent_name();
        let Some(module) = value.cast::<Self>().filter(needs_name) else { return };
        let path = if is_top { name } else { Symbol::new(format!("{}::{name}", self.display(vm))) };
        module.body().name.set(Some((path, permanent)));
        if permanent {
            module
                .constants()
                .into_iter()
                .for_each(|(name, constant)| module.name_member(vm, name, constant.value));
        }
    }
}

impl Vm {
    pub(super) fn constant_changed(&self, name: Symbol) {
        self.engine.invalidate(Dependency::Constant(name).key());
    }

    /// The modules to search, in order. A class comes before the modules prepended to it.
    fn constant_path(&self, scope: Scope) -> impl Iterator<Item = Module> + use<> {
        let object = self.class(ClassId::OBJECT);
        let (nesting, start) = match scope {
            Scope::Lexical(nesting) => {
                (Some(nesting), nesting.get(0).and_then(Value::cast).unwrap_or(object))
            }
            Scope::Under(module) => (None, module),
        };
        let attached = start.attached().and_then(Value::cast::<Module>).filter(|_| nesting.is_some());
        let fallback = (nesting.is_some() && !start.is_class()).then_some(object);
        let hides_object = nesting.is_none() && start != object;
        let inherited =
            [Some(start), attached, fallback].into_iter().flatten().flat_map(Module::superclasses);
        let inherited = inherited.flat_map(|class| std::iter::once(class).chain(class.own_ancestors()));
        let lexical = nesting.into_iter().flat_map(Array::iter).filter_map(Value::cast);
        lexical.chain(inherited.filter(move |&module| !(hides_object && module == object)))
    }

    /// The constant in `scope` and its owner, after any autoload that stands in the way.
    fn load_constant(&mut self, scope: Scope, name: Symbol) -> Result<Option<(Module, Constant)>> {
        for module in self.constant_path(scope) {
            if module.own_constant(name).is_some_and(|constant| constant.value == Value::UNDEF) {
                self.call(self.core, symbol!("autoload_constant"), &[*module, name.into()])?;
            }
            if let Some(constant) =
                module.own_constant(name).filter(|constant| constant.value != Value::UNDEF)
            {
                return Ok(Some((module, constant)));
            }
        }
        Ok(None)
    }

    fn read_constant(&mut self, scope: Scope, name: Symbol) -> Result<Value> {
        let Some((owner, constant)) = self.load_constant(scope, name)? else {
            let receiver = self.constant_path(scope).next().unwrap_or(self.class(ClassId::OBJECT));
            return self.call(*receiver, symbol!("const_missing"), &[name.into()]);
        };
        if let (true, Scope::Under(module)) = (constant.private, scope) {
            let missing = symbol!("const_missing");
            if self.find_method(*module, missing).is_some_and(|method| !method.is_core()) {
                return self.call(*module, missing, &[name.into()]);
            }
            let message = format!("private constant {}::{name} referenced", owner.display(self));
            return Err(self.name_error(ClassId::NAME_ERROR, &message, *owner, name));
        }
        if constant.deprecated {
            self.call(self.core, symbol!("warn_deprecated_constant"), &[*owner, name.into()])?;
        }
        Ok(constant.value)
    }

    /// Evaluates the bare name of a constant, in code with this [nesting](crate::Iseq::nesting).
    pub fn lexical_constant(&mut self, nesting: Array, name: Symbol) -> Result<Value> {
        self.read_constant(Scope::Lexical(nesting), name)
    }

    /// What stands left of a `::`, which must be a module.
    pub fn namespace(&mut self, scope: Value) -> Result<Module> {
        let Some(module) = scope.cast() else {
            let shown = self.inspect(scope)?;
            raise!(self, TYPE_ERROR, "{shown} is not a class/module");
        };
        Ok(module)
    }

    /// Evaluates `scope::name`.
    pub fn scoped_constant(&mut self, scope: Value, name: Symbol) -> Result<Value> {
        let module = self.namespace(scope)?;
        self.read_constant(Scope::Under(module), name)
    }

    /// The entry that a bare name would find first, with its owner. It runs no autoload.
    pub fn find_lexical_constant(&self, nesting: Array, name: Symbol) -> Option<(Module, Constant)> {
        self.find_constant(Scope::Lexical(nesting), name)
    }

    /// The entry that `module::name` would find first, with its owner. It runs no autoload.
    pub fn find_scoped_constant(&self, module: Module, name: Symbol) -> Option<(Module, Constant)> {
        self.find_constant(Scope::Under(module), name)
    }

    fn find_constant(&self, scope: Scope, name: Symbol) -> Option<(Module, Constant)> {
        self.constant_path(scope).find_map(|module| Some((module, module.own_constant(name)?)))
    }

    /// Evaluates a path such as `Encoding::UTF_8`, from the top level.
    pub fn constant_at(&mut self, path: &str) -> Result<Value> {
        let object = *self.class(ClassId::OBJECT);
        path.split("::").try_fold(object, |scope, name| self.scoped_constant(scope, Symbol::new(name)))
    }

    /// Evaluates the path of an `opt_getconstant_path`.
    pub(crate) fn read_constant_path(&mut self, nesting: Array, path: &[Symbol]) -> Result<Value> {
        let first = match path[0] {
            sym::EMPTY => *self.class(ClassId::OBJECT),
            name => self.lexical_constant(nesting, name)?,
        };
        path[1..].iter().try_fold(first, |scope, &name| self.scoped_constant(scope, name))
    }

    /// The value of that path, if reading it has no other effect.
    pub(crate) fn settled_constant_path(&self, nesting: Array, path: &[Symbol]) -> Option<Value> {
        let settled = |scope, name| {
            let (_, constant) = self.find_constant(scope, name)?;
            let hidden = constant.private && matches!(scope, Scope::Under(_));
            constant.value.present().filter(|_| !hidden && !constant.deprecated)
        };
        let first = match path[0] {
            sym::EMPTY => *self.class(ClassId::OBJECT),
            name => settled(Scope::Lexical(nesting), name)?,
        };
        path[1..].iter().try_fold(first, |scope, &name| settled(Scope::Under(scope.cast()?), name))
    }
}
