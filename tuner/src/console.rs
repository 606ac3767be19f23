//! What the commands print: progress on standard error, and results, as text or JSON, on standard output.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use comfy_table::{CellAlignment, presets};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

/// A command's result as text or as JSON, ending in one line break.
pub fn render(result: &(impl Display + serde::Serialize), json: bool) -> io::Result<String> {
    let text = if json { serde_json::to_string_pretty(result)? } else { result.to_string() };
    Ok(format!("{}\n", text.trim_end()))
}

/// Prints a command's result. A reader that has gone away, as `head` does, is not an error.
pub fn print(result: &(impl Display + serde::Serialize), json: bool) -> io::Result<()> {
    match io::stdout().write_all(render(result, json)?.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Says what is about to happen, aligned with Cargo's own messages.
pub fn announce(verb: &str, rest: impl Display) {
    eprintln!("{verb:>12} {rest}");
}

/// Reports something that does not stop the command.
pub fn warn(message: impl Display) {
    eprintln!("warning: {message}");
}

/// A bar over `steps` steps, drawn only on a terminal and cleared when dropped.
pub fn progress(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed:>12} [{bar:24}] {pos}/{len} {wide_msg}")
        .expect("the template is well formed")
        .progress_chars("=> ");
    let bar = ProgressBar::new(steps as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(500));
    }
    bar
}

/// A Markdown table whose first `text_columns` columns are text, and the rest numbers.
pub fn table<T: ToString>(
    header: &[T],
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(header.iter().map(T::to_string)).add_rows(rows);
    for column in table.column_iter_mut().skip(text_columns) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.to_string()
}

/// A share as a percentage with at least two significant digits, down to a thousandth of a percent.
pub fn percent(share: f64) -> String {
    let decimals = [1e-2, 1e-3].iter().take_while(|&&limit| share != 0.0 && share.abs() < limit).count() + 1;
    format!("{:.decimals$}%", share * 100.0)
}

/// A large count in groups of three digits, or a dash for one that is absent.
pub fn grouped(count: Option<&u64>) -> String {
    count.map_or("-".to_owned(), |&count| HumanCount(count).to_string())
}

/// A count with its noun: "1 site", "2 sites".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A path as the user would type it from where they stand.
pub fn shown(path: &Path) -> String {
    crate::files::relative(path, &std::env::current_dir().unwrap_or_default()).display().to_string()
}

/// Arguments as the user would type them.
pub fn quoted(arguments: &[std::ffi::OsString]) -> String {
    let words: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
}
