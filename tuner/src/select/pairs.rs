//! The two classic strategies, kept as baselines: frequent pairs, and every pair of float operations.

use std::collections::BTreeMap;

use super::catalog::{ArmId, Catalog};
use super::paths::{Link, Paths};
use super::sequence::{Detail, Part, Sequence};

/// Every pair on a likely path, most frequent first. Overlaps count twice, which is the method's flaw.
pub fn by_frequency(paths: &Paths, catalog: &Catalog) -> Vec<Sequence> {
    let mut frequencies = BTreeMap::<Sequence, f64>::new();
    for (start, site) in paths.sites.iter().enumerate() {
        if let Link::To(_) = site.next {
            let pair = Sequence::read(paths, catalog, start, 2, false, Detail::Counts);
            *frequencies.entry(pair).or_default() += site.frequency * site.onward;
        }
    }
    let mut pairs: Vec<_> = frequencies.into_iter().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    pairs.into_iter().map(|(pair, _)| pair).collect()
}

/// Every pair of arms that each make one float of two, whatever the profile says.
pub fn of_floats(catalog: &Catalog) -> Vec<Sequence> {
    let is_arithmetic = |&arm: &ArmId| match (&catalog[arm].inputs[..], &catalog[arm].outputs[..]) {
        ([Some(left), Some(right)], [Some(result)]) => left.float && right.float && result.float,
        _ => false,
    };
    let parts: Vec<_> = catalog.ids().filter(is_arithmetic).map(|arm| Part { arm, taken: false }).collect();
    let pair = |first, second| Sequence { parts: vec![first, second], ..Sequence::default() };
    parts.iter().flat_map(|&first| parts.iter().map(move |&second| pair(first, second))).collect()
}
