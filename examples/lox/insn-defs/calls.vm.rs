//! Calls and returns. A callee's frame overlaps its caller's, from the register that holds the callee,
//! so the arguments are already in place and the result replaces the callee.

/// The first four registers. Arguments follow.
struct Frame { callee: Value, return_pc: Pc, caller: *Frame, this: Value }

struct Function { final entry: Pc, final arity: u32 }
struct Closure { function: *Function, captures: Values }
struct BoundMethod { receiver: Value, method: Value }

extern fn new_closure(vm, frame: *Frame, function: u32) -> Value [allocates];

insn closure(to: Register, function: u32) (--) = { r[to] = new_closure(vm, fp, function) }

/// Guards that `closure` takes `count` arguments and that the stack has room, and gives its code.
fn entry_of(closure: *Closure, count: u32) -> Pc {
    guard closure.function.arity == count && fp < vm.stack_limit;
    closure.function.entry
}

fn frame_at(base: Register) -> *Frame { (fp as *Value + base as u32) as *Frame }

fn enter(frame: *Frame, entry: Pc) -> ! {
    frame.return_pc = next;
    frame.caller = fp;
    fp = frame;
    transfer entry
}

fn enter_method(frame: *Frame, method: Value, this: Value, entry: Pc) -> ! {
    frame.callee = method;
    frame.this = this;
    enter(frame, entry)
}

extern const CLOCK: Value = Value::CLOCK;

extern fn seconds(vm) -> f64 [writes];
extern fn refuse_call(vm, callee: Value, count: u32) [transfers];

/// Calls the value in `base` with `count` arguments.
insn call(base: Register, count: u32) (--) {
    function { enter(frame_at(base), entry_of(Callable(r[base])?, count)) }
    initializer {
        let class = class_in(r[base]);
        let initializer = class.initializer;
        let entry = entry_of(Callable(initializer)?, count);
        enter_method(frame_at(base), initializer, instantiate(class), entry)
    }
    bare_class if count == 0 {
        let class = class_in(r[base]);
        guard class.initializer == NIL;
        r[base] = instantiate(class)
    }
    bound_method {
        guard tag(r[base]) == BOUND_METHOD;
        let bound = address(r[base]) as *BoundMethod;
        let entry = entry_of(address(bound.method) as *Closure, count);
        enter_method(frame_at(base), bound.method, bound.receiver, entry)
    }
    clock if count == 0 { guard r[base] == CLOCK; r[base] = Number(seconds(vm)) }
    else { transfer refuse_call(vm, r[base], count) }
}

fn give(result: Value) -> ! {
    let frame = fp;
    frame.callee = result;
    fp = frame.caller;
    transfer frame.return_pc
}

insn leave(from: Register) (-- !) = { give(r[from]) }
insn leave_constant(constant: Value) (-- !) = { give(constant) }

/// Where the script returns to, and where an error goes.
insn stop (-- !) = { halt }
