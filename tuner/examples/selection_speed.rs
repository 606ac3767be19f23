//! Times the selection of 1,000 superinstructions from ever larger made-up profiles.
//!
//! Run it with `cargo run --release --package cargo-supergen --example selection_speed`.

#[path = "../tests/library/machine.rs"]
mod machine;

use std::time::Instant;

use cargo_supergen::profile::Profile;
use cargo_supergen::select::{Model, Options};
use supergen_codegen::set::Set;

fn main() {
    let catalog = machine::catalog();
    let options = Options { count: 1000, budget: 1024, ..Options::default() };
    for blocks in [10_000, 100_000, 1_000_000] {
        let profile = Profile::merged([machine::random_program(1, blocks)]);
        let started = Instant::now();
        let set = Model::new(&profile, &catalog).select(&options, &Set::default(), &|_, _| true).set;
        println!(
            "{blocks:>9} blocks: {} superinstructions in {:.2?}",
            set.superinstructions.len(),
            started.elapsed()
        );
    }
}
