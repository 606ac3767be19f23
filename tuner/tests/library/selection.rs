//! What each strategy chooses.

use cargo_supergen::measure::Event;
use cargo_supergen::profile::{Profile, Program};
use cargo_supergen::select::{Aim, Detail, Model, Options, Selection, Strategy};
use supergen_codegen::set::{Set, Superinstruction};

use crate::machine::{catalog, program, random_program};

const COUNTING_LOOP: &str =
    "1000 taken=0:999 | load(1) push(1) add.int store(1) load(1) load(2) less.int branch";

fn select_after(programs: impl IntoIterator<Item = Program>, options: &Options, previous: &Set) -> Selection {
    Model::new(&Profile::merged(programs), &catalog()).select(options, previous, &|_, _| true)
}

fn select(programs: impl IntoIterator<Item = Program>, options: &Options) -> Selection {
    select_after(programs, options, &Set::default())
}

fn linked() -> Options {
    Options { operands: Detail::Linked, ..Options::default() }
}

fn sequences(selection: &Selection) -> Vec<String> {
    selection.set.superinstructions.iter().map(|entry| entry.sequence.to_string()).collect()
}

#[test]
fn a_hot_loop_becomes_one_looping_entry() {
    let selection = select([program("a", &[COUNTING_LOOP])], &linked());
    assert_eq!(sequences(&selection), ["load(a) push add.int store(a) load(a) load(b) less.int branch!"]);
    assert!(selection.set.superinstructions[0].loops);
    assert!(selection.prediction.dispatches_saved > 0.999);
}

#[test]
fn a_tuned_entry_fixes_its_operands() {
    let selection = select([program("a", &[COUNTING_LOOP])], &Options::default());
    assert_eq!(sequences(&selection), ["load(1) push(1) add.int store(1) load(1) load(2) less.int branch!"]);
}

#[test]
fn entries_follow_likely_sides_and_start_at_hot_exits() {
    let diamond = "100 taken=2:70 next=1:30 | load(1) branch
        30 taken=3:30 | push(1) push(2) mul.int jump
        70 next=3:70 | load(2) load(3) add.float
        100 | return";
    assert_eq!(
        sequences(&select([program("a", &[diamond])], &linked())),
        ["load branch! load load add.float return", "push push mul.int jump! return"]
    );
}

#[test]
fn a_call_ends_an_entry_and_the_next_runs_round_the_loop_to_it() {
    let calling = "100 next=1:100 | load(1) push(2) call(_,1)\n100 taken=0:99 | store(2) load(3) branch";
    let selection = select([program("a", &[calling])], &linked());
    assert_eq!(sequences(&selection)[0], "store load branch! load push call(_,1)");
}

#[test]
fn a_store_between_two_uses_of_a_slot_keeps_its_variable() {
    let selection =
        select([program("a", &["9 | load(5) store(6) load(5) load(7) add.int return"])], &linked());
    assert_eq!(sequences(&selection), ["load(a) store(b) load(a) load add.int return"]);
}

#[test]
fn overlapping_pairs_are_not_counted_twice() {
    let programs = || [program("a", &["100 | load(1) push(1) call(_,1)", "60 | mul.int return"])];
    let options = Options { count: 2, max_length: 2, ..linked() };
    let frequent = select(programs(), &Options { strategy: Strategy::Pairs, ..options.clone() });
    let marginal = select(programs(), &options);
    assert!(!sequences(&frequent).contains(&"mul.int return".to_owned()));
    assert!(sequences(&marginal).contains(&"mul.int return".to_owned()));
    assert!(marginal.prediction.dispatches_saved > 1.5 * frequent.prediction.dispatches_saved);
}

#[test]
fn float_pairs_are_all_chosen_whatever_ran() {
    let selection = select([], &Options { strategy: Strategy::FloatPairs, ..Options::default() });
    let names: Vec<_> = selection.set.superinstructions.iter().map(|entry| entry.name.as_str()).collect();
    assert_eq!(names, ["add_add", "add_mul", "mul_add", "mul_mul"]);
}

#[test]
fn programs_count_equally_unless_weighted() {
    let long = || program("long", &["1000000 | load(1) push(1) add.int store(1) load(1) return"]);
    let short = || program("short", &["10 | load(1) load(1) mul.float load(1) mul.float return"]);
    let one = Options { count: 1, ..linked() };
    assert!(sequences(&select([long(), short()], &one))[0].contains("mul.float"));
    assert!(sequences(&select([Program { weight: 9.0, ..long() }, short()], &one))[0].contains("add.int"));
}

