machine Vm { value: Value, frame: Frame }
type Value: u64;
struct Frame { caller: *Frame, return_pc: Pc }
extern const NIL: Value = Value::NIL;
extern fn show(vm, value: Value) [raises];
assumption Arithmetic;

repr Int: i32 { test(v) = v as u64 & 1 == 1, unbox(v) = (v as u64 >> 32) as i32, box(n) = ((n as u64) << 32 | 1) as Value }

fn is_nil(v: Value) -> bool { v == NIL }
fn integer(v: Value) -> i32 { Int(v)? }

insn stop (-- !) = { halt }
