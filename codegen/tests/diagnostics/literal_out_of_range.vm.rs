const MASK: u8 = 256;
const HALF: f64 = 1 / 2;
