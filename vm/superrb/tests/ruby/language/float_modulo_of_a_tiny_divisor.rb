p(-2.25 % 1e-300, 2.25 % -2.0, -1.0 % Float::INFINITY)