#[test]
fn a_set_for_unseen_programs_prefers_what_programs_share() {
    let own = ["add.int", "mul.int", "add.float", "mul.float"].map(|arm| format!("{arm} {arm} {arm}"));
    let programs = || {
        own.iter().map(|own| program(own, &[format!("50 | {own}").as_str(), "30 | push(1) store(1) return"]))
    };
    let first =
        |aim| sequences(&select(programs(), &Options { count: 1, aim: Some(aim), ..linked() })).remove(0);
    assert!(first(Aim::Profiled).contains("float"));
    assert_eq!(first(Aim::Unseen), "push store return");
}

#[test]
fn every_limit_holds() {
    for strategy in [Strategy::Marginal, Strategy::Pairs] {
        let with = |options| select([random_program(1, 200)], &Options { strategy, ..options });
        assert_eq!(with(Options { count: 7, ..linked() }).set.superinstructions.len(), 7);
        assert!((512..=1024).contains(&with(Options { budget: 1, ..linked() }).prediction.bytes));
        let short = with(Options { max_length: 3, ..linked() }).set.superinstructions;
        assert!(short.iter().all(|entry| entry.sequence.components.len() <= 3));
    }
}

#[test]
fn pins_and_bans_survive_and_a_pin_on_a_lost_arm_is_dropped_by_name() {
    let pin = |name: &str, sequence: &str| Superinstruction {
        name: name.to_owned(),
        sequence: sequence.parse().unwrap(),
        loops: false,
        reason: "mine".to_owned(),
        pinned: true,
    };
    let previous = Set {
        superinstructions: vec![pin("kept", "mul.int mul.int"), pin("stale", "load divide.int")],
        banned: vec!["push add".parse().unwrap()],
        ..Set::default()
    };
    let selection = select_after([program("a", &[COUNTING_LOOP])], &linked(), &previous);
    assert!(selection.set.superinstructions.contains(&previous.superinstructions[0]));
    assert_eq!(selection.set.banned, previous.banned);
    assert!(selection.prediction.dispatches_saved > 0.7);
    assert!(sequences(&selection).iter().all(|sequence| !sequence.contains("push add")));
    assert!(
        matches!(&selection.warnings[..], [warning] if warning.contains("stale") && warning.contains("divide.int"))
    );
}

#[test]
fn an_arm_that_is_gone_costs_only_the_sequences_through_it() {
    let selection = select([program("a", &["9 | load(1) load(2) divide.int push(1) return"])], &linked());
    assert_eq!(sequences(&selection).len(), 2);
    assert!(selection.warnings[0].contains("divide.int"));
}

#[test]
fn what_the_fuser_refuses_is_never_chosen() {
    let (profile, catalog) = (Profile::merged([program("a", &[COUNTING_LOOP])]), catalog());
    let selection = Model::new(&profile, &catalog).select(&linked(), &Set::default(), &|_, loops| !loops);
    assert!(matches!(&selection.set.superinstructions[..], [entry] if !entry.loops));
}

#[test]
fn the_order_of_merging_does_not_change_the_set() {
    let options = Options { count: 60, ..Options::default() };
    let set = |seeds: [u64; 5]| select(seeds.map(|seed| random_program(seed, 40)), &options).set;
    assert_eq!(set([1, 2, 3, 4, 1]), set([4, 2, 2, 1, 3]));
}

#[test]
fn names_are_unique() {
    let set = select([random_program(5, 200)], &Options { max_length: 3, ..Options::default() }).set;
    let names: std::collections::BTreeSet<_> =
        set.superinstructions.iter().map(|entry| &entry.name).collect();
    assert_eq!(names.len(), set.superinstructions.len());
}

#[test]
fn measured_mispredictions_make_a_dispatch_dearer_and_simulated_ones_do_not() {
    let saved = |misses: Option<u64>, simulated| {
        let mut program = program("a", &[COUNTING_LOOP]);
        program.counters.values.extend(misses.map(|misses| (Event::BranchMisses, misses)));
        program.counters.simulated = simulated;
        select([program], &linked()).prediction.cycles_saved
    };
    assert!(saved(Some(4000), false) > saved(None, false) + 5.0);
    assert_eq!(saved(Some(4000), true), saved(None, false));
}
