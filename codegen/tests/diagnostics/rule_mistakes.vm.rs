insn nil (-- value) = { value = NIL }
insn drop(n: u8) (values[n] --) = {}
insn jump(target: Label) (-- !) = { goto target }
insn print (value --) = { show(vm, value) }

peephole a: nill, drop => ;
peephole b: drop(n, m) => drop(n);
peephole c: drop(n) => drop(_);
peephole d: drop(2) => drop(1), drop(1);
peephole e: drop(n) if fp.caller.is_null() => drop(n);
peephole f: jump(_ -> print) => print;
peephole g: drop(n -> next) => drop(n);
