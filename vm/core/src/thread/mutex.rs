//! `Mutex`: who holds it, and who waits for it.

use std::collections::VecDeque;

use superrb_runtime::{Fiber, Module, Native, NativeData, Result, Tracer, Vm, raise};

use super::scheduler::{self, Thread};

/// After this many acquisitions a thread lets others run, so that one that spins on a lock sees progress.
const TURN: u32 = 1000;

pub(super) type Mutex = Native<Lock>;

#[derive(Default)]
pub(super) struct Lock {
    owner: Option<(Native<Fiber>, Thread)>,
    waiters: VecDeque<Thread>,
    acquisitions: u32,
}

impl NativeData for Lock {
    fn type_name() -> &'static str {
        "mutex"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.owner.into_iter().flat_map(|(fiber, thread)| [*fiber, *thread]));
        tracer.mark_all(self.waiters.iter().copied());
    }
}

pub(super) fn install(vm: &Vm, class: Module) {
    vm.builtins_of(class)
        .allocator(|vm, class| *Native::new(vm, class, Lock::default()))
        .method("locked?", |vm: &mut Vm, this: Mutex| this.get(vm).owner.is_some())
        .method("owned?", |vm: &mut Vm, this: Mutex| is_owned(vm, this))
        .method("try_lock", try_lock)
        .method("lock", lock)
        .method("unlock", unlock)
        .private("__lock", lock)
        .private("__unlock", unlock);
}

fn is_owned(vm: &Vm, mutex: Mutex) -> bool {
    mutex.get(vm).owner.is_some_and(|(fiber, _)| fiber == vm.current_fiber())
}

fn try_lock(vm: &mut Vm, mutex: Mutex) -> bool {
    let is_free = mutex.get(vm).owner.is_none();
    if is_free {
        let (fiber, thread) = (vm.current_fiber(), scheduler::current(vm));
        mutex.get_mut(vm).owner = Some((fiber, thread));
        thread.get_mut(vm).locks.push(mutex);
    }
    is_free
}

fn lock(vm: &mut Vm, mutex: Mutex) -> Result<Mutex> {
    let state = mutex.get_mut(vm);
    state.acquisitions = (state.acquisitions + 1) % TURN;
    if state.acquisitions == 0 && scheduler::has_other_threads(vm) {
        scheduler::pass(vm)?;
    }
    while !try_lock(vm, mutex) {
        let thread = scheduler::current(vm);
        if is_owned(vm, mutex) {
            raise!(vm, THREAD_ERROR, "deadlock; recursive locking");
        } else if mutex.get(vm).owner.is_some_and(|(_, owner)| owner == thread) {
            raise!(
                vm,
                THREAD_ERROR,
                "deadlock; lock already owned by another fiber belonging to the same thread"
            );
        }
        mutex.get_mut(vm).waiters.push_back(thread);
        let outcome = scheduler::sleep(vm, None);
        mutex.get_mut(vm).waiters.retain(|&waiter| waiter != thread);
        // A thread that was woken and then interrupted hands its turn on.
        outcome.inspect_err(|_| wake_next(vm, mutex))?;
    }
    Ok(mutex)
}

fn unlock(vm: &mut Vm, mutex: Mutex) -> Result<Mutex> {
    let Some((fiber, thread)) = mutex.get(vm).owner else {
        raise!(vm, THREAD_ERROR, "Attempt to unlock a mutex which is not locked")
    };
    if fiber != vm.current_fiber() {
        raise!(vm, THREAD_ERROR, "Attempt to unlock a mutex which is locked by another thread/fiber");
    }
    let locks = &mut thread.get_mut(vm).locks;
    if let Some(index) = locks.iter().rposition(|&held| held == mutex) {
        locks.swap_remove(index);
    }
    release(vm, mutex);
    Ok(mutex)
}

/// Frees the locks of a thread that has ended.
pub(super) fn release_all(vm: &mut Vm, thread: Thread) {
    while let Some(mutex) = thread.get_mut(vm).locks.pop() {
        release(vm, mutex);
    }
}

fn release(vm: &mut Vm, mutex: Mutex) {
    mutex.get_mut(vm).owner = None;
    wake_next(vm, mutex);
}

fn wake_next(vm: &mut Vm, mutex: Mutex) {
    if let Some(waiter) = mutex.get_mut(vm).waiters.pop_front() {
        scheduler::wake(vm, waiter);
    }
}
