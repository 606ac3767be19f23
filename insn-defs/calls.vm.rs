//! Method calls, `super`, `new` and `yield`.
//!
//! A site's cache names one class and what the call does for it. Defining a method resets every site
//! that calls its name, so no arm checks whether the method is still current.

/// For a splat, `shape` is how many arguments it gives.
struct CallCache { class: u32, kind: u8, slot: u8, shape: u16, method: Value, entry: Pc, locals: u16 }

extern const METHOD: u8 = CallKind::Method;
extern const IMMEDIATE_METHOD: u8 = CallKind::ImmediateMethod;
extern const BIND: u8 = CallKind::Bind;
extern const BUILTIN: u8 = CallKind::Builtin;
extern const READER: u8 = CallKind::Reader;
extern const WRITER: u8 = CallKind::Writer;
extern const CONSTANT: u8 = CallKind::Constant;
extern const ARGUMENT: u8 = CallKind::Argument;
extern const POLYMORPHIC_READER: u8 = CallKind::PolymorphicReader;
extern const PROC_CALL: u8 = CallKind::ProcCall;
extern const BLOCK_GIVEN: u8 = CallKind::BlockGiven;
extern const IDENTICAL: u8 = CallKind::Identical;
extern const INSTANCE_TEST: u8 = CallKind::InstanceTest;
extern const IS_A: u8 = CallKind::IsA;
extern const SQRT: u8 = CallKind::Sqrt;
extern const MATH: u8 = CallKind::Math;
extern const NEGATE: u8 = CallKind::Negate;
extern const ABS: u8 = CallKind::Abs;
extern const TO_FLOAT: u8 = CallKind::ToFloat;
extern const TRUNCATE: u8 = CallKind::Truncate;
extern const FLOOR: u8 = CallKind::Floor;
extern const LOW_BITS: u8 = CallKind::LowBits;
extern const IS_ZERO: u8 = CallKind::IsZero;
extern const LENGTH: u8 = CallKind::Length;
extern const IS_EMPTY: u8 = CallKind::IsEmpty;
extern const FIRST: u8 = CallKind::First;
extern const LAST: u8 = CallKind::Last;
extern const POP: u8 = CallKind::Pop;
extern const PUSH: u8 = CallKind::Push;
extern const GET_BYTE: u8 = CallKind::GetByte;
extern const CHARACTER_COUNT: u8 = CallKind::CharacterCount;
extern const ORDINAL: u8 = CallKind::Ordinal;
extern const POWER: u8 = CallKind::Power;
extern const RANGE_FIRST: u8 = CallKind::RangeFirst;
extern const RANGE_STOP: u8 = CallKind::RangeStop;
extern const HASH_ENTRY: u8 = CallKind::HashEntry;
extern const SPLAT: u8 = CallKind::Splat;
extern const FILLED_ARRAY: u8 = CallKind::FilledArray;

extern const HASH_SHAPE: u16 = Kind::Hash as u16;
extern const ON_SELF: u32 = Call::ON_SELF;
extern const NEEDS_BINDING: u32 = Call::NEEDS_BINDING;

fn is_positional(call: Call) -> bool { call as u32 & NEEDS_BINDING == 0 }
fn on_self(call: Call) -> u32 { call as u32 & ON_SELF }

extern fn resolve_send(
    vm, cache: *CallCache, site: Site, name: Symbol, argc: u16, call: Call, receiver: Value, with_block: bool
) [writes];
extern fn call_builtin(vm, method: Value, argc: u16, block: Value) [transfers];
extern fn call_method(vm, method: Value, argc: u16, call: Call, block: Value) [transfers];
extern fn call_by_name(vm, name: Symbol, argc: u16, call: Call, block: Value) [transfers];
extern fn is_kind_of(vm, value: Value, module: Value) -> bool;
extern fn hash_entry(vm, hash: Value, part: u8, position: i64) -> Value;
extern fn float_power(x: f64, y: f64) -> f64;
extern fn math_function(index: u8, x: f64) -> f64;

fn is_instance(value: Value, module: Value) -> bool {
    class_of(value) == (module as u64 as *ModuleBody).id || is_kind_of(vm, value, module)
}

/// The fixnum for a float's integer part; guards that there is one.
fn truncate(x: f64) -> Value {
    guard x.abs() < 4.0e18;
    Fixnum(twice(x as i64))
}

