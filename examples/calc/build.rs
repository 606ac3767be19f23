//! Checks the instruction definitions and the set of superinstructions.

fn main() {
    supergen::Build::new("insn-defs").set("profiles/default.supers.json").cache_top(true).run();
}
