//! Which thread runs, and the one place where the process waits for time, descriptors or signals.

use std::collections::VecDeque;
use std::os::fd::RawFd;
use std::time::{Duration, Instant};

use superrb_runtime::{
    Array, ClassId, Error, Fiber, Native, NativeData, OrderedMap, Result, Symbol, Tracer, Value, Vm, symbol,
};

use super::mutex::{self, Mutex};
use crate::process::signal;

pub(crate) type Thread = Native<ThreadState>;

/// The longest single wait, which keeps the sum with the present time in range.
const LONGEST_WAIT: Duration = Duration::from_secs(1 << 32);

#[derive(Default)]
pub(crate) struct ThreadState {
    /// Its first fiber, while it lives.
    base: Option<Native<Fiber>>,
    /// The fiber that it was last running.
    fiber: Option<Native<Fiber>>,
    /// The locks that it holds.
    pub(super) locks: Vec<Mutex>,
    parked: bool,
    /// Whether `wakeup`, rather than time or an interrupt, ended its wait.
    woken: bool,
    /// Whether its `__deliver` may have an exception, a kill or a signal to act on.
    interrupted: bool,
}

impl ThreadState {
    pub fn is_alive(&self) -> bool {
        self.base.is_some()
    }

    pub fn is_parked(&self) -> bool {
        self.parked
    }
}

impl NativeData for ThreadState {
    fn type_name() -> &'static str {
        "VM/thread"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all([self.base, self.fiber].into_iter().flatten());
        tracer.mark_all(self.locks.iter().copied());
    }
}

/// What may end a parked thread's wait, other than another thread.
struct Watch {
    thread: Thread,
    deadline: Option<Instant>,
    descriptors: Vec<libc::pollfd>,
}

#[derive(Default)]
struct Scheduler {
    current: Option<Thread>,
    /// The main thread comes first.
    living: OrderedMap<Value, Thread>,
    ready: VecDeque<Thread>,
    watches: Vec<Watch>,
    deadlocked: bool,
}

impl NativeData for Scheduler {
    fn type_name() -> &'static str {
        "scheduler"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.living.values().copied());
    }
}

fn scheduler(vm: &mut Vm) -> &mut Scheduler {
    vm.state::<Scheduler>().get_mut(vm)
}

pub(crate) fn current(vm: &mut Vm) -> Thread {
    scheduler(vm).current.unwrap_or_else(|| {
        let object = vm.class(ClassId::OBJECT);
        let root = std::iter::successors(Some(vm.current_fiber()), |fiber| fiber.get(vm).resumer()).last();
        let main = Native::new(
            vm,
            vm.define_class(object, "Thread", object),
            ThreadState { base: root, ..ThreadState::default() },
        );
        scheduler(vm).living.insert(*main, main);
        *scheduler(vm).current.insert(main)
    })
}

pub(crate) fn main(vm: &mut Vm) -> Thread {
    let current = current(vm);
    scheduler(vm).living.first().map_or(current, |(_, &main)| main)
}

pub(super) fn living(vm: &mut Vm) -> Array {
    current(vm);
    let scheduler = vm.state::<Scheduler>();
    Array::collect(vm, scheduler.get(vm).living.values().copied())
}

/// Whether a system call that blocks would hold up another thread.
pub(crate) fn has_other_threads(vm: &mut Vm) -> bool {
    scheduler(vm).living.len() > 1
}

/// Leaves only the running thread, as in the child of a fork.
pub(crate) fn abandon_other_threads(vm: &mut Vm) {
    let current = current(vm);
    let fresh = Scheduler {
        current: Some(current),
        living: [(*current, current)].into_iter().collect(),
        ..Scheduler::default()
    };
    for &thread in
        std::mem::replace(scheduler(vm), fresh).living.values().filter(|&&thread| thread != current)
    {
        mutex::release_all(vm, thread);
        *thread.get_mut(vm) = ThreadState::default();
    }
    scheduler(vm).ready.clear();
}

pub(super) fn fiber_of(vm: &mut Vm, thread: Thread) -> Option<Native<Fiber>> {
    if thread == current(vm) { Some(vm.current_fiber()) } else { thread.get(vm).fiber }
}

