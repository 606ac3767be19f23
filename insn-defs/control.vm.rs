//! Branches, `case` tables, and leaving a frame.

insn jump(target: Label) (-- !) = { goto target }
insn branchif(target: Label) (condition --) = { if truthy(condition) { goto target } }
insn branchunless(target: Label) (condition --) = { if !truthy(condition) { goto target } }
insn branchnil(target: Label) (value --) = { if value == NIL { goto target } }

extern fn serve_requests(vm) [raises, reenters];

/// Lets the collector and signals in. Every loop passes through one.
insn poll (--) {
    idle { guard vm.limit != 0 }
    else { serve_requests(vm) }
}

/// The targets of a `case` whose keys are the `count` integers from `lowest` up.
struct CaseCache { targets: *Pc, lowest: i64, count: u64, table: *u8 }

extern fn resolve_case(vm, cache: *CaseCache, table: CaseId) [writes];
extern fn case_target(vm, table: *u8, key: Value, undecided: Pc) -> Pc;

/// Jumps straight to the `when` clause for `key`, or falls through to the tests in order.
insn opt_case_dispatch(table: CaseId) (key --)
    cache CaseCache = resolve_case(vm, cache, table)
{
    dense(key: Fixnum) assumes CaseEquality if cache.count != 0 {
        let position = (whole(key) - cache.lowest) as u64;
        guard position < cache.count;
        let target = cache.targets[position];
        sp = sp - 1;
        transfer target
    }
    hashed assumes CaseEquality if !cache.table.is_null() {
        let target = case_target(vm, cache.table, key, next);
        sp = sp - 1;
        transfer target
    }
    else {}
}

extern fn close_env(vm, frame: *Frame) [writes, cold];

/// Returns `result` in place of the receiver, which lies `below` words under the frame's header.
insn leave(below: u32) (result -- !) = {
    let frame = fp;
    if unlikely(!frame.env.is_null()) { close_env(vm, frame) }
    let receiver = frame as *Value - below;
    let return_pc = frame.return_pc;
    fp = frame.caller;
    sp = receiver + 1;
    receiver[0] = result;
    transfer return_pc
}

/// Returns from the interpreter to the Rust code that called it.
insn finish (-- !) = { halt }

extern fn throw_value(vm, kind: Throw, value: Value) [transfers];

/// Leaves through other frames: `break` or `return` in a block, or an error that no clause rescued.
insn throw(kind: Throw) (value -- !) = { transfer throw_value(vm, kind, value) }

extern fn set_handled_error(vm, error: Value) [writes];

/// Pushes `$!`.
insn geterrinfo (-- error) = { error = vm.handled_error }
/// Sets `$!` to an exception or nil. A `break` or `throw` passing through an `ensure` leaves it alone.
insn seterrinfo (error --) = { set_handled_error(vm, error) }
