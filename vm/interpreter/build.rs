//! Checks the definitions and the set of superinstructions, and picks the dispatcher.

fn main() {
    let definitions = std::env::var("DEP_SUPERRB_INSN_DEFS_FOLDER").expect("superrb-insn-defs exports it");
    supergen_codegen::Build::new(definitions)
        .set("default.supers.json")
        .set_variable("SUPERRB_SET")
        .cache_top(true)
        .run();
}
