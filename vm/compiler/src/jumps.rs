//! `return`, `break`, `next`, `redo` and `retry`, and how they leave protected regions.
//!
//! A jump out of a region goes first to a stub that lies past the region's end. The stub cleans up
//! and carries the jump on outwards. So a handler covers one unbroken range, and an `ensure` body
//! never runs under its own handler.

use ruby_prism::{ArgumentsNode, Node};
use superrb_bytecode::{ENSURE, Insn, Throw, UnitKind};

use crate::arguments::argument_nodes;
use crate::code::Target;
use crate::compiler::{Compiler, Want};
use crate::literals::sole_statement;
use crate::scopes::Role;

/// Every jump looks through the controls around it, so their nesting is limited.
const MAX_CONTROLS: usize = 10_000;

/// Something that a jump may have to leave.
pub(crate) enum Control {
    Loop(Loop),
    Region(Region),
}

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub depth: usize,
    pub redo: Target,
    pub next: Target,
    pub done: Target,
    /// Whether a value is on the stack at `done`.
    pub has_value: bool,
}

/// Code that a handler covers.
pub(crate) struct Region {
    depth: usize,
    /// Whether something must run on every way out.
    cleans_up: bool,
    /// Where `retry` goes, if this is a `rescue` clause.
    retry: Option<Exit>,
    stubs: Stubs,
}

/// The jumps that leave a region, and where each goes first.
#[derive(Default)]
pub(crate) struct Stubs(Vec<(Exit, Target)>);

/// Where a jump ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// In the caller, with the value on top of the stack.
    Leave,
    /// At a point within the outermost `controls`, with `depth` values under any that it carries.
    Jump { target: Target, controls: usize, depth: usize, carries_value: bool },
}

impl Exit {
    pub fn carries_value(self) -> bool {
        matches!(self, Self::Leave | Self::Jump { carries_value: true, .. })
    }
}

