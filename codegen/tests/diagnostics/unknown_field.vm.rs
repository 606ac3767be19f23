insn leave (-- !) = { transfer fp.return_address }
insn up (--) = { fp = fp.calller }
