insn nil (-- value) = { value = NIL }
insn drop(n: u8) (values[n] --) = {}
insn jump(target: Label) (-- !) = { goto target }
insn print (value --) = { show(vm, value) }

peephole too_many: nil, drop(n) if n > 0 => drop(n);
peephole keeps_going: stop => ;
peephole wrong_height: nil, jump(far) => jump(far);
peephole digs: nil, drop(1) => drop(1), nil;
