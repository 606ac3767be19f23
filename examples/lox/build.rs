//! Checks the instruction definitions, and names the set of superinstructions to build in.

fn main() {
    supergen::Build::new("insn-defs").set("profiles/default.supers.json").run();
}
