//! The places where compiled code can be entered, and the regions that are installed there.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;

use crate::abi::CallTarget;
use crate::backend::MachineCode;
use crate::exits::SideExit;

/// A routine's entry or a loop's first site.
#[derive(Default)]
pub(crate) struct Entry {
    /// The address of its compiled code, or zero. Compiled callers read it.
    pub code: Cell<usize>,
    pub arrivals: Cell<u32>,
    pub compilations: Cell<u32>,
    pub is_compiling: Cell<bool>,
    /// Whether its code keeps leaving, and should be replaced.
    pub is_outdated: Cell<bool>,
    pub is_waiting: Cell<bool>,
    pub installed: RefCell<Option<Rc<Region>>>,
}

/// A compiled region, or one on its way. Its code and its exits hold its address.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Region {
    /// Whether it may still run. Its code looks after each call.
    pub is_valid: Cell<bool>,
    pub entry: usize,
    pub instructions: Cell<u32>,
    #[expect(clippy::vec_box, reason = "compiled code holds their addresses")]
    pub exits: RefCell<Vec<Box<SideExit>>>,
    pub code: RefCell<Option<MachineCode>>,
}

pub(crate) struct Entries {
    by_site: RefCell<HashMap<usize, Rc<Entry>>>,
    /// Entries that compiled code may read for as long as it exists.
    pinned: RefCell<HashMap<*const Entry, Rc<Entry>>>,
    /// The sites in `by_site`, by their routine.
    by_routine: RefCell<HashMap<usize, Vec<usize>>>,
    call_targets: Box<[CallTarget]>,
}

impl Entries {
    pub fn new() -> Self {
        // SAFETY: a call target is integers, for which zero is a value.
        let call_targets = unsafe { Box::new_zeroed_slice(CallTarget::COUNT).assume_init() };
        Self {
            by_site: RefCell::default(),
            pinned: RefCell::default(),
            by_routine: RefCell::default(),
            call_targets,
        }
    }

    #[inline]
    pub fn at(&self, pc: usize, routine_start: impl FnOnce() -> usize) -> Rc<Entry> {
        let mut by_site = self.by_site.borrow_mut();
        let entry = by_site.entry(pc).or_insert_with(|| {
            self.by_routine.borrow_mut().entry(routine_start()).or_default().push(pc);
            Rc::default()
        });
        entry.clone()
    }

    /// The compiled code for `pc`.
    #[inline]
    pub fn code(&self, pc: usize) -> Option<usize> {
        let published = self.call_target(pc);
        let code = if published.pc.get() == pc {
            published.code.get()
        } else {
            self.by_site.borrow().get(&pc)?.code.get()
        };
        (code != 0).then_some(code)
    }

    pub fn existing(&self, pc: usize) -> Option<Rc<Entry>> {
        self.by_site.borrow().get(&pc).cloned()
    }

    /// The address of the word that holds the compiled code for `pc`.
    pub fn code_slot(&self, pc: usize, routine_start: usize) -> usize {
        let entry = self.at(pc, || routine_start);
        self.pinned.borrow_mut().entry(Rc::as_ptr(&entry)).or_insert(entry).code.as_ptr() as usize
    }

    pub fn call_targets(&self) -> usize {
        self.call_targets.as_ptr() as usize
    }

    fn call_target(&self, pc: usize) -> &CallTarget {
        &self.call_targets[(pc & CallTarget::OFFSET_MASK) / size_of::<CallTarget>()]
    }

    /// Lets calls whose target varies find `code` for `pc`, which a routine starts at.
    #[inline]
    pub fn publish(&self, pc: usize, code: usize) {
        self.call_target(pc).pc.set(pc);
        self.call_target(pc).code.set(code);
    }

    /// Keeps `region` from being entered again, and has any run of it leave after its present call.
    pub fn invalidate(&self, region: &Region) {
        region.is_valid.set(false);
        let Some(entry) = self.existing(region.entry) else { return };
        if entry.installed.borrow_mut().take_if(|installed| std::ptr::eq(&**installed, region)).is_some() {
            entry.code.set(0);
            entry.arrivals.set(0);
            self.call_target(region.entry).pc.update(|pc| if pc == region.entry { 0 } else { pc });
        }
    }

    /// Forgets the entries of a routine that has been unloaded.
    pub fn forget(&self, routine_start: usize) {
        for pc in self.by_routine.borrow_mut().remove(&routine_start).into_iter().flatten() {
            self.by_site.borrow_mut().remove(&pc);
        }
    }
}
