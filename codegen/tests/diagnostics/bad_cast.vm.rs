fn frame_of(v: Value) -> *Frame { v as *Frame }
fn truth(n: u8) -> bool { n as bool }
