/// Größe, 大きさ.
insn size (a -- b) = {
	/* é */ b = größe
}
