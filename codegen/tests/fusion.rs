//! What the fuser saves, what it writes, and why it refuses.

use supergen_codegen::fuse::{self, Analysis, Sequence};
use supergen_codegen::set::Superinstruction;
use supergen_codegen::{Definitions, Sources, compile, emit};

const INSTRUCTIONS: &str = "
    slots local(index: u8) = (fp as *Value)[index];
    extern fn evaluate(vm) [reenters];
    insn int(n: i32) (-- value) = { value = Int(n) }
    insn nil (-- value) = { value = 0 as Value }
    insn load(index: u8) (-- value) = { value = local[index] }
    insn store(index: u8) (value --) = { local[index] = value }
    insn add (a, b -- sum) { int(a: Int, b: Int) { sum = Int(a.checked_add(b)?) } else { sum = NIL } }
    insn first(n: u8) (items[n] -- value) { only if n == 1 { value = items[0] } else { value = items[0] } }
    insn jump(target: Label) (-- !) = { goto target }
    insn skip(target: Label) (value --) = { if is_nil(value) { goto target } }
    insn eval (--) = { evaluate(vm) }
";

fn definitions() -> Definitions {
    compile(
        Sources::default()
            .with("prelude", include_str!("definitions/prelude.vm.rs"))
            .with("fusion", INSTRUCTIONS),
    )
    .unwrap()
}

fn analyse(pattern: &str, loops: bool) -> Result<Analysis, String> {
    fuse::analyse(&definitions(), &pattern.parse().unwrap(), loops).map_err(|reason| reason.to_string())
}

fn work(pattern: &str) -> Analysis {
    analyse(pattern, false).unwrap()
}

#[test]
fn a_value_is_tested_and_unboxed_once_and_boxed_only_if_it_outlives_the_sequence() {
    let Analysis { guards, unboxings, boxings, stack_loads, stack_stores, slot_loads, .. } =
        work("load(a) load(a) add.int load(a) add.int store(b)");
    assert_eq!([guards, unboxings, boxings, stack_loads, stack_stores, slot_loads], [3, 1, 1, 0, 0, 1]);
}

#[test]
fn without_unboxing_every_intermediate_is_boxed() {
    let definitions = definitions();
    let sequence = Sequence::resolve(&definitions, &"add.int add.int".parse().unwrap(), false).unwrap();
    let boxings = |unbox| {
        fuse::superinstruction(&definitions, &sequence, fuse::Options { unbox, cache_top: false })
            .unwrap()
            .1
            .boxings
    };
    assert_eq!([boxings(true), boxings(false)], [1, 2]);
}

#[test]
fn a_slot_is_forwarded_only_past_stores_that_cannot_be_to_it() {
    let loads = [
        "store(a) store(b) load(a)",
        "store(1) store(2) load(1)",
        "store(a) store load(a)",
        "store(a) store(2) load(a)",
    ];
    assert_eq!(loads.map(|pattern| work(pattern).slot_loads), [0, 0, 1, 1]);
}

#[test]
fn constants_are_folded_through_guards() {
    let analysis = work("int(2) int(3) add.int");
    assert_eq!((analysis.guards, analysis.boxings, analysis.side_exits), (0, 0, 0));
}

#[test]
fn a_known_count_keeps_the_stack_symbolic() {
    let stores = ["load first.only store", "load first.else(1) store", "load first.else store"];
    assert_eq!(stores.map(|pattern| work(pattern).stack_stores), [0, 0, 1]);
}

#[test]
fn a_loop_tests_no_type_after_its_first_round() {
    let analysis = analyse("load(a) load(b) add.int store(a) jump!", true).unwrap();
    assert_eq!((analysis.guards, analysis.unboxings), (1, 0));
}

#[test]
fn every_refusal_says_why() {
    let cases = [
        ("load gone", "`gone` names no instruction"),
        ("add.float nil", "`add.float` names none of the instruction's arms: int, else"),
        ("load(1,2) nil", "`load(1,2)` should have 1 operands"),
        ("load(256) nil", "`load(256)` constrains `index` in a way that its type does not allow"),
        ("first.only(2) nil", "the operands of `first.only` contradict the condition of its arm"),
        ("stop nil", "`stop` leaves the code, so it can only come last"),
        ("eval nil", "`eval` runs guest code, which may rewrite what follows, so it can only come last"),
        ("add.any nil", "`add.any` runs whichever arm applies, so it can only come last"),
        ("load! nil", "`load!` never branches, so it takes no `!`"),
        ("jump nil", "`jump` always branches, so it needs a `!`"),
        ("nil add.int", "after what comes before it, `add.int` can never go the way that the sequence needs"),
    ];
    for (pattern, reason) in cases {
        assert_eq!(analyse(pattern, false).unwrap_err(), reason);
    }
    assert_eq!(
        analyse("nil jump!", true).unwrap_err(),
        "each round of the loop would change the depth of the stack"
    );
}

#[test]
fn the_handler_of_an_increment_reads_as_in_the_snapshot() {
    let sequence = "load(a) int(1) add.int store(a)".parse().unwrap();
    let entry = Superinstruction {
        name: "increment".into(),
        sequence,
        loops: false,
        reason: String::new(),
        pinned: false,
    };
    insta::assert_snapshot!("increment", emit::superinstruction(&definitions(), &entry).unwrap());
}
