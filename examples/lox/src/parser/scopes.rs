//! Tracks which local variables are in scope, and which of them inner functions capture.

use std::collections::HashSet;

use super::Parser;
use crate::scanner::Token;
use crate::syntax::{Local, Variable};

struct Binding<'s> {
    name: &'s str,
    local: Local,
    block: usize,
}

#[derive(Default)]
pub struct Scopes<'s> {
    bindings: Vec<Binding<'s>>,
    declarations: u32,
    /// How many blocks are open.
    block: usize,
    /// The outermost block of the current function.
    function_block: usize,
    /// The variable whose initial value is being parsed.
    pub initializing: Option<Local>,
    pub captured: HashSet<Local>,
}

impl<'s> Scopes<'s> {
    pub fn bind(&mut self, name: &'s str) -> Local {
        self.declarations += 1;
        let local = Local(self.declarations);
        self.bindings.push(Binding { name, local, block: self.block });
        local
    }
}

impl<'s> Parser<'s> {
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.bindings.len();
        self.scopes.block += 1;
        let tree = parse(self);
        self.scopes.block -= 1;
        self.scopes.bindings.truncate(outer);
        tree
    }

    pub(super) fn function_scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scopes.function_block, self.scopes.block + 1);
        let tree = self.scoped(parse);
        self.scopes.function_block = outer;
        tree
    }

    pub(super) fn declare(&mut self, name: Token<'s>) -> Variable<'s> {
        if self.scopes.block == 0 {
            Variable::Global(name)
        } else {
            Variable::Local(self.declare_local(name))
        }
    }

    pub(super) fn declare_local(&mut self, name: Token<'s>) -> Local {
        let mut siblings =
            self.scopes.bindings.iter().rev().take_while(|other| other.block == self.scopes.block);
        if siblings.any(|other| other.name == name.text) {
            self.error(name, "Already a variable with this name in this scope.");
        }
        self.scopes.bind(name.text)
    }

    pub(super) fn resolve(&mut self, name: Token<'s>) -> Variable<'s> {
        let Some(&Binding { local, block, .. }) =
            self.scopes.bindings.iter().rfind(|other| other.name == name.text)
        else {
            return Variable::Global(name);
        };
        if self.scopes.initializing == Some(local) {
            self.error(name, "Can't read local variable in its own initializer.");
        }
        if block < self.scopes.function_block {
            self.scopes.captured.insert(local);
        }
        Variable::Local(local)
    }
}
