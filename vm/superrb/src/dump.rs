//! The listings of `--dump=insns` and `--dump=passes`.

use std::collections::HashSet;
use std::rc::Rc;

use similar::TextDiff;
use superrb_runtime::{Definition, Iseq, Module, Unit, Vm};

fn section(unit: &Unit, listing: impl std::fmt::Display) -> String {
    let mut text = format!("== {} ({}:{})\n", unit.label, unit.file, unit.line);
    if !unit.locals.is_empty() {
        let numbered = unit
            .locals
            .iter()
            .enumerate()
            .map(|(index, name)| format!("{name}@{}", unit.locals.len() - index));
        text += &format!("locals: {}\n", numbered.collect::<Vec<_>>().join(" "));
    }
    for (index, literal) in unit.literals.iter().enumerate() {
        text += &format!("literal#{index}: {literal}\n");
    }
    format!("{text}{}\n", listing.to_string().trim_end())
}

/// The instructions and labels of `unit`. They have no indices, which one removal would all change.
fn unnumbered(unit: &Unit) -> String {
    let listing = unit.bytecode.to_string();
    let line = |line: &str| match line.strip_prefix("  ").and_then(|line| line.split_once(' ')) {
        Some((_, rest)) => {
            format!("  {}\n", rest.split_once(" line ").map_or(rest, |(insn, _)| insn).trim_end())
        }
        None => format!("{line}\n"),
    };
    listing.lines().map(line).collect()
}

/// What each pass changes in `unit` and in all that is written in it, and how many instructions remain.
pub fn passes(vm: &Vm, unit: &Rc<Unit>) -> String {
    let (mut text, mut pending, mut counts) = (String::new(), vec![unit], [0, 0]);
    while let Some(unit) = pending.pop() {
        let optimized = vm.optimizer().optimize_observing(unit, |pass, before, after| {
            text += &format!("== {}: {} ({}:{})\n", pass.name(), unit.label, unit.file, unit.line);
            text += &TextDiff::from_lines(&unnumbered(before), &unnumbered(after)).unified_diff().to_string();
        });
        counts[0] += unit.bytecode.insns().len();
        counts[1] += optimized.bytecode.insns().len();
        pending.extend(unit.children.iter().rev());
    }
    format!("{text}instructions: {} compiled, {} optimized", counts[0], counts[1])
}

/// The main program and every method and block of the program's that has run, as they now stand.
pub fn executed(vm: &Vm, main: Iseq) -> String {
    let methods = vm.modules().into_iter().flat_map(Module::own_methods).filter(|method| !method.is_core());
    let mut pending: Vec<Iseq> = methods
        .filter_map(|method| match method.definition(vm) {
            Definition::Bytecode(iseq) => Some(iseq),
            Definition::Block(body) => Some(body.iseq()).filter(|iseq| !iseq.unit().sealed),
            _ => None,
        })
        .chain([main])
        .collect();
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(iseq) = pending.pop() {
        if seen.insert(iseq) {
            found.push(iseq);
            pending.extend(iseq.reached_children());
        }
    }
    found.sort_by_key(|iseq| {
        (iseq.unit().file != main.unit().file, iseq.unit().file.clone(), iseq.unit().line)
    });
    let sections = found
        .iter()
        .filter_map(|iseq| iseq.loaded_code().map(|code| section(iseq.optimized(vm), code.listing())));
    sections.collect::<Vec<_>>().join("\n")
}
