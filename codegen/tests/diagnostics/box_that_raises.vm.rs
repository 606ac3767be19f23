repr Shown: Value { test(v) = true, unbox(v) = v, box(v) = { show(vm, v); v } }
