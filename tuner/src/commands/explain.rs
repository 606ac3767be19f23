//! `explain`: what a superinstruction saves and where, or why a sequence is not one.

use std::fmt;

use anyhow::{Result, bail};
use serde::Serialize;
use supergen_codegen::emit;
use supergen_codegen::fuse::{self, Analysis, NotViable};
use supergen_codegen::pattern::{Component, Operand, Pattern};
use supergen_codegen::set::{Set, Superinstruction};

use super::Session;
use crate::console::{counted, percent, shown, table};
use crate::definitions::Definitions;
use crate::files;
use crate::guest::Name;
use crate::select::{self, Line, Model, ranked};

const SHOWN_LINES: usize = 10;
const SHOWN_RIVALS: usize = 3;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A superinstruction's name, or a sequence such as `load add.float store`
    #[arg(value_name = "SUPERINSTRUCTION", required = true)]
    words: Vec<String>,
    /// The set and profile to look in [default: `default`, or the set that has that name]
    #[arg(long, visible_alias = "set")]
    name: Option<Name>,
}

#[derive(Serialize)]
struct Explanation {
    set: Name,
    entry: Superinstruction,
    /// Why the set lacks it; `None` if it has it.
    why_not: Option<String>,
    /// Absent if the sequence cannot be fused.
    work: Option<Work>,
    /// Where it starts, with each line's share of all instructions.
    lines: Vec<(Line, f64)>,
    rust: Option<String>,
}

#[derive(Serialize)]
struct Work {
    /// Each component in its own handler.
    plain: Vec<Analysis>,
    fused: Analysis,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let text = self.words.join(" ");
        let name = self.name.or_else(|| set_with_entry(session, &text)).unwrap_or_default();
        let set = session.read_set(&name)?;
        let definitions = session.definitions()?;
        let profile =
            session.guest.profile_path(&name).exists().then(|| session.read_profile(&name)).transpose()?;
        let model = profile.as_ref().map(|profile| Model::new(profile, &definitions.catalog));

        let entries = &set.superinstructions;
        let (index, entry) = match entries.iter().position(|entry| entry.name == text) {
            Some(index) => (Some(index), entries[index].clone()),
            None => {
                let written: Pattern = text.parse()?;
                if written.components.len() == 1 {
                    let path = shown(&session.guest.set_path(&name));
                    bail!(
                        "{path} has no `{text}`; give one of its names, or a sequence of two or more instructions"
                    );
                }
                let sequence = model.as_ref().and_then(|model| model.complete(&written)).unwrap_or(written);
                let is_it = |entry: &Superinstruction| {
                    let (ours, theirs) = (&entry.sequence.components, &sequence.components);
                    // Nothing follows the last instruction, so its direction does not matter.
                    ours.len() == theirs.len()
                        && ours.iter().zip(theirs).rev().skip(1).all(|(a, b)| a.taken == b.taken)
                        && select::contains(&entry.sequence, &sequence)
                };
                let index = entries.iter().position(is_it);
                let unselected = || Superinstruction {
                    name: sequence.joined_names(),
                    sequence: sequence.clone(),
                    loops: false,
                    reason: String::new(),
                    pinned: false,
                };
                (index, index.map_or_else(unselected, |index| entries[index].clone()))
            }
        };

        let work = Work::of(&entry, &definitions);
        let why_not = match &work {
            Err(reason) => Some(format!("{reason}.")),
            Ok(_) => index.is_none().then(|| why_not(&entry.sequence, &set, model.as_ref())),
        };
        let usage = index
            .zip(model)
            .map(|(index, model)| model.predict(&set).entries.swap_remove(index))
            .unwrap_or_default();
        session.print(&Explanation {
            set: name,
            why_not,
            work: work.ok(),
            lines: ranked(&usage.lines)
                .into_iter()
                .take(SHOWN_LINES)
                .map(|(line, share)| (line.clone(), share))
                .collect(),
            rust: index.and_then(|_| emit::superinstruction(&definitions.ir, &entry).ok()),
            entry,
        })
    }
}

