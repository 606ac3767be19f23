//! Literals, and shuffles of the operand stack.

insn nop (--) = {}
insn putnil (-- value) = { value = NIL }
insn puttrue (-- value) = { value = TRUE }
insn putfalse (-- value) = { value = FALSE }
insn putself (-- value) = { value = fp.this }
/// Pushes the marker of an absent value.
insn putundef (-- value) = { value = UNDEF }
/// Pushes the hidden object whose methods carry out rare syntax, such as `alias`.
insn putcore (-- value) = { value = vm.core }
insn putinteger(n: i32) (-- value) = { value = Fixnum(twice(n as i64)) }
insn putfloat(x: f64) (-- value) = { value = Float(x) }
insn putsymbol(name: Symbol) (-- value) = { value = ((name as u32 as u64) << 32 | SYMBOL_TAG) as Value }

struct ValueCache { value: Value }

fn is_filled(value: Value) -> bool { value as u64 != 0 }

extern fn resolve_literal(vm, cache: *ValueCache, literal: LiteralId) [writes];
extern fn literal_value(vm, literal: LiteralId) -> Value [raises, reenters];

/// Pushes a frozen literal: the same object each time.
insn putobject(literal: LiteralId) (-- value)
    cache ValueCache = resolve_literal(vm, cache, literal)
{
    cached if is_filled(cache.value) { value = cache.value }
    else { value = literal_value(vm, literal) }
}

/// For a string of up to eight bytes, all of a copy; `header` is zero for any other literal.
struct CopyCache { template: Value, header: u64, text: u64, length: u32 }

extern fn resolve_copy(vm, cache: *CopyCache, literal: LiteralId) [writes];
extern fn copy_literal(vm, template: Value) -> Value [allocates];

/// Pushes a fresh copy of a string, array or hash literal.
insn dupobject(literal: LiteralId) (-- value)
    cache CopyCache = resolve_copy(vm, cache, literal)
{
    short_string if cache.header != 0 { value = short_string(cache.header, cache.text, cache.length) }
    cached if is_filled(cache.template) { value = copy_literal(vm, cache.template) }
    else { value = copy_literal(vm, literal_value(vm, literal)) }
}

insn pop (value --) = {}
insn dup (a -- a, copy) = { copy = a }
insn duppair (a, b -- a, b, first, second) = { first = a; second = b }
insn swap (a, b -- b, a) = {}
/// Copies the value that has `n` others above it.
insn topn(n: u16) (value, above[n] -- value, above[n], copy) = { copy = value }
/// Overwrites the value that has `n` others between it and the top, with the top.
insn setn(n: u16) (old, between[n], top -- new, between[n], top) = { new = top }
insn adjuststack(n: u16) (dropped[n] --) = {}
