//! Registers, globals, and the variables that closures share.

insn copy(to: Register, from: Register) (--) = { r[to] = r[from] }
insn load(to: Register, constant: Value) (--) = { r[to] = constant }

/// A global stays defined, so a site asks only the first time it runs.
struct GlobalCache { defined: bool }

fn look_up(found: *GlobalCache, value: Value) { found.defined = value != UNDEFINED }

extern fn undefined_variable(vm, global: Global) [transfers];

insn define_global(global: Global, from: Register) (--) = { globals[global] = r[from] }

insn get_global(to: Register, global: Global) (--)
    cache GlobalCache = look_up(cache, globals[global])
{
    defined if cache.defined { r[to] = globals[global] }
    else {
        if globals[global] == UNDEFINED { transfer undefined_variable(vm, global) }
        r[to] = globals[global]
    }
}

insn set_global(global: Global, from: Register) (--)
    cache GlobalCache = look_up(cache, globals[global])
{
    defined if cache.defined { globals[global] = r[from] }
    else {
        if globals[global] == UNDEFINED { transfer undefined_variable(vm, global) }
        globals[global] = r[from]
    }
}

/// A variable that a closure captures lives on the heap from the start, so returning closes nothing.
struct Shared { value: Value }

fn shared(variable: Value) -> *Shared { address(variable) as *Shared }
fn captured(index: u32) -> *Shared { shared((address(fp.callee) as *Closure).captures.items[index]) }

extern fn new_shared(vm, frame: *Frame, value: Value) -> Value [allocates];

/// Moves a variable to the heap, and leaves a reference to it in its register.
insn share(variable: Register) (--) = { r[variable] = new_shared(vm, fp, r[variable]) }

insn get_shared(to: Register, variable: Register) (--) = { r[to] = shared(r[variable]).value }
insn set_shared(variable: Register, from: Register) (--) = { shared(r[variable]).value = r[from] }
insn get_captured(to: Register, index: u32) (--) = { r[to] = captured(index).value }
insn set_captured(index: u32, from: Register) (--) = { captured(index).value = r[from] }

extern fn print_value(vm, value: Value) [raises];

insn print(from: Register) (--) = { print_value(vm, r[from]) }
