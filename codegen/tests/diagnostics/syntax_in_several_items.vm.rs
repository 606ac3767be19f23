const A: u8 = ;
insn add (a, b) = {}
insn nop (--) { halt }
fn bump() { sp += 1 }
enum Kind {}
assumption Last
