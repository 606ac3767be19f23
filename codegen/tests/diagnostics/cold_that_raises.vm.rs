extern fn grow(vm) [raises, cold];
