//! Random programs print the same in every mode. `cargo xtask fuzz` runs more, and shrinks a failure.

use superrb_differential::{Runners, generate};

fn agree(seeds: std::ops::Range<u64>) {
    let runners = Runners {
        superrb: env!("CARGO_BIN_EXE_superrb").into(),
        has_jit: cfg!(feature = "jit"),
        cruby: None,
    };
    for seed in seeds {
        let disagreement = runners.compare(&generate(seed)).unwrap();
        assert!(disagreement.is_none(), "seed {seed}: {disagreement:?}");
    }
}

#[test]
fn the_first_random_programs_agree() {
    agree(0..10);
}

#[test]
fn the_next_random_programs_agree() {
    agree(10..20);
}
