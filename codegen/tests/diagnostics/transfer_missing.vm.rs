extern fn enter(vm) [transfers];
insn call (--) = { enter(vm) }
