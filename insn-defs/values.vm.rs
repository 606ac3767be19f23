//! How a value is encoded in a word, and the layouts of the objects that fast paths touch.
//!
//! The low bits tell the kind: `1` fixnum, `10` float, `100` nil, boolean or symbol, `000` pointer.

type Value: u64;

extern const NIL: Value = Value::NIL;
extern const FALSE: Value = Value::FALSE;
extern const TRUE: Value = Value::TRUE;
/// Marks an absent value. Ruby code never sees it.
extern const UNDEF: Value = Value::UNDEF;
extern const SYMBOL_TAG: u64 = Value::SYMBOL_TAG;
extern const FLOAT_BIAS: u64 = Value::FLOAT_BIAS;
/// Whether this build keeps every float on the heap, as Ruby 1.9 did.
extern const HEAP_FLOATS: bool = HEAP_FLOATS;

/// Unboxed, a fixnum is twice its value, so the processor's overflow flag is the range check.
repr Fixnum: i64 {
    test(v) = v as u64 & 1 != 0,
    unbox(v) = v as u64 as i64 - 1,
    box(twice) = (twice + 1) as u64 as Value,
}

repr Float: f64 {
    test(v) = if HEAP_FLOATS { is_a(v, FLOAT_CLASS) } else { v as u64 & 3 == 2 },
    unbox(v) = if HEAP_FLOATS {
        (v as u64 as *HeapFloat).value
    } else {
        f64::from_bits((v as u64).rotate_right(4) - FLOAT_BIAS)
    },
    box(x) = box_float(x),
}

/// A NaN goes on the heap, since each has an identity of its own.
fn box_float(x: f64) -> Value {
    let tagged = (x.to_bits() + FLOAT_BIAS).rotate_left(4);
    if likely(!HEAP_FLOATS && tagged & 3 == 2 && x == x) { tagged as Value } else { heap_float(vm, x) }
}

extern fn heap_float(vm, x: f64) -> Value [allocates, cold];

/// The integer that an unboxed fixnum stands for.
fn whole(twice: i64) -> i64 { twice >> 1 }
/// The unboxed fixnum for an integer known to fit.
fn twice(whole: i64) -> i64 { whole << 1 }
fn real(twice: i64) -> f64 { whole(twice) as f64 }

fn boolean(condition: bool) -> Value { if condition { TRUE } else { FALSE } }
/// Nil and false differ in one bit.
fn truthy(v: Value) -> bool { v as u64 | (NIL as u64 ^ FALSE as u64) != FALSE as u64 }
fn is_heap(v: Value) -> bool { v as u64 & 7 == 0 }
fn is_special(v: Value) -> bool { v as u64 & 7 == 4 }
fn is_symbol(v: Value) -> bool { v as u64 & 0xff == SYMBOL_TAG }

struct Header { flags: u8, detail: u8, shape: u16, class: u32 }
struct HeapFloat { value: f64 }
/// A value in a plain object. With a type of its own, it is known not to be an array's element.
type Slot: u64;
/// A plain object. `header.detail` is how many slots it has room for.
struct ObjectBody { header: Header, slots: [Slot] }
struct ArrayBody { header: Header, length: u32, capacity: u32, items: *Value, inline: [Value] }
struct StringBody { length: u32, capacity: u32, items: *u8, inline: [u64] }

extern const FROZEN: u8 = Header::FROZEN;
extern const SHARED: u8 = Header::SHARED;
extern const WATCHED: u8 = Header::WATCHED;
extern const ARRAY_SHAPE: u16 = Kind::Array as u16;
extern const MODULE_SHAPE: u16 = Kind::Module as u16;
extern const NATIVE_SHAPE: u16 = Kind::Native as u16;
extern const ARRAY_CLASS: u32 = ClassId::ARRAY;
extern const FLOAT_CLASS: u32 = ClassId::FLOAT;
extern const HASH_CLASS: u32 = ClassId::HASH;
extern const STRING_CLASS: u32 = ClassId::STRING;
extern const NEW_ARRAY: u64 = Header::new(Kind::Array, ClassId::ARRAY);

fn header(v: Value) -> *Header { v as u64 as *Header }
fn is_a(v: Value, class: u32) -> bool { is_heap(v) && header(v).class == class }
fn has_shape(v: Value, shape: u16) -> bool { is_heap(v) && header(v).shape == shape }

fn is_immediate_of(v: Value, class: u32) -> bool { !is_heap(v) && vm.immediate_classes[v as u64 & 63] == class }

fn class_of(v: Value) -> u32 {
    if likely(is_heap(v)) { header(v).class } else { vm.immediate_classes[v as u64 & 63] }
}

/// Guards that `v` is an instance of `Array` itself.
fn plain_array(v: Value) -> *ArrayBody {
    guard is_a(v, ARRAY_CLASS);
    v as u64 as *ArrayBody
}

/// The free cells of one size that the allocator is handing out.
struct Run { volatile cursor: usize, volatile limit: usize, final size: usize }

extern fn refill_run(vm, run: *Run) -> usize [allocates, cold];
extern fn remember(vm, object: Value) [allocates, cold];

/// Takes a cell from `run` and writes its header.
fn allocate(run: *Run, header: u64) -> Value {
    let cursor = run.cursor;
    let cell = if likely(cursor < run.limit) { cursor } else { refill_run(vm, run) };
    run.cursor = cell + run.size;
    (cell as *u64)[0] = header;
    cell as u64 as Value
}

/// Tells the collector that an old object may now point to a young one.
fn write_barrier(object: Value, stored: Value) {
    if unlikely(is_heap(stored) && header(object).flags & WATCHED != 0) { remember(vm, object) }
}
