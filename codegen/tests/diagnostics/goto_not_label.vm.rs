insn jump(target: u32) (-- !) = { goto target }
fn leap(target: Label) {}
