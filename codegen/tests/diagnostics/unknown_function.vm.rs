insn test (value -- answer) = { answer = Int(is_nill(value) as i32) }