impl Compiler<'_> {
    /// An exit to `target`, where the stack and the controls are as they are here.
    pub fn exit_to(&self, target: Target, carries_value: bool) -> Exit {
        Exit::Jump { target, controls: self.controls.len(), depth: self.code.depth(), carries_value }
    }

    /// Compiles `body` under a handler of `kind`. Gives the handler's target, and the region's stubs.
    pub fn protect(
        &mut self,
        kind: u8,
        retry: Option<Exit>,
        body: impl FnOnce(&mut Self),
    ) -> (Target, Stubs) {
        let region =
            Region { depth: self.code.depth(), cleans_up: kind == ENSURE, retry, stubs: Stubs::default() };
        if self.controls.len() == MAX_CONTROLS {
            self.refuse("protected regions are nested too deeply");
        }
        self.controls.push(Control::Region(region));
        let range = self.code.start_range();
        body(self);
        let Some(Control::Region(region)) = self.controls.pop() else { unreachable!("controls nest") };
        (self.code.end_range(range, kind), region.stubs)
    }

    /// Places a region's stubs, where control does not fall into them.
    pub fn place_stubs(&mut self, stubs: Stubs, clean_up: impl Fn(&mut Self)) {
        for (exit, stub) in stubs.0 {
            self.code.bind(stub);
            clean_up(self);
            self.exit(exit);
        }
    }

    /// Takes the next step towards `exit`.
    pub fn exit(&mut self, exit: Exit) {
        let kept = match exit {
            Exit::Jump { controls, .. } => controls,
            Exit::Leave => {
                let cleans_up =
                    |control: &Control| matches!(control, Control::Region(region) if region.cleans_up);
                self.controls.iter().position(cleans_up).unwrap_or(self.controls.len())
            }
        };
        let region = self.controls[kept..].iter_mut().rev().find_map(|control| match control {
            Control::Region(region) => Some(region),
            Control::Loop(_) => None,
        });
        let (target, depth) = match (region, exit) {
            (Some(Region { stubs: Stubs(stubs), depth, .. }), _) => {
                let known = stubs.iter().find(|(known, _)| *known == exit).map(|&(_, stub)| stub);
                let stub = known.unwrap_or_else(|| self.code.target());
                stubs.extend(known.is_none().then_some((exit, stub)));
                (stub, *depth)
            }
            (None, Exit::Jump { target, depth, .. }) => (target, depth),
            (None, Exit::Leave) => return self.deliver(Want::Return),
        };
        if exit.carries_value() {
            self.code.slide_to(depth);
        } else {
            self.code.drop_to(depth);
        }
        self.code.jump(target);
    }

    /// Compiles an expression that control never comes out of.
    pub fn diverge(&mut self, want: Want, jump: impl FnOnce(&mut Self)) {
        let depth = self.code.depth();
        jump(self);
        self.code.assume_depth(depth + want.pushes());
    }

    /// An exit from the innermost loop, to the target that `choose` picks.
    fn loop_exit(&self, choose: impl Fn(&Loop) -> (Target, bool)) -> Option<Exit> {
        self.controls.iter().enumerate().rev().find_map(|(controls, control)| {
            let Control::Loop(innermost) = control else { return None };
            let (target, carries_value) = choose(innermost);
            Some(Exit::Jump { target, controls, depth: innermost.depth, carries_value })
        })
    }

    /// Where `body` goes, if it is only a `break` or `next` that a branch instruction can make.
    pub fn plain_jump(&self, body: &Node) -> Option<Target> {
        let Control::Loop(innermost) = self.controls.last()? else { return None };
        let statement = sole_statement(body).filter(|_| innermost.depth == self.code.depth())?;
        match_node!(statement, {
            as_next_node(node) => node.arguments().is_none().then_some(innermost.next),
            as_break_node(node) => {
                (node.arguments().is_none() && !innermost.has_value).then_some(innermost.done)
            },
            _ => None,
        })
    }

    fn jump_value(&mut self, arguments: Option<ArgumentsNode>, want: Want) {
        let mut arguments = argument_nodes(arguments);
        if arguments.len() > 1 || arguments.iter().any(|argument| argument.as_splat_node().is_some()) {
            self.list(&arguments, true);
            self.deliver(want);
        } else {
            self.optional(arguments.pop(), want);
        }
    }

    fn exit_with(&mut self, exit: Exit, arguments: Option<ArgumentsNode>) {
        if exit == Exit::Leave && self.controls.iter().all(|control| matches!(control, Control::Loop(_))) {
            return self.jump_value(arguments, Want::Return);
        }
        self.jump_value(arguments, if exit.carries_value() { Want::Value } else { Want::Effect });
        self.exit(exit);
    }

    fn throw_with(&mut self, kind: Throw, arguments: Option<ArgumentsNode>) {
        self.jump_value(arguments, Want::Value);
        self.emit(Insn::Throw { kind });
    }

    pub fn return_with(&mut self, arguments: Option<ArgumentsNode>) {
        if self.scope().kind == UnitKind::Top && arguments.is_some() {
            self.warn("argument of top-level return is ignored");
        }
        match (self.scope().kind, self.scope().role) {
            (UnitKind::Method | UnitKind::Top, _) | (_, Role::Lambda) => {
                self.exit_with(Exit::Leave, arguments)
            }
            _ => self.throw_with(Throw::Return, arguments),
        }
    }

    pub fn break_with(&mut self, arguments: Option<ArgumentsNode>) {
        match self.loop_exit(|innermost| (innermost.done, innermost.has_value)) {
            Some(exit) => self.exit_with(exit, arguments),
            None if self.scope().role == Role::Lambda => self.exit_with(Exit::Leave, arguments),
            None if self.scope().kind == UnitKind::Block => self.throw_with(Throw::Break, arguments),
            None => self.refuse("Invalid break"),
        }
    }

    pub fn next_with(&mut self, arguments: Option<ArgumentsNode>) {
        match self.loop_exit(|innermost| (innermost.next, false)) {
            Some(exit) => self.exit_with(exit, arguments),
            None if self.scope().kind == UnitKind::Block => self.exit_with(Exit::Leave, arguments),
            None => self.refuse("Invalid next"),
        }
    }

    pub fn redo(&mut self) {
        let restart = |target| Exit::Jump { target, controls: 0, depth: 0, carries_value: false };
        let exit = self.loop_exit(|innermost| (innermost.redo, false)).or(self.scope().restart.map(restart));
        self.go_back(exit, "Invalid redo");
    }

    pub fn retry(&mut self) {
        let exit = self.controls.iter().rev().find_map(|control| match control {
            Control::Region(region) => region.retry,
            Control::Loop(_) => None,
        });
        self.go_back(exit, "Invalid retry");
    }

    fn go_back(&mut self, exit: Option<Exit>, complaint: &str) {
        let Some(exit) = exit else { return self.refuse(complaint) };
        self.emit(Insn::Poll);
        self.exit(exit);
    }
}
