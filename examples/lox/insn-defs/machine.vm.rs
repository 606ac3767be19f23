//! The machine: its registers, and its view of values and objects. No instruction has a stack effect.

machine Vm { value: Value, frame: Frame }

struct Vm { final stack_limit: *Frame, final globals: Values, final empty_shape: *Shape, heap: Heap }
struct Heap { instances: Instances }

type Value: u64;
/// A word of the running function's frame.
type Register: u32;
/// A global variable.
type Global: u32;
/// The name of a field or method.
type Name: u32;

slots r(index: Register) = (fp as *Value)[index as u32];
slots globals(index: Global) = vm.globals.items[index as u32];

extern const NIL: Value = Value::NIL;
extern const FALSE: Value = Value::FALSE;
extern const UNDEFINED: Value = Value::UNDEFINED;

fn truthy(v: Value) -> bool { v as u64 - NIL as u64 > 1 }
fn boolean(truth: bool) -> Value { (FALSE as u64 + truth as u64) as Value }

/// The bits of any value as a float. All but numbers read as NaN.
fn as_float(v: Value) -> f64 { f64::from_bits(v as u64) }

repr Number: f64 { test(v) = (v as u64) < NIL as u64, unbox(v) = as_float(v), box(x) = x.to_bits() as Value }

extern const TEXT: u64 = Text::TAG;
extern const INSTANCE: u64 = Instance::TAG;
extern const CLOSURE: u64 = Closure::TAG;
extern const CLASS: u64 = Class::TAG;
extern const BOUND_METHOD: u64 = BoundMethod::TAG;

fn tag(v: Value) -> u64 { v as u64 >> 48 }
fn address(v: Value) -> u64 { (v as u64) << 16 >> 16 }
fn tagged(kind: u64, bits: u64) -> Value { (kind << 48 | bits) as Value }

repr Object: *Instance {
    test(v) = tag(v) == INSTANCE, unbox(v) = address(v) as *Instance, box(x) = tagged(INSTANCE, x as u64)
}
repr Callable: *Closure {
    test(v) = tag(v) == CLOSURE, unbox(v) = address(v) as *Closure, box(x) = tagged(CLOSURE, x as u64)
}

struct Values { items: *Value, length: usize }

type TypeError: u8;

/// Stops the program.
extern fn fail(vm, error: TypeError) [transfers];
