//! How an engine behaves, and the environment variables that say so for any guest.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

/// The settings of an [`Engine`](crate::Engine). None needs another build, and none costs anything when off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether warm code is covered with superinstructions. `SUPERGEN_SUPERS=off`
    pub supers: bool,
    /// Whether sites get arms and caches. Turning it off measures what they give. `SUPERGEN_QUICKEN=off`
    pub quicken: bool,
    /// Whether dispatches are counted for [`Engine::statistics`](crate::Engine::statistics).
    pub stats: bool,
    /// Counts dispatches too, and names the file that `finish` writes them to. `SUPERGEN_STATS=file`
    pub stats_file: Option<PathBuf>,
    /// Whether each instruction is printed to standard error before it runs. Nothing is fused then, so the
    /// trace is the same for every set. `SUPERGEN_TRACE=1`
    pub trace: bool,
    /// How many blocks a short piece of code runs before it is tiled; longer code waits longer, unless
    /// this is one. `SUPERGEN_WARMUP=n`
    pub warmup: u32,
    /// Counts blocks, and names the file that `finish` writes the profile to. `SUPERGEN_PROFILE=file`
    pub profile: Option<PathBuf>,
    /// After this long a profiled process writes what it has, and exits with status 124.
    /// `SUPERGEN_PROFILE_SECONDS=n`
    pub profile_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            supers: true,
            quicken: true,
            stats: false,
            stats_file: None,
            trace: false,
            warmup: 64,
            profile: None,
            profile_limit: None,
        }
    }
}

impl Options {
    /// The defaults, changed by the variables named above. A value that makes no sense is reported on
    /// standard error and ignored.
    pub fn from_env() -> Self {
        let switch = |name| {
            setting(name, "`on`, `off`, `1` or `0`", |text| match text {
                "on" | "1" => Some(true),
                "off" | "0" => Some(false),
                _ => None,
            })
        };
        // The guest may change directory before it finishes.
        let file = |name| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        let defaults = Self::default();
        Self {
            supers: switch("SUPERGEN_SUPERS").unwrap_or(defaults.supers),
            quicken: switch("SUPERGEN_QUICKEN").unwrap_or(defaults.quicken),
            stats_file: file("SUPERGEN_STATS"),
            trace: switch("SUPERGEN_TRACE").unwrap_or(defaults.trace),
            warmup: setting("SUPERGEN_WARMUP", "a count", |text| text.parse().ok())
                .unwrap_or(defaults.warmup),
            profile: file("SUPERGEN_PROFILE"),
            profile_limit: setting("SUPERGEN_PROFILE_SECONDS", "a number of seconds", seconds),
            ..defaults
        }
    }
}

fn setting<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    let parsed = value.to_str().and_then(parse);
    if parsed.is_none() {
        eprintln!("warning: ignoring {name}={}, which should be {expected}", value.display());
    }
    parsed
}