/// The error that ends `thread`, which is the running one.
pub(super) fn cancellation(vm: &Vm, thread: Thread) -> Error {
    vm.cancellation(thread.get(vm).base.unwrap_or_else(|| vm.current_fiber()))
}

/// Queues a new thread, which will call its own `__run`.
pub(super) fn start(vm: &mut Vm, thread: Thread) -> Result<()> {
    current(vm);
    let fiber = Fiber::for_thread(vm, run, *thread);
    vm.prepare_fiber(fiber)?;
    *thread.get_mut(vm) = ThreadState { base: Some(fiber), fiber: Some(fiber), ..ThreadState::default() };
    scheduler(vm).living.insert(*thread, thread);
    scheduler(vm).ready.push_back(thread);
    Ok(())
}

fn run(vm: &mut Vm, thread: Value, _: Value) -> Result {
    let outcome = vm.call(thread, symbol!("__run"), &[]);
    // A thread that forked is the child's main thread. Any other keeps its exception for `join`.
    if thread == *main(vm) {
        crate::process::end(vm, outcome);
    }
    if let Some(thread) = scheduler(vm).living.shift_remove(&thread) {
        thread.get_mut(vm).base = None;
        mutex::release_all(vm, thread);
    }
    let next = choose_next(vm);
    vm.finish_into(next);
    Ok(Value::NIL)
}

fn make_ready(vm: &mut Vm, thread: Thread) {
    if std::mem::take(&mut thread.get_mut(vm).parked) {
        let scheduler = scheduler(vm);
        scheduler.watches.retain(|watch| watch.thread != thread);
        scheduler.ready.push_back(thread);
    }
}

pub(super) fn wake(vm: &mut Vm, thread: Thread) {
    thread.get_mut(vm).woken = true;
    make_ready(vm, thread);
}

/// Has `thread` call its `__deliver`: now if it is running, or else when it next does.
pub(crate) fn interrupt(vm: &mut Vm, thread: Thread) -> Result<()> {
    thread.get_mut(vm).interrupted = true;
    make_ready(vm, thread);
    if thread == current(vm) { deliver(vm, thread, false) } else { Ok(()) }
}

fn deliver(vm: &mut Vm, thread: Thread, blocking: bool) -> Result<()> {
    if std::mem::take(&mut thread.get_mut(vm).interrupted) {
        let outcome = vm.call(*thread, symbol!("__deliver"), &[blocking.into()]);
        thread.get_mut(vm).interrupted |= outcome.map_or(true, Value::truthy);
        outcome?;
    }
    Ok(())
}

/// Lets every other thread that is ready run first.
pub(crate) fn pass(vm: &mut Vm) -> Result<()> {
    let thread = current(vm);
    notice_events(vm, false);
    scheduler(vm).ready.push_back(thread);
    give_way(vm, thread)?;
    deliver(vm, thread, false)
}

fn give_way(vm: &mut Vm, thread: Thread) -> Result<()> {
    let fiber = vm.current_fiber();
    thread.get_mut(vm).fiber = Some(fiber);
    let next = choose_next(vm);
    if next != fiber {
        vm.switch_to(next, Ok(Value::NIL))?;
    }
    Ok(())
}

/// Waits until some thread is ready, makes it the current one, and gives its fiber.
fn choose_next(vm: &mut Vm) -> Native<Fiber> {
    notice_events(vm, false);
    loop {
        if let Some(thread) = scheduler(vm).ready.pop_front() {
            scheduler(vm).current = Some(thread);
            return thread.get(vm).fiber.expect("a ready thread has a fiber");
        }
        if scheduler(vm).watches.is_empty() && !signal::is_trapping() {
            scheduler(vm).deadlocked = true;
            let main = main(vm);
            make_ready(vm, main);
        } else {
            notice_events(vm, true);
        }
    }
}

