//! What the processor and the kernel counted during one run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Counts for a process and its children, in user mode. What could not be counted is absent, never zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    /// Whether the values are Cachegrind's, not the processor's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    /// The counts, scaled up where a counter ran for only part of the time.
    pub values: BTreeMap<Event, u64>,
    /// Why counts are absent, and the remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unavailable: Vec<String>,
}

/// Something that can be counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Processor cycles.
    Cycles,
    /// Machine instructions retired.
    Instructions,
    /// Branches retired.
    Branches,
    /// Branches mispredicted.
    BranchMisses,
    /// Misses of the first-level instruction cache.
    L1InstructionMisses,
    /// Nanoseconds on a processor.
    TaskClock,
    /// Page faults.
    PageFaults,
}

impl Counters {
    /// No counts, for this reason.
    pub fn absent(reason: impl Into<String>) -> Self {
        Self { unavailable: vec![reason.into()], ..Self::default() }
    }
}

impl Event {
    /// Every event, in the order of reports.
    pub const ALL: [Self; 7] = [
        Self::Cycles,
        Self::Instructions,
        Self::Branches,
        Self::BranchMisses,
        Self::L1InstructionMisses,
        Self::TaskClock,
        Self::PageFaults,
    ];

    /// Its name in reports.
    pub fn title(self) -> &'static str {
        match self {
            Self::Cycles => "cycles",
            Self::Instructions => "instructions",
            Self::Branches => "branches",
            Self::BranchMisses => "branch misses",
            Self::L1InstructionMisses => "L1 instruction misses",
            Self::TaskClock => "task clock (ns)",
            Self::PageFaults => "page faults",
        }
    }
}
