//! Frames, and how a call or a yield pushes one.
//!
//! A call leaves the receiver and arguments where they are: they become the callee's first
//! variables. The other variables follow, then the header that `fp` points to, then the operand stack.

/// `link` is the block that a method was given, or the block that a block's frame runs. A block is
/// nil, a `Proc`, or the address of the frame that wrote it, plus one.
struct Frame {
    final return_pc: Pc,
    final this: Value,
    block_code: *IseqBody,
    final caller: *Frame,
    final routine: Value,
    link: Value,
    env: *EnvBody,
}

/// `this` and `block_code` lie where a frame has them, so a yield treats both alike.
struct ProcBody { final env: *EnvBody }
struct EnvBody { frame: *Frame }

/// `arity` is how many arguments need no binding, or `u16::MAX` if any number does. A block that
/// `spreads` has a `spread_entry`, whose code divides a lone argument among the parameters.
struct IseqBody { final entry: Pc, final spread_entry: Pc, final arity: u16, final locals: u16, final spreads: bool }

/// Guards that the stack has room for a frame and that the VM wants no attention.
fn guard_stack() { guard (fp as usize) < vm.limit }

/// Builds a frame over `given` arguments, with `locals` variables in all, and enters it.
fn enter(args: *Value, given: u16, locals: u16, this: Value, routine: Value, link: Value, entry: Pc) -> ! {
    // Four stores cost less than counting; the header overwrites those that were not needed.
    let unset = args + given;
    unset[0] = NIL;
    unset[1] = NIL;
    unset[2] = NIL;
    unset[3] = NIL;
    for index in given as usize + 4..locals as usize { args[index] = NIL }
    let frame = (args + locals) as *Frame;
    frame.return_pc = next;
    frame.this = this;
    frame.caller = fp;
    frame.routine = routine;
    frame.link = link;
    frame.env = null;
    fp = frame;
    sp = (frame + 1) as *Value;
    transfer entry
}

/// Guards that `block`, which is not nil, takes its arguments as they lie, and gives its source.
/// Only a literal block may drop arguments or spread one: a `Proc` may be a lambda.
fn direct_block(block: Value, argc: u16) -> *Frame {
    let source = (block as u64 & !1) as *Frame;
    let code = source.block_code;
    guard likely(argc == code.arity) || !is_heap(block) && (argc > code.arity || argc == 1 && code.spreads);
    guard_stack();
    source
}

fn enter_block(block: Value, source: *Frame, args: *Value, argc: u16) -> ! {
    let code = source.block_code;
    let entry = if argc < code.arity { code.spread_entry } else { code.entry };
    enter(args, argc.min(code.arity), code.locals, source.this, code as u64 as Value, block, entry)
}

/// An entry of the VM's table of recent calls, which serves sites that meet several classes.
struct CallEntry { key: u64, method: Value, entry: Pc, arity: u16, locals: u16, slot: u8, shape: u16 }

extern const CALL_TABLE_MASK: u32 = CallEntry::MASK;
extern const CALL_HASH_FACTOR: u32 = CallEntry::HASH_FACTOR;

/// Guards that the table holds a method for this call, and gives its entry.
fn recent_call(receiver: Value, name: Symbol, on_self: u32) -> *CallEntry {
    let class = class_of(receiver);
    let selector = (name as u32) << 1 | on_self;
    let entry = vm.call_table + ((class * CALL_HASH_FACTOR ^ selector) & CALL_TABLE_MASK);
    guard entry.key == (class as u64) << 32 | selector as u64;
    entry
}

/// Guards that the table holds a method that takes `argc` arguments as they lie.
fn direct_call(receiver: Value, name: Symbol, on_self: u32, argc: u16) -> *CallEntry {
    let entry = recent_call(receiver, name, on_self);
    guard entry.arity == argc;
    guard_stack();
    entry
}

fn enter_recent(found: *CallEntry, receiver: Value, args: *Value, argc: u16, block: Value) -> ! {
    enter(args, argc, found.locals, receiver, found.method, block, found.entry)
}

/// Calls an operator that is written in Ruby.
fn enter_operator(receiver: Value, name: Symbol, argc: u16) -> ! {
    let found = direct_call(receiver, name, 0, argc);
    enter_recent(found, receiver, sp - argc, argc, NIL)
}

/// Calls any operator, on the receiver and `argc` arguments at the top of the stack.
extern fn call_operator(vm, name: Symbol, argc: u16) [transfers];
