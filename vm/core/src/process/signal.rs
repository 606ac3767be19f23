//! Signals. The handler only notes one; the main thread acts on it at its next poll.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use superrb_runtime::{ClassId, Hash, Interrupter, Result, Str, Symbol, Value, Vm};

use crate::io::{OrErrno, checked};
use crate::thread::scheduler;

macro_rules! signals {
    ($($name:ident)*) => { &[("SIGEXIT", 0), $((stringify!($name), libc::$name)),*, ("SIGCLD", libc::SIGCHLD)] };
}

const SIGNALS: &[(&str, i32)] = signals! {
    SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGFPE SIGKILL SIGBUS SIGSEGV SIGSYS SIGPIPE SIGALRM SIGTERM SIGURG SIGSTOP
    SIGTSTP SIGCONT SIGCHLD SIGTTIN SIGTTOU SIGIO SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGUSR1 SIGUSR2
};

/// The signals that raise an exception unless they are trapped.
const RAISING: [i32; 7] =
    [libc::SIGINT, libc::SIGHUP, libc::SIGTERM, libc::SIGQUIT, libc::SIGALRM, libc::SIGUSR1, libc::SIGUSR2];

static INTERRUPTER: OnceLock<Interrupter> = OnceLock::new();
/// One bit for each signal that has come and has not been acted on.
static PENDING: AtomicU64 = AtomicU64::new(0);
static TRAPPING: AtomicBool = AtomicBool::new(false);

pub(crate) fn is_pending() -> bool {
    PENDING.load(Ordering::SeqCst) != 0
}

/// Whether the program has a handler, which might wake a thread.
pub(crate) fn is_trapping() -> bool {
    TRAPPING.load(Ordering::Relaxed)
}

extern "C" fn note(signal: i32) {
    PENDING.fetch_or(1 << (signal & 63), Ordering::SeqCst);
    if let Some(interrupter) = INTERRUPTER.get() {
        interrupter.interrupt();
    }
}

fn noting() -> libc::sighandler_t {
    note as extern "C" fn(i32) as libc::sighandler_t
}

/// Sets what a signal does, and gives what it did. System calls are not restarted after a handler.
fn set_action(signal: i32, handler: libc::sighandler_t) -> std::io::Result<libc::sighandler_t> {
    // SAFETY: zeroes are a valid `sigaction`, and the one handler touches only atomics.
    unsafe {
        let (mut action, mut previous): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = handler;
        checked(libc::sigaction(signal, &raw const action, &raw mut previous)).map(|_| previous.sa_sigaction)
    }
}

/// Has `signal` end the process. If it does not, gives the status that stands for it.
pub(super) fn die_by(signal: i32) -> i32 {
    if set_action(signal, libc::SIG_DFL).is_ok() {
        // SAFETY: sending a signal touches no memory.
        unsafe { libc::raise(signal) };
    }
    128 + signal
}

pub(super) fn install(vm: &Vm) {
    INTERRUPTER.get_or_init(|| vm.interrupter());
    for signal in RAISING {
        // What the parent ignores, as under `nohup`, stays ignored.
        if set_action(signal, noting()).is_ok_and(|previous| previous == libc::SIG_IGN) {
            let _ = set_action(signal, libc::SIG_IGN);
        }
    }
    vm.builtins(ClassId::CORE).method("handle_interrupt", |vm: &mut Vm, _: Value| -> Result<()> {
        let main = scheduler::main(vm);
        scheduler::interrupt(vm, main)?;
        if main == scheduler::current(vm) { Ok(()) } else { scheduler::pass(vm) }
    });
    vm.builtins_of(vm.define_module(vm.class(ClassId::OBJECT), "Signal"))
        .function("list", list)
        .on_singleton()
        .private("__next_pending", |_: &mut Vm, _: Value| {
            let signal = PENDING.load(Ordering::SeqCst).trailing_zeros();
            (signal < 64).then(|| PENDING.fetch_and(!(1 << signal), Ordering::SeqCst)).map(|_| signal)
        })
        .private("__set_action", choose_action)
        .private("__send", |vm: &mut Vm, _: Value, signal: i64, process: i64| -> Result<()> {
            let (Ok(process), Ok(signal)) = (process.try_into(), signal.try_into()) else {
                superrb_runtime::raise!(vm, RANGE_ERROR, "integer too big to convert to 'int'");
            };
            // SAFETY: sending a signal touches no memory.
            checked(unsafe { libc::kill(process, signal) }).or_errno(vm, String::new)?;
            vm.poll()
        });
}

fn list(vm: &mut Vm, _: Value) -> Result<Hash> {
    let list = Hash::new(vm);
    for &(name, number) in SIGNALS {
        list.insert(vm, *Str::new(vm, &name["SIG".len()..]), number.into())?;
    }
    Ok(list)
}

/// Gives the name that `trap` has for the previous action.
fn choose_action(vm: &mut Vm, _: Value, signal: i64, action: Symbol) -> Result<&'static str> {
    let signal = signal as i32;
    TRAPPING.fetch_or(action.bytes() == b"handle", Ordering::Relaxed);
    let handler = match action.bytes() {
        b"handle" => noting(),
        b"default" if RAISING.contains(&signal) => noting(),
        b"default" if signal == libc::SIGPIPE => libc::SIG_IGN,
        b"ignore" => libc::SIG_IGN,
        _ => libc::SIG_DFL,
    };
    Ok(match set_action(signal, handler).or_errno(vm, String::new)? {
        libc::SIG_IGN if signal != libc::SIGPIPE => "IGNORE",
        libc::SIG_DFL | libc::SIG_IGN => "SYSTEM_DEFAULT",
        _ => "DEFAULT",
    })
}
