//! Borrowing the load path of an installed CRuby, which is asked for it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub struct Borrowed {
    /// The command to ask.
    pub ruby: OsString,
    /// Whether the gems are those of the current bundle, and not the latest of all that are installed.
    pub bundle: bool,
}

/// What libraries require in order to set up their load path, which borrowing has already done.
pub const PROVIDED: [&str; 2] = ["bundler/setup.rb", "rubygems.rb"];

const INSTALLED: &str =
    r#"print((Gem::Specification.latest_specs(true).flat_map(&:full_require_paths) + $:).join("\0"))"#;
/// Bundler may print first, and outside a bundle its set-up quietly does nothing.
const BUNDLED: &str = r#"
    require "bundler"
    (Bundler.default_gemfile rescue abort($!.message))
    require "bundler/setup"
    print("\0", $:.join("\0"))
"#;

pub fn load_path(borrowed: &Borrowed) -> Result<Vec<PathBuf>> {
    let (name, option) = (borrowed.ruby.display(), if borrowed.bundle { "--bundle" } else { "--ruby-libs" });
    let output = Command::new(&borrowed.ruby)
        .args(["--enable=gems", "-e", if borrowed.bundle { BUNDLED } else { INSTALLED }])
        // It may hold options that only superrb knows, this one among them.
        .env_remove("RUBYOPT")
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("{option} cannot run '{name}' (name another with {option}=RUBY)"))?;
    ensure!(output.status.success(), "{option}: '{name}' could not list its libraries ({})", output.status);
    let directories =
        output.stdout.split(|&byte| byte == 0).map(|path| PathBuf::from(OsStr::from_bytes(path)));
    Ok(directories.filter(|directory| directory.is_dir()).collect())
}
