//! Each peephole rule, with Ruby code that it applies to and the instructions before and after.

use std::rc::Rc;

use supergen::Instruction;
use superrb_bytecode::{Insn, Unit};
use superrb_compiler::{Options, compile};
use superrb_optimizer::apply_rules;

/// Paragraphs of four lines: a rule's name, the body of `def f(a, b)`, before, and after.
const EXAMPLES: &str = include_str!("rules.txt");

fn examples() -> impl Iterator<Item = [&'static str; 4]> {
    let lines: Vec<_> = EXAMPLES.lines().filter(|line| !line.is_empty()).map(str::trim).collect();
    lines.as_chunks().0.to_vec().into_iter()
}

/// The innermost block of the method, or else the method.
fn innermost(body: &str) -> Rc<Unit> {
    let program = compile(format!("def f(a, b) = ({body})").as_bytes(), &Options::default()).unwrap();
    program.unit.innermost_first().next().unwrap().clone()
}

/// The instructions' names. A branch's is followed by the index that it leads to.
fn names(unit: &Unit) -> String {
    let name = |insn: &Insn| match insn.labels().next() {
        Some(label) => format!("{}:{}", insn.form().name, unit.bytecode.index_of(label)),
        None => insn.form().name.to_owned(),
    };
    unit.bytecode.insns().iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_example_is_rewritten_by_its_rule() {
    let mut failures = String::new();
    for [rule, body, before, after] in examples() {
        let (unit, mut fired) = (innermost(body), Vec::new());
        let found = [
            names(&unit),
            apply_rules(&unit, |rule| fired.push(rule)).as_ref().map(names).unwrap_or_default(),
        ];
        if !fired.contains(&rule) || found != [before, after] {
            failures += &format!("{rule} (applied: {fired:?})\n  {body}\n  {}\n  {}\n\n", found[0], found[1]);
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

#[test]
fn each_rule_has_an_example() {
    assert_eq!(examples().map(|[rule, ..]| rule).collect::<Vec<_>>(), Insn::RULES);
}

#[test]
fn code_that_only_looks_alike_is_left_alone() {
    for body in ["a = b; a", "('a'..b)", "[*a, *b]", "(a ? b : a) => a; a", "[*'text']"] {
        assert_eq!(apply_rules(&innermost(body), |_| {}).as_ref().map(names), None, "{body}");
    }
}
