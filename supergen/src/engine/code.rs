//! The guest's handle on loaded code.

use std::fmt;
use std::rc::Rc;

use super::routine::Routine;
use super::{Pc, Services};
use crate::{Bytecode, Instruction, Label};

/// Where a piece of code came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// What profiles and traces call it.
    pub name: String,
    /// Its source file.
    pub file: String,
    /// Whether it goes on relying on assumptions after they are broken, as a guest's own library may.
    pub sealed: bool,
}

/// Bytecode that is ready to run. Its addresses stay valid, wherever this is moved, until it is dropped.
pub struct Code<I> {
    bytecode: Bytecode<I>,
    pub(super) routine: Rc<Routine>,
    services: Rc<Services>,
}

impl<I: Instruction> Code<I> {
    pub(super) fn load(services: &Rc<Services>, bytecode: &Bytecode<I>, origin: Origin) -> Self {
        let routine = Rc::new(Routine::new(services, bytecode, origin));
        services.install_counters(&routine);
        services.begin_warming(&routine);
        services.routines.borrow_mut().insert(routine.start().addr(), routine.clone());
        Self { bytecode: bytecode.clone(), routine, services: services.clone() }
    }

    /// What it was loaded from.
    pub fn bytecode(&self) -> &Bytecode<I> {
        &self.bytecode
    }

    /// Where it came from.
    pub fn origin(&self) -> &Origin {
        &self.routine.origin
    }

    /// The address of the first instruction.
    #[inline]
    pub fn entry(&self) -> Pc {
        Pc(self.routine.start())
    }

    /// The address of a label.
    ///
    /// # Panics
    ///
    /// If the label was never bound in this code.
    pub fn pc_of(&self, label: Label) -> Pc {
        Pc(self.routine.entrance(self.bytecode.index_of(label)))
    }

    /// Whether `pc` is the address of one of its instructions, or the `next` of one.
    pub fn contains(&self, pc: Pc) -> bool {
        pc.0.addr().wrapping_sub(self.routine.start().addr()) <= self.routine.size()
    }

    /// The index of the instruction whose `next` is `return_pc`; for the entry, zero.
    pub fn index_before(&self, return_pc: Pc) -> usize {
        self.routine.index_before(return_pc.0.addr().wrapping_sub(self.routine.start().addr()))
    }

    /// The name of the arm that the instruction at `index` is in, if it has several and has run.
    pub fn arm_at(&self, index: usize) -> Option<&'static str> {
        let arm = self.routine.experience.borrow().get(index)?.arm;
        self.services.tables.arms.get(usize::from(arm))?.name
    }

    /// The name of the superinstruction that starts at the instruction at `index`.
    pub fn tile_at(&self, index: usize) -> Option<&'static str> {
        self.routine.shapes.get(index)?;
        self.services.tile_of(self.routine.header(index).entry()).map(|tile| tile.name)
    }

    /// The disassembly, with each site's present arm and the superinstruction that starts there.
    pub fn listing(&self) -> String {
        let note = |index| {
            let arm = self.arm_at(index).map(|arm| format!(".{arm}")).unwrap_or_default();
            format!("{arm:<14} {}", self.tile_at(index).map(|tile| format!("[{tile}]")).unwrap_or_default())
        };
        let mut listing = String::new();
        self.bytecode.list(&mut listing, &note).expect("a string takes any text");
        listing
    }
}

impl<I> fmt::Debug for Code<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Code").field("origin", &self.routine.origin).finish_non_exhaustive()
    }
}

impl<I> Drop for Code<I> {
    fn drop(&mut self) {
        let services = &self.services;
        services.retired.borrow_mut().extend(services.routine_profile(&self.routine));
        services
            .compiler
            .get()
            .inspect(|compiler| compiler.unloaded(super::Inspector(services), self.routine.start().addr()));
        services.stop_watching(&self.routine);
        services.routines.borrow_mut().remove(&self.routine.start().addr());
    }
}