/// Readies the threads whose time or descriptors have come. If `patient`, it waits for one.
fn notice_events(vm: &mut Vm, patient: bool) {
    let watches = &scheduler(vm).watches;
    let mut descriptors: Vec<_> = watches.iter().flat_map(|watch| &watch.descriptors).copied().collect();
    if patient && !signal::is_pending() {
        let deadline = watches.iter().filter_map(|watch| watch.deadline).min();
        poll(&mut descriptors, deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())));
    } else if !descriptors.is_empty() {
        poll(&mut descriptors, Some(Duration::ZERO));
    }
    if !watches.is_empty() {
        let (now, mut results) = (Instant::now(), descriptors.iter());
        let mut due: Vec<_> = watches
            .iter()
            .filter(|watch| {
                let events = results
                    .by_ref()
                    .take(watch.descriptors.len())
                    .fold(0, |events, result| events | result.revents);
                events != 0 || watch.deadline.is_some_and(|deadline| deadline <= now)
            })
            .map(|watch| (watch.deadline, watch.thread))
            .collect();
        due.sort_by_key(|&(deadline, _)| deadline);
        due.into_iter().for_each(|(_, thread)| make_ready(vm, thread));
    }
    if signal::is_pending() {
        let main = main(vm);
        main.get_mut(vm).interrupted = true;
        make_ready(vm, main);
    }
}

/// Whether any of `descriptors` is ready within `timeout`. A signal ends the wait early.
fn poll(descriptors: &mut [libc::pollfd], timeout: Option<Duration>) -> bool {
    let milliseconds = timeout.map_or(-1, |timeout| timeout.as_millis().try_into().unwrap_or(i32::MAX));
    if let (0, Some(remainder)) = (milliseconds, timeout) {
        std::thread::sleep(remainder);
    }
    // SAFETY: the pointer and the length are those of one slice.
    unsafe { libc::poll(descriptors.as_mut_ptr(), descriptors.len() as libc::nfds_t, milliseconds) > 0 }
}

/// Lets other threads run until something readies this one, which need not be what it waits for.
fn park(vm: &mut Vm, deadline: Option<Instant>, descriptors: &[libc::pollfd]) -> Result<()> {
    let thread = current(vm);
    thread.get_mut(vm).woken = false;
    deliver(vm, thread, true)?;
    if thread.get(vm).woken {
        return Ok(());
    }
    thread.get_mut(vm).parked = true;
    if deadline.is_some() || !descriptors.is_empty() {
        scheduler(vm).watches.push(Watch { thread, deadline, descriptors: descriptors.to_vec() });
    }
    give_way(vm, thread)?;
    if std::mem::take(&mut scheduler(vm).deadlocked) {
        let fatal = superrb_runtime::Module::new_class(vm, vm.class(ClassId::EXCEPTION));
        fatal.set_temporary_name(Some(Symbol::new("fatal")));
        return Err(vm.error(fatal, "No live threads left. Deadlock?"));
    }
    deliver(vm, thread, true)
}

fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    timeout.map(|timeout| Instant::now() + timeout.min(LONGEST_WAIT))
}

fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| deadline <= Instant::now())
}

/// Waits to be woken, and says whether that happened before the `timeout`.
pub(crate) fn sleep(vm: &mut Vm, timeout: Option<Duration>) -> Result<bool> {
    let deadline = deadline_after(timeout);
    loop {
        park(vm, deadline, &[])?;
        let woken = current(vm).get(vm).woken;
        if woken || has_passed(deadline) {
            return Ok(woken);
        }
    }
}

/// Waits for one of `descriptors`, whose `revents` it sets, and says whether that was before the `timeout`.
pub(crate) fn wait_for_any(
    vm: &mut Vm,
    descriptors: &mut [libc::pollfd],
    timeout: Option<Duration>,
) -> Result<bool> {
    let deadline = deadline_after(timeout.or(Some(LONGEST_WAIT)));
    while !poll(descriptors, Some(Duration::ZERO)) {
        if has_passed(deadline) {
            return Ok(false);
        }
        park(vm, deadline, descriptors)?;
    }
    Ok(true)
}

/// Waits until `descriptor` has one of `events`, has failed or is closed.
pub(crate) fn wait_for(
    vm: &mut Vm,
    descriptor: RawFd,
    events: i16,
    timeout: Option<Duration>,
) -> Result<bool> {
    wait_for_any(vm, &mut [libc::pollfd { fd: descriptor, events, revents: 0 }], timeout)
}