/// Calls a method without a block.
insn send(name: Symbol, argc: u16, call: Call) (receiver, args[argc] -- result)
    cache CallCache = resolve_send(vm, cache, site, name, argc, call, receiver, false)
{
    method if cache.kind == METHOD {
        guard is_a(receiver, cache.class);
        guard_stack();
        enter(args, argc, cache.locals, receiver, cache.method, NIL, cache.entry)
    }
    immediate_method if cache.kind == IMMEDIATE_METHOD {
        guard is_immediate_of(receiver, cache.class);
        guard_stack();
        enter(args, argc, cache.locals, receiver, cache.method, NIL, cache.entry)
    }
    splat if argc == 1 && cache.kind == SPLAT {
        guard class_of(receiver) == cache.class;
        let array = args[0] as u64 as *ArrayBody;
        let count = cache.shape;
        // A hash at the end may stand for keywords.
        guard array.length == count as u32 && !has_shape(array.items[count - 1], HASH_SHAPE);
        guard_stack();
        for index in 0..count { args[index] = array.items[index] }
        enter(args, count, cache.locals, receiver, cache.method, NIL, cache.entry)
    }
    builtin if cache.kind == BUILTIN {
        guard class_of(receiver) == cache.class;
        transfer call_builtin(vm, cache.method, argc, NIL)
    }
    bind if cache.kind == BIND {
        guard class_of(receiver) == cache.class;
        transfer call_method(vm, cache.method, argc, call, NIL)
    }

    // Methods so small that they need no frame.
    reader if argc == 0 && cache.kind == READER {
        guard is_a(receiver, cache.class);
        result = read_slot(receiver, cache.shape, cache.slot)
    }
    writer if argc == 1 && cache.kind == WRITER {
        guard is_a(receiver, cache.class) && header(receiver).shape == cache.shape;
        write_slot(receiver, cache.slot, args[0]);
        result = args[0]
    }
    constant if cache.kind == CONSTANT { guard class_of(receiver) == cache.class; result = cache.method }
    argument if argc == 1 && cache.kind == ARGUMENT { guard class_of(receiver) == cache.class; result = args[0] }
    polymorphic_reader if argc == 0 && cache.kind == POLYMORPHIC_READER {
        let found = recent_call(receiver, name, on_self(call));
        result = read_slot(receiver, found.shape, found.slot)
    }

    // Core methods that are worth fusing.
    proc_call if cache.kind == PROC_CALL {
        guard is_a(receiver, cache.class);
        let source = direct_block(receiver, argc);
        enter_block(receiver, source, args, argc)
    }
    block_given if argc == 0 && cache.kind == BLOCK_GIVEN {
        guard class_of(receiver) == cache.class;
        result = boolean(fp.link != NIL)
    }
    identical if argc == 1 && cache.kind == IDENTICAL {
        guard class_of(receiver) == cache.class;
        result = boolean(receiver == args[0])
    }
    instance_test if argc == 1 && cache.kind == INSTANCE_TEST {
        guard is_a(receiver, cache.class);
        result = boolean(is_instance(args[0], receiver))
    }
    is_a if argc == 1 && cache.kind == IS_A {
        guard recent_call(receiver, name, on_self(call)).method == cache.method;
        guard has_shape(args[0], MODULE_SHAPE);
        result = boolean(is_instance(receiver, args[0]))
    }
    sqrt if argc == 1 && cache.kind == SQRT {
        guard is_a(receiver, cache.class);
        let x = Float(args[0])?;
        guard x >= 0.0;
        // Ruby's square root of -0.0 is 0.0.
        result = Float(x.abs().sqrt())
    }
    math if argc == 1 && cache.kind == MATH {
        guard is_a(receiver, cache.class);
        result = Float(math_function(cache.slot, Float(args[0])?))
    }
    square_fixnum(receiver: Fixnum) if argc == 1 && cache.kind == POWER {
        guard Fixnum(args[0])? == twice(2);
        result = Fixnum(whole(receiver).checked_mul(receiver)?)
    }
    square_float(receiver: Float) if argc == 1 && cache.kind == POWER {
        guard Fixnum(args[0])? == twice(2);
        result = Float(receiver * receiver)
    }
    power(receiver: Float) if argc == 1 && cache.kind == POWER {
        guard receiver >= 0.0;
        result = Float(float_power(receiver, Float(args[0])?))
    }
    negate_fixnum(receiver: Fixnum) if argc == 0 && cache.kind == NEGATE {
        result = Fixnum(twice(0).checked_sub(receiver)?)
    }
    negate_float(receiver: Float) if argc == 0 && cache.kind == NEGATE { result = Float(-receiver) }
    abs_fixnum(receiver: Fixnum) if argc == 0 && cache.kind == ABS {
        result = Fixnum(receiver.max(twice(0).checked_sub(receiver)?))
    }
    abs_float(receiver: Float) if argc == 0 && cache.kind == ABS { result = Float(receiver.abs()) }
    to_f(receiver: Fixnum) if argc == 0 && cache.kind == TO_FLOAT { result = Float(real(receiver)) }
    to_i(receiver: Float) if argc == 0 && cache.kind == TRUNCATE { result = truncate(receiver) }
    floor(receiver: Float) if argc == 0 && cache.kind == FLOOR {
        guard receiver.abs() < 4.0e18;
        let toward_zero = receiver as i64;
        result = Fixnum(twice(if toward_zero as f64 > receiver { toward_zero - 1 } else { toward_zero }))
    }
    parity(receiver: Fixnum) if argc == 0 && cache.kind == LOW_BITS {
        result = boolean(whole(receiver) & 1 == cache.slot as i64)
    }
    zero(receiver: Fixnum) if argc == 0 && cache.kind == IS_ZERO { result = boolean(receiver == 0) }
    length if argc == 0 && cache.kind == LENGTH { result = Fixnum(twice(plain_array(receiver).length as i64)) }
    empty if argc == 0 && cache.kind == IS_EMPTY { result = boolean(plain_array(receiver).length == 0) }
    first if argc == 0 && cache.kind == FIRST { result = element_or_nil(plain_array(receiver), 0) }
    last if argc == 0 && cache.kind == LAST { result = element_or_nil(plain_array(receiver), -1) }
    pop if argc == 0 && cache.kind == POP {
        let array = plain_array(receiver);
        guard is_writable(array) && array.length != 0;
        array.length = array.length - 1;
        result = array.items[array.length]
    }
    push if argc == 1 && cache.kind == PUSH { append(plain_array(receiver), args[0]); result = receiver }
    getbyte if argc == 1 && cache.kind == GET_BYTE {
        result = Fixnum(twice(byte_at(plain_string(receiver), whole(Fixnum(args[0])?)) as i64))
    }
    characters if argc == 0 && cache.kind == CHARACTER_COUNT {
        result = Fixnum(twice(ascii_string(receiver).length as i64))
    }
    ord if argc == 0 && cache.kind == ORDINAL { result = Fixnum(twice(byte_at(ascii_string(receiver), 0) as i64)) }
    hash_entry if argc == 1 && cache.kind == HASH_ENTRY {
        guard has_shape(receiver, HASH_SHAPE) && class_of(receiver) == cache.class;
        result = hash_entry(vm, receiver, cache.slot, whole(Fixnum(args[0])?))
    }
    range_first if argc == 0 && cache.kind == RANGE_FIRST { result = plain_range(receiver).first }
    range_stop if argc == 0 && cache.kind == RANGE_STOP {
        let range = plain_range(receiver);
        guard range.first as u64 & 1 != 0;
        result = Fixnum(Fixnum(range.last)?.checked_add(twice(1 - (header(receiver).detail & 1) as i64))?)
    }

    polymorphic if is_positional(call) {
        let found = direct_call(receiver, name, on_self(call), argc);
        enter_recent(found, receiver, args, argc, NIL)
    }
    else { transfer call_by_name(vm, name, argc, call, NIL) }
}

