insn stop_twice (-- !) = { halt; halt }
