insn negate (value -- result) = { result = valeu }
