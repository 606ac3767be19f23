//! The report's HTML. `maud` escapes whatever is spliced in, so users' text stays text.

use std::collections::{BTreeMap, BTreeSet};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use supergen_codegen::pattern::{Component, Pattern};

use super::Report;
use crate::chart::{self, Series};
use crate::commands::tune::BUILDS;
use crate::console::{counted, grouped, percent};
use crate::select::ranked;

const MAPPED_INSTRUCTIONS: usize = 20;
const SHOWN_SEQUENCES: usize = 25;
const SHOWN_CANDIDATES: usize = 15;
const TILES_PER_LINE: usize = 3;

pub(super) fn render(report: &Report) -> Markup {
    let prediction = report.prediction;
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (report.title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (report.title) }
                p { "Superinstructions for " (counted(report.profile.programs.len(), "profiled program")) ". "
                    "Shares are of all VM instructions executed, and are predicted from the profile." }
                dl.figures {
                    div { dt { (report.set.superinstructions.len()) } dd { "superinstructions" } }
                    div { dt { (percent(prediction.fused)) } dd { "of instructions fused" } }
                    div { dt { (percent(prediction.dispatches_saved)) } dd { "of dispatches saved" } }
                    div { dt { (prediction.bytes.div_ceil(1024)) " KiB" } dd { "of code, estimated" } }
                }
                (counters(report))
                (gain_by_size(report))
                (pairs(report))
                (sequences(report))
                (candidates(report))
                (lines(report))
            }
        }
    }
}

fn counters(report: &Report) -> Markup {
    let programs = &report.profile.programs;
    let reasons: BTreeSet<_> = programs.iter().flat_map(|program| &program.counters.unavailable).collect();
    let events: BTreeSet<_> = programs.iter().flat_map(|program| program.counters.values.keys()).collect();
    html! {
        h2 { "Before and after" }
        @for comparison in &report.comparisons {
            .scrolls { table {
                tr { th { code { (comparison.program) } } @for build in BUILDS { th.number { (build) } } }
                @for row in comparison.rows() {
                    tr { td { (row[0]) } @for cell in &row[1..] { td.number { (cell) } } }
                }
            } }
        }
        @if report.comparisons.is_empty() {
            p { "These are the counters without superinstructions. " code { (report.tune_command) } " measures the set too." }
            .scrolls { table {
                tr { th { "program" } th.number { "VM instructions" } @for event in &events { th.number { (event.title()) } } }
                @for program in programs {
                    tr {
                        td { code { (program.name) } @if program.counters.simulated { " (simulated)" } @if program.partial { " (partial)" } }
                        td.number { (grouped(Some(&program.instructions))) }
                        @for event in &events { td.number { (grouped(program.counters.values.get(event))) } }
                    }
                }
            } }
        }
        @for reason in reasons { p { "The profile has " (reason) "." } }
    }
}

fn gain_by_size(report: &Report) -> Markup {
    let total = report.prediction.cycles_saved.max(f64::MIN_POSITIVE);
    let cumulative = report.prediction.entries.iter().scan((0.0, 0.0), |point, usage| {
        *point = (point.0 + 1.0, point.1 + 100.0 * usage.cycles_added / total);
        Some((point.0, point.1.min(100.0)))
    });
    let series = Series {
        name: "predicted gain".to_owned(),
        points: [(0.0, 0.0)].into_iter().chain(cumulative).collect(),
    };
    html! {
        h2 { "Gain against set size" }
        p { "What the first entries of the set would save without the rest. The whole set saves an estimated "
            (format!("{:.1}", report.prediction.cycles_saved)) " cycles per VM instruction." }
        (chart::lines("superinstructions", "% of the whole set's gain", &[series]))
    }
}

