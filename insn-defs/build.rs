//! Tells dependents' build scripts where the definitions are, as `DEP_SUPERRB_INSN_DEFS_FOLDER`.

fn main() {
    println!("cargo::metadata=folder={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=build.rs");
}
