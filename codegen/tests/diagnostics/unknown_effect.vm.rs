extern fn print(value: Value) [raise];
extern fn trace() [noisy];
