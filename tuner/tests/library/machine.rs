//! A small stack machine's catalog, and ways to write profiles for it.

use cargo_supergen::profile::Program;
use cargo_supergen::select::catalog::{Arm, Catalog, Repr, Role};
use serde_json::json;

pub fn catalog() -> Catalog {
    let (integer, float) = (Some(Repr { id: 0, float: false }), Some(Repr { id: 1, float: true }));
    let arm = |name: &str, operands: &[Role], inputs: &[Option<Repr>], outputs: &[Option<Repr>]| Arm {
        instruction: name.split('.').next().unwrap().to_owned(),
        name: name.split('.').nth(1).map(str::to_owned),
        operands: operands.to_vec(),
        inputs: inputs.to_vec(),
        outputs: outputs.to_vec(),
        ends: matches!(name, "call" | "return"),
        bytes: 20,
    };
    Catalog::from_iter([
        arm("load", &[Role::Load(0)], &[], &[None]),
        arm("store", &[Role::Store(0)], &[None], &[]),
        arm("push", &[Role::Literal], &[], &[integer]),
        arm("add.int", &[], &[integer, integer], &[integer]),
        arm("mul.int", &[], &[integer, integer], &[integer]),
        arm("add.float", &[], &[float, float], &[float]),
        arm("mul.float", &[], &[float, float], &[float]),
        arm("less.int", &[], &[integer, integer], &[None]),
        arm("branch", &[Role::Ignored], &[None], &[]),
        arm("jump", &[Role::Ignored], &[], &[]),
        arm("call", &[Role::Ignored, Role::Count], &[None], &[None]),
        arm("return", &[], &[None], &[]),
    ])
}

/// A program whose routines are written as a stored profile has them, a line per block.
pub fn program(name: &str, routines: &[impl AsRef<str>]) -> Program {
    let routine =
        |text: &str| json!({ "name": "routine", "file": name, "blocks": text.lines().collect::<Vec<_>>() });
    let routines: Vec<_> = routines.iter().map(|text| routine(text.as_ref())).collect();
    let stored = json!({ "name": name, "weight": 1, "instructions": 0, "counters": { "values": {} }, "routines": routines });
    Program::new(name.to_owned(), serde_json::from_value::<Program>(stored).unwrap().routines)
}

/// A program of loops over random statements, in routines of ten blocks and of very uneven heat.
pub fn random_program(seed: u64, blocks: usize) -> Program {
    let mut state = seed;
    let mut below = move |limit: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % limit
    };
    let routine = |rank: usize| {
        let count = 1_000_000_000 / (rank as u64 + 10);
        let block = |index: usize| {
            let mut steps = format!("@{} load({})", index + 1, below(6));
            for _ in 0..below(4) {
                let operator = ["add.int", "mul.int", "add.float", "mul.float"][below(4) as usize];
                steps += &format!(" {}({}) {operator}", ["load", "push"][below(2) as usize], below(6));
            }
            match (index, below(6)) {
                (9, _) => format!("{count} taken=0:{} | {steps} branch", count - count / 20),
                (_, 0) => format!("{count} next={}:{count} | {steps} call(_,0)", index + 1),
                (_, 1) => format!("{count} next={}:{count} | {steps} branch", index + 1),
                _ => format!("{count} next={}:{count} | {steps} store({})", index + 1, below(6)),
            }
        };
        (0..10).map(block).collect::<Vec<_>>().join("\n")
    };
    program(&format!("random{seed}"), &(0..blocks / 10).map(routine).collect::<Vec<_>>())
}