/// Calls a method with the block that `putblock`, `toblock` or `getblockhandler` pushed.
insn sendblock(name: Symbol, argc: u16, call: Call) (receiver, args[argc], block -- result)
    cache CallCache = resolve_send(vm, cache, site, name, argc, call, receiver, true)
{
    method if cache.kind == METHOD {
        guard is_a(receiver, cache.class);
        guard_stack();
        enter(args, argc, cache.locals, receiver, cache.method, block, cache.entry)
    }
    immediate_method if cache.kind == IMMEDIATE_METHOD {
        guard is_immediate_of(receiver, cache.class);
        guard_stack();
        enter(args, argc, cache.locals, receiver, cache.method, block, cache.entry)
    }
    bind if cache.kind == BIND {
        guard class_of(receiver) == cache.class;
        sp = sp - 1;
        transfer call_method(vm, cache.method, argc, call, block)
    }
    polymorphic if is_positional(call) {
        let found = direct_call(receiver, name, on_self(call), argc);
        enter_recent(found, receiver, args, argc, block)
    }
    else { sp = sp - 1; transfer call_by_name(vm, name, argc, call, block) }
}

/// `caller` is the method that made the call, since one body may serve several.
struct SuperCache { class: u32, locals: u16, caller: Value, method: Value, entry: Pc }

extern fn resolve_super(vm, cache: *SuperCache, site: Site, argc: u16, call: Call, receiver: Value) [writes];
extern fn call_super(vm, argc: u16, call: Call, block: Value) [transfers];

