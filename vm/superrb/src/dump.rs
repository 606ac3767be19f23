//! The listing of `--dump=insns`.

use std::collections::HashSet;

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
    let sections = found.iter().filter_map(|iseq| Some(section(iseq.unit(), iseq.loaded_code()?.listing())));
    sections.collect::<Vec<_>>().join("\n")
}
