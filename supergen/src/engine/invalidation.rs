//! Takes sites off arms and caches that rest on something no longer true.

use super::Services;
use super::header::FRESH;
use super::routine::Routine;

impl Services {
    fn refresh(&self, routine: &Routine, index: usize) {
        routine.cache(self, index).iter().for_each(|word| word.set(0));
        self.change_arm(routine, index, FRESH);
        self.tell_compiler(Some(routine.start().addr()));
    }

    pub(super) fn break_assumption(&self, number: usize) {
        if self.broken[number].replace(true) {
            return;
        }
        self.tell_compiler(None);
        let relies = |arm: u16| {
            self.tables
                .arms
                .get(usize::from(arm))
                .is_some_and(|arm| arm.assumptions.contains(&(number as u8)))
        };
        for routine in self.routines.borrow().values().filter(|routine| !routine.origin.sealed) {
            for index in 0..routine.shapes.len() {
                if relies(routine.experience.borrow()[index].arm) {
                    self.change_arm(routine, index, FRESH);
                }
            }
        }
    }

    pub(super) fn watch(&self, site: *mut u8, key: u64) {
        let (routine, index) = self.find(site.addr());
        let address = routine.site(index).addr();
        self.watchers.borrow_mut().entry(key).or_default().insert(address);
        routine.watched.borrow_mut().insert((key, address));
    }

    pub(super) fn invalidate(&self, key: u64) {
        let Some(addresses) = self.watchers.borrow_mut().remove(&key) else { return };
        for address in addresses {
            let (routine, index) = self.find(address);
            routine.watched.borrow_mut().remove(&(key, address));
            self.refresh(&routine, index);
        }
    }

    pub(super) fn invalidate_all(&self) {
        let keys: Vec<u64> = self.watchers.borrow().keys().copied().collect();
        keys.into_iter().for_each(|key| self.invalidate(key));
    }

    pub(super) fn stop_watching(&self, routine: &Routine) {
        let mut watchers = self.watchers.borrow_mut();
        for (key, address) in routine.watched.take() {
            if watchers.get_mut(&key).is_some_and(|sites| sites.remove(&address) && sites.is_empty()) {
                watchers.remove(&key);
            }
        }
    }
}
