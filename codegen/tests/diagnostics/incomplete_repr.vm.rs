repr Flag: bool { test(v) = true, wrap(b) = NIL }
