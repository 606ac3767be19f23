insn push(n: Interger) (-- value) = { value = NIL }
insn call(frame: *Frmae) (--) = {}
