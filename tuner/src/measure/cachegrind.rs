//! Simulated counters, from Valgrind's Cachegrind.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use super::counters::{Counters, Event};
use super::process::Invocation;

/// `invocation` under Cachegrind, which writes its counts to `out`.
pub fn wrap(invocation: &Invocation, out: &Path) -> Invocation {
    let mut out_option = OsString::from("--cachegrind-out-file=");
    out_option.push(out);
    let options = ["--tool=cachegrind", "--quiet", "--cache-sim=yes", "--branch-sim=yes"].map(OsString::from);
    let mut wrapped = Invocation { program: "valgrind".into(), ..invocation.clone() };
    wrapped.arguments.splice(..0, options.into_iter().chain([out_option, invocation.program.clone().into()]));
    wrapped
}

/// Reads the totals of Cachegrind's output file.
pub fn parse(text: &str) -> Option<Counters> {
    let words = |prefix| Some(text.lines().find_map(|line| line.strip_prefix(prefix))?.split_whitespace());
    let totals: BTreeMap<_, _> = words("events:")?.zip(words("summary:")?).collect();
    let sum = |columns: &[&str]| {
        columns.iter().map(|column| totals.get(column)?.parse::<u64>().ok()).sum::<Option<u64>>()
    };
    let values = [
        (Event::Instructions, sum(&["Ir"])?),
        (Event::Branches, sum(&["Bc", "Bi"])?),
        (Event::BranchMisses, sum(&["Bcm", "Bim"])?),
        (Event::L1InstructionMisses, sum(&["I1mr"])?),
    ];
    Some(Counters { simulated: true, values: values.into(), unavailable: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditional_and_indirect_branches_add_up() {
        let counters =
            parse("events: Ir I1mr Bc Bcm Bi Bim\nfn=main\n1 9 9\nsummary: 100 2 30 4 10 5\n").unwrap();
        assert!(counters.simulated);
        assert_eq!(counters.values.into_values().collect::<Vec<_>>(), [100, 40, 9, 2]);
    }

    #[test]
    fn a_file_without_totals_gives_nothing() {
        assert_eq!(parse("events: Ir I1mr Bc Bcm Bi Bim\nfn=main\n"), None);
    }
}
