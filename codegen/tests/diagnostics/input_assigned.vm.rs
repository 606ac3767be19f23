insn clear (a -- b) = { a = NIL; b = a }
fn count() -> i32 { let n: i32 = 0; n = n + 1; n }
