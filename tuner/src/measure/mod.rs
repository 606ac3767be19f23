//! Runs programs and measures them.

mod cachegrind;
mod counters;
mod input;
#[cfg(target_os = "linux")]
mod perf;
mod process;

pub use self::counters::{Counters, Event};
pub use self::process::{Invocation, Run, RunError, Runner};

/// The middle value, or the mean of the middle two; `None` if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

/// The geometric mean; `None` if there are no values.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<_> = values.into_iter().map(f64::ln).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}