fn pairs(report: &Report) -> Markup {
    let pairs = report.profile.pairs();
    let mut totals = BTreeMap::new();
    for pair in &pairs {
        *totals.entry(pair.first.as_str()).or_default() += pair.share;
        *totals.entry(pair.second.as_str()).or_default() += pair.share;
    }
    let labels: Vec<_> =
        ranked(&totals).into_iter().take(MAPPED_INSTRUCTIONS).map(|(&label, _)| label).collect();
    let cell = |row: usize, column: usize| {
        let pair = pairs.iter().find(|pair| pair.first == labels[row] && pair.second == labels[column])?;
        Some((pair.share, format!("{} then {}: {}", pair.first, pair.second, percent(pair.share))))
    };
    html! {
        h2 { "Pairs" }
        p { "How often the row's instruction is followed by the column's. Point at a cell for its share." }
        (chart::heat_map("opcode pairs", &labels, cell))
    }
}

fn sequences(report: &Report) -> Markup {
    let entries = report.set.superinstructions.iter().zip(&report.prediction.entries);
    let mut entries: Vec<_> = entries.enumerate().collect();
    entries.sort_by(|(_, (_, a)), (_, (_, b))| b.instructions.total_cmp(&a.instructions));
    let linked: BTreeSet<_> =
        report.lines.iter().flat_map(|(_, usage, _)| busiest_tiles(&usage.entries)).collect();
    let shown = entries
        .iter()
        .enumerate()
        .filter(|(rank, (index, _))| *rank < SHOWN_SEQUENCES || linked.contains(index));
    html! {
        h2 { "Hottest sequences" }
        p { "After the dot is the arm, which names the operands' types. A " code { "!" } " marks a branch that is followed." }
        table {
            tr { th { "superinstruction" } th.number { "share" } th.number { "sites" } }
            @for (_, (index, (entry, usage))) in shown {
                tr id={ "entry-" (index) } {
                    td { code { b { (entry.name) } } br; (components(&entry.sequence)) }
                    td.number { (percent(usage.instructions)) }
                    td.number { (usage.sites) }
                }
            }
        }
    }
}

fn components(pattern: &Pattern) -> Markup {
    html! {
        code {
            @for component in &pattern.components {
                @let rest = Component { instruction: String::new(), arm: None, ..component.clone() };
                span.component { (component.instruction) @if let Some(arm) = &component.arm { b { "." (arm) } } (rest) } " "
            }
        }
    }
}

fn candidates(report: &Report) -> Markup {
    html! {
        h2 { "Sequences that could be shortened" }
        p { "These are candidates for peephole rules, judged by their shapes alone. Whether a rule would be right is for you to decide." }
        @if report.candidates.is_empty() {
            p { "The profile has none." }
        } @else {
            table {
                tr { th { "sequence" } th { "why" } th.number { "share" } }
                @for candidate in report.candidates.iter().take(SHOWN_CANDIDATES) {
                    tr { td { code { (candidate.sequence) } } td { (candidate.reason) } td.number { (percent(candidate.share)) } }
                }
            }
        }
    }
}

fn lines(report: &Report) -> Markup {
    html! {
        h2 { "Hot lines" }
        p { "A side exit leaves a superinstruction early: a guard failed, or a branch went the less likely way." }
        table {
            tr { th { "line" } th { "tiles" } th.number { "share" } th.number { "side exits" } }
            @for (line, usage, text) in &report.lines {
                tr {
                    td { code.faint { (line) } @if let Some(text) = text { br; code.source { (text) } } }
                    td {
                        @for index in busiest_tiles(&usage.entries) {
                            a href={ "#entry-" (index) } { code { (report.set.superinstructions[index].name) } } br;
                        }
                        @if usage.entries.len() > TILES_PER_LINE { span.faint { "and " (usage.entries.len() - TILES_PER_LINE) " more" } }
                    }
                    td.number { (percent(usage.instructions)) }
                    td.number { (percent(usage.side_exits)) }
                }
            }
        }
    }
}

fn busiest_tiles(entries: &BTreeMap<usize, f64>) -> impl Iterator<Item = usize> {
    ranked(entries).into_iter().take(TILES_PER_LINE).map(|(&index, _)| index)
}
