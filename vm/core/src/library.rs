//! The part of the core library that is written in Ruby. Start-up only declares its methods; each is
//! compiled when it is first called.

use std::rc::Rc;

use superrb_bytecode::Passes;
use superrb_compiler::Options;
use superrb_runtime::{ClassId, Definition, LibraryMethod, Module, Symbol, Unit, Visibility, Vm};

#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "which of these occur depends on the Ruby files")]
enum Access {
    Public,
    Protected,
    Private,
    ModuleFunction,
}

/// A step of a Ruby file. `Class`, `Module` and `Singleton` open a body, which `End` closes.
#[allow(dead_code, reason = "which of these occur depends on the Ruby files")]
enum Declaration {
    Class(&'static str, &'static str),
    Module(&'static str),
    Singleton,
    End,
    Include(&'static str),
    Alias(&'static str, &'static str),
    Method(&'static str, Access, LibraryMethod),
}

static DECLARATIONS: &[Declaration] = {
    use Declaration::*;
    &include!(concat!(env!("OUT_DIR"), "/library.rs"))
};

/// Compiles one method of the library.
pub fn compile_library(vm: &Vm, method: &LibraryMethod, passes: Passes) -> Rc<Unit> {
    let options = Options {
        file: method.file.into(),
        line: method.line,
        sealed: true,
        passes,
        stack_room: vm.native_stack_room(),
        ..Options::default()
    };
    let program = superrb_compiler::compile(method.source.as_bytes(), &options);
    program.unwrap_or_else(|error| panic!("the core library does not compile: {error}")).unit.children[0]
        .clone()
}

/// The module that `path` names, seen from inside the `open` ones.
fn resolve(open: &[Module], path: &str) -> Module {
    let member = |module: Module, name| module.own_constant(Symbol::new(name))?.value.cast();
    let found = open.iter().rev().find_map(|&scope| path.split("::").try_fold(scope, member));
    found.unwrap_or_else(|| panic!("the core library uses {path} before it is defined"))
}

pub(crate) fn install(vm: &Vm) {
    let mut open = vec![vm.class(ClassId::OBJECT)];
    for declaration in DECLARATIONS {
        let current = open[open.len() - 1];
        let place = |path: &'static str| {
            path.rsplit_once("::").map_or((current, path), |(outer, name)| (resolve(&open, outer), name))
        };
        let singleton = || vm.builtins_of(current).on_singleton().module;
        match *declaration {
            Declaration::Class(path, superclass) => {
                open.push(vm.define_class(place(path).0, place(path).1, resolve(&open, superclass)))
            }
            Declaration::Module(path) => open.push(vm.define_module(place(path).0, place(path).1)),
            Declaration::Singleton => open.push(singleton()),
            Declaration::End => drop(open.pop()),
            Declaration::Include(path) => current.include(vm, resolve(&open, path)),
            Declaration::Alias(new, old) => {
                let method = current.find_method(vm, Symbol::new(old));
                let method =
                    method.unwrap_or_else(|| panic!("the core library aliases {old} before it is defined"));
                current.add_method(vm, method.alias(vm, current, Symbol::new(new), method.visibility()));
            }
            Declaration::Method(name, access, ref source) => {
                let (name, definition) = (Symbol::new(name), Definition::Library(source));
                let visibility = match access {
                    Access::Public => Visibility::Public,
                    Access::Protected => Visibility::Protected,
                    Access::Private | Access::ModuleFunction => Visibility::Private,
                };
                current.define(vm, name, visibility, definition);
                if access == Access::ModuleFunction {
                    singleton().define(vm, name, Visibility::Public, definition);
                }
            }
        }
    }
}
