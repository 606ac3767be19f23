//! Checks the instruction definitions and tells the macro where they are.

fn main() {
    let definitions = std::env::var("DEP_SUPERRB_INSN_DEFS_FOLDER").expect("superrb-insn-defs exports it");
    supergen_codegen::Build::new(definitions).run();
}