insn invokesuper(argc: u16, call: Call) (receiver, args[argc], block -- result)
    cache SuperCache = resolve_super(vm, cache, site, argc, call, receiver)
{
    // Above a class, the chain is the same whatever the receiver; `class` is then zero.
    method if is_filled(cache.method) {
        guard fp.routine == cache.caller && (cache.class == 0 || class_of(receiver) == cache.class);
        guard_stack();
        enter(args, argc, cache.locals, receiver, cache.method, block, cache.entry)
    }
    else { sp = sp - 1; transfer call_super(vm, argc, call, block) }
}

/// How to allocate an instance of one class, and its `initialize`.
struct NewCache { class: u32, kind: u8, locals: u16, method: Value, entry: Pc, run: *Run, header: u64 }

extern fn resolve_new(vm, cache: *NewCache, site: Site, argc: u16, call: Call, class: Value) [writes];
extern fn filled_array(vm, length: usize, filler: Value) -> Value [allocates];
extern fn call_new(vm, argc: u16, call: Call) [transfers];

/// Calls `new`. Where that is `Class#new`, it allocates the object into `kept`, which holds the
/// absent marker, and calls `initialize` itself. `opt_new_result` follows.
insn opt_new(argc: u16, call: Call) (kept, class, args[argc] -- kept, returned)
    cache NewCache = resolve_new(vm, cache, site, argc, call, class)
{
    method if cache.kind == METHOD {
        guard is_a(class, cache.class);
        guard_stack();
        let object = allocate(cache.run, cache.header);
        args[-2] = object;
        enter(args, argc, cache.locals, object, cache.method, NIL, cache.entry)
    }
    bind if cache.kind == BIND {
        guard is_a(class, cache.class);
        let object = allocate(cache.run, cache.header);
        args[-2] = object;
        args[-1] = object;
        transfer call_method(vm, cache.method, argc, call, NIL)
    }
    array if argc <= 2 && cache.kind == FILLED_ARRAY {
        guard is_a(class, cache.class);
        let length = if argc == 0 { 0 } else { whole(Fixnum(args[0])?) };
        guard (length as u64) < 1 << 20;
        returned = filled_array(vm, length as usize, if argc == 2 { args[1] } else { NIL })
    }
    else { transfer call_new(vm, argc, call) }
}

insn opt_new_result (kept, returned -- result) = { result = if kept == UNDEF { returned } else { kept } }

extern fn resolve_block(vm, cache: *ValueCache, child: ChildId) [writes];
extern fn block_code(vm, child: ChildId) -> *IseqBody [raises];

/// Pushes a literal block. Nothing is allocated unless a method turns it into a `Proc`.
insn putblock(child: ChildId) (-- block)
    cache ValueCache = resolve_block(vm, cache, child)
{
    cached if is_filled(cache.value) {
        fp.block_code = cache.value as u64 as *IseqBody;
        block = (fp as u64 + 1) as Value
    }
    else {
        fp.block_code = block_code(vm, child);
        block = (fp as u64 + 1) as Value
    }
}

extern const PROC_SHAPE: u16 = Kind::Proc as u16;
extern fn convert_to_block(vm, value: Value) -> Value [raises, reenters];

/// Turns the operand of `&` into a block.
insn toblock (value -- block) {
    ready { guard value == NIL || has_shape(value, PROC_SHAPE); block = value }
    else { block = convert_to_block(vm, value) }
}

/// Pushes the block that the method `depth` frames out was given. It is truthy unless there is
/// none, and is fit only to be tested, yielded to or passed on.
insn getblockhandler(depth: u16) (-- block) {
    own if depth == 0 { block = fp.link }
    outer if depth == 1 { block = parent(fp).link }
    else { block = ancestor(fp, depth).link }
}

extern fn reify_block(vm) -> Value [raises, reenters];

/// Pushes this method's block as a `Proc`, or nil.
insn getblockparam (-- block) = { block = reify_block(vm) }

extern fn call_block(vm, argc: u16, call: Call) [transfers];

insn invokeblock(argc: u16, call: Call) (block, args[argc] -- result) {
    direct if is_positional(call) {
        guard block != NIL;
        let source = direct_block(block, argc);
        enter_block(block, source, args, argc)
    }
    else { transfer call_block(vm, argc, call) }
}

extern fn enter_class_body(vm, child: ChildId) [transfers];

/// Runs the body of a `class` or `module`, which is already open.
insn defineclass(child: ChildId) (module -- result) = { transfer enter_class_body(vm, child) }