/// The set that has an entry called `entry`: the default one if possible, and otherwise the newest.
fn set_with_entry(session: &Session, entry: &str) -> Option<Name> {
    let mut paths = files::list(&session.guest.profiles).ok()?;
    paths.sort_by_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    let names = paths
        .iter()
        .filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".supers.json")?.parse().ok());
    let has_entry = |name: &Name| {
        session.read_set(name).is_ok_and(|set| set.superinstructions.iter().any(|it| it.name == entry))
    };
    [Name::default()].into_iter().chain(names).find(has_entry)
}

/// Why selection passed over a sequence that can be fused.
fn why_not(sequence: &Pattern, set: &Set, model: Option<&Model>) -> String {
    const PIN: &str = "To have it anyway, add it to the set with \"pinned\": true.";

    if let Some(banned) = select::ban_on(sequence, set) {
        return format!("the set bans `{banned}`.");
    }
    let Some(prospect) = model.and_then(|model| model.prospect(set, sequence)) else {
        return format!("there is no profile to say why. {PIN}");
    };
    if prospect.sites == 0 {
        return format!("it lies on no hot, likely path of the profile. {PIN}");
    }
    let rivals = ranked(&prospect.rivals).into_iter().take(SHOWN_RIVALS);
    let rivals: Vec<_> =
        rivals.map(|(&index, _)| format!("`{}`", set.superinstructions[index].name)).collect();
    let covered = if rivals.is_empty() {
        String::new()
    } else {
        format!(", which covers it with {}", rivals.join(", "))
    };
    let verdict = if prospect.added > 0.0 { "That did not fit the limits, or repay its code. " } else { "" };
    format!(
        "it matches {}, where alone it would save {:.2} cycles per 1,000 instructions, and {:.2} on top of the set{covered}. \
         {verdict}{PIN}",
        counted(prospect.sites, "hot site"),
        1000.0 * prospect.alone,
        1000.0 * prospect.added,
    )
}

impl Work {
    fn of(entry: &Superinstruction, definitions: &Definitions) -> Result<Self, NotViable> {
        let fused = fuse::analyse(&definitions.ir, &entry.sequence, entry.loops)?;
        let plain = |component: &Component| {
            let operands = vec![Operand::Any; component.operands.len()];
            fuse::analyse(
                &definitions.ir,
                &Pattern { components: vec![Component { operands, ..component.clone() }] },
                false,
            )
        };
        Ok(Self { plain: entry.sequence.components.iter().map(plain).collect::<Result<_, _>>()?, fused })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = &self.entry;
        match &self.why_not {
            Some(reason) => {
                writeln!(f, "`{}` is not fused in the set `{}`: {reason}", entry.sequence, self.set)?
            }
            None => {
                let kind = if entry.loops { "a loop of " } else { "" };
                let length = counted(entry.sequence.components.len(), "instruction");
                writeln!(f, "{}, in the set `{}`: {kind}{length}\n{}\n", entry.name, self.set, entry.reason)?;
                entry.sequence.components.iter().try_for_each(|component| writeln!(f, "    {component}"))?;
            }
        }
        if let Some(work) = &self.work {
            let row = |title: &str, plain: usize, fused: usize| {
                vec![
                    title.to_owned(),
                    plain.to_string(),
                    fused.to_string(),
                    (plain as i64 - fused as i64).to_string(),
                ]
            };
            let of = |title, count: fn(&Analysis) -> usize| {
                row(title, work.plain.iter().map(count).sum(), count(&work.fused))
            };
            let rows = [
                row("dispatches", work.plain.len(), usize::from(!entry.loops)),
                of("guards", |it| it.guards),
                of("unboxings", |it| it.unboxings),
                of("boxings", |it| it.boxings),
                of("boxings that may allocate", |it| it.allocating_boxings),
                of("stack loads and stores", |it| it.stack_loads + it.stack_stores),
                of("slot loads", |it| it.slot_loads),
            ];
            writeln!(
                f,
                "\n{}",
                table(
                    &[if entry.loops { "each round" } else { "each run" }, "plain", "fused", "removed"],
                    1,
                    rows
                )
            )?;
        }
        if !self.lines.is_empty() {
            let rows = self.lines.iter().map(|(line, share)| vec![line.to_string(), percent(*share)]);
            writeln!(f, "\n{}", table(&["starts at", "share of instructions"], 1, rows))?;
        }
        self.rust.iter().try_for_each(|rust| write!(f, "\n{rust}"))
    }
}
