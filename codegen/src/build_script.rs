//! What a guest's build script does, and how it passes its findings to the macros.
//!
//! A proc-macro sees no positions in the files that it reads, is not run again when they change, and
//! does not know the optimization level. The build script has all three.

use std::path::{Path, PathBuf};
use std::{env, process};

use proc_macro2::TokenStream;
use serde::{Deserialize, Serialize};

use crate::set::{self, Set, SetError};
use crate::{LoadError, emit, fuse};

/// The variable through which the build script speaks to the macros.
const CHANNEL: &str = "SUPERGEN_BUILD";
/// Sites number their handlers in 15 bits, and some of those numbers go to plain arms.
const MAX_SUPERINSTRUCTIONS: usize = 20_000;

/// Checks a guest's definitions and prepares `bytecode!` and `interpreter!`. Call it from `build.rs`:
///
/// ```no_run
/// supergen_codegen::Build::new("definitions").set("default.supers.json").run();
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `run` is called"]
pub struct Build {
    definitions: PathBuf,
    set: Option<PathBuf>,
    set_variable: Option<String>,
    cache_top: bool,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    definitions: PathBuf,
    set: PathBuf,
    options: emit::Options,
}

/// Why generated code cannot be produced.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The definitions are missing or wrong.
    #[error(transparent)]
    Definitions(#[from] LoadError),
    /// The set is missing or wrong.
    #[error("{0}\n  = help: select a set again with `cargo supergen gen-supers`, or set SUPERGEN_SET=none")]
    Set(#[from] SetError),
    /// The set has this many entries, which is too many.
    #[error("the set has {0} superinstructions, and the limit is {MAX_SUPERINSTRUCTIONS}")]
    TooMany(usize),
    /// An environment variable has a value that means nothing.
    #[error("{name} is `{value}`, and can only be `{}` or `{}`", choices[0], choices[1])]
    Switch {
        /// The variable.
        name: &'static str,
        /// Its value.
        value: String,
        /// What it can be.
        choices: [&'static str; 2],
    },
    /// A path cannot be passed to the macros.
    #[error("the paths of the definitions and the set must be UTF-8")]
    Path,
    /// A macro was used in a crate whose build script does not call [`Build::run`].
    #[error("this crate needs a build.rs that calls `supergen::Build::new(\"definitions\").run()`")]
    NoBuildScript,
}

impl Build {
    /// Uses the `*.vm.rs` files of this folder. Paths are relative to the package.
    pub fn new(definitions: impl AsRef<Path>) -> Self {
        Self { definitions: definitions.as_ref().into(), set: None, set_variable: None, cache_top: false }
    }

    /// Uses this set unless `SUPERGEN_SET` names another; `"none"` is the empty set.
    ///
    /// The crate that holds `interpreter!` calls this. One that does not is never rebuilt for a new set.
    pub fn set(self, default: impl AsRef<Path>) -> Self {
        Self { set: Some(default.as_ref().into()), ..self }
    }

    /// Lets a variable of the guest's own name the set too. `SUPERGEN_SET` comes first.
    pub fn set_variable(self, name: &str) -> Self {
        Self { set_variable: Some(name.into()), ..self }
    }

    /// Passes a copy of the top of the stack from handler to handler in a register. The word beneath
    /// an empty stack must then be readable. `SUPERGEN_CACHE_TOP=on|off` overrides this.
    pub fn cache_top(self, cache_top: bool) -> Self {
        Self { cache_top, ..self }
    }

    /// Does the work. If something is wrong, prints it and ends the build script with a failure.
    pub fn run(self) {
        match self.prepare() {
            Ok(()) => return,
            Err(BuildError::Definitions(LoadError::Invalid(diagnostics))) => eprintln!("{diagnostics}"),
            Err(error) => eprintln!("error: {error}"),
        }
        process::exit(1);
    }

    fn prepare(self) -> Result<(), BuildError> {
        let folder = absolute(&self.definitions);
        println!("cargo::rerun-if-changed={}", folder.display());
        let definitions = crate::load(&folder)?;
        let mut settings =
            Settings { definitions: folder, set: set::NONE.into(), options: emit::Options::default() };
        if let Some(default) = &self.set {
            settings.set = self.chosen_set(default);
            settings.options = self.options()?;
        }
        let set = Set::read(&settings.set)?;
        if set.superinstructions.len() > MAX_SUPERINSTRUCTIONS {
            return Err(BuildError::TooMany(set.superinstructions.len()));
        }
        // A stale entry must not stop the build, which is needed to make a new set.
        for entry in &set.superinstructions {
            if let Err(reason) = fuse::analyse(&definitions, &entry.sequence, entry.loops) {
                let warning = format!("leaving out the superinstruction `{}`: {reason}", entry.name);
                println!("cargo::warning={}", warning.replace(char::is_control, " "));
            }
        }
        println!(
            "cargo::rustc-env={CHANNEL}={}",
            serde_json::to_string(&settings).map_err(|_| BuildError::Path)?
        );
        Ok(())
    }

    fn chosen_set(&self, default: &Path) -> PathBuf {
        let chosen = [variable("SUPERGEN_SET"), self.set_variable.as_deref().and_then(variable)];
        let chosen = chosen.into_iter().flatten().next();
        if chosen.as_deref().map_or(default, Path::new) == Path::new(set::NONE) {
            return set::NONE.into();
        }
        // Cargo runs build scripts in the package, and the shell's `PWD` says where the user stands.
        let path = chosen
            .map_or(default.into(), |path| PathBuf::from(env::var_os("PWD").unwrap_or_default()).join(path));
        let path = absolute(&path);
        println!("cargo::rerun-if-changed={}", path.display());
        path
    }

    fn options(&self) -> Result<emit::Options, BuildError> {
        let is = |name, values: &[&str]| env::var(name).is_ok_and(|value| values.contains(&value.as_str()));
        // Stable Rust promises no tail calls. These are the settings in which LLVM is known to make them.
        let sibling_calls = is("OPT_LEVEL", &["2", "3"])
            && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
            && is("CARGO_CFG_TARGET_FAMILY", &["unix"]);
        Ok(emit::Options {
            tail_calls: switch("SUPERGEN_DISPATCH", ["auto", "loop"])?.unwrap_or(true) && sibling_calls,
            fuser: fuse::Options {
                unbox: switch("SUPERGEN_UNBOX", ["on", "off"])?.unwrap_or(true),
                cache_top: switch("SUPERGEN_CACHE_TOP", ["on", "off"])?.unwrap_or(self.cache_top),
            },
        })
    }
}

fn absolute(path: &Path) -> PathBuf {
    PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path)
}

/// Reads a variable on which the build depends. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).map(|value| value.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}

/// Whether a variable, if it is set, holds the first of its two choices.
fn switch(name: &'static str, choices: [&'static str; 2]) -> Result<Option<bool>, BuildError> {
    match variable(name) {
        Some(value) if !choices.contains(&value.as_str()) => Err(BuildError::Switch { name, value, choices }),
        value => Ok(value.map(|value| value == choices[0])),
    }
}

/// What a macro expands to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// `bytecode!`
    Bytecode,
    /// `interpreter!`
    Interpreter,
    /// `tests!`
    Tests,
}

/// Expands a macro in a crate whose build script has called [`Build::run`].
pub fn expand(output: Output) -> Result<TokenStream, BuildError> {
    let settings = env::var(CHANNEL).ok().and_then(|text| serde_json::from_str::<Settings>(&text).ok());
    let settings = settings.ok_or(BuildError::NoBuildScript)?;
    let definitions = crate::load(&settings.definitions)?;
    Ok(match output {
        Output::Bytecode => emit::bytecode(&definitions),
        Output::Interpreter => emit::interpreter(&definitions, &Set::read(&settings.set)?, settings.options),
        Output::Tests => emit::tests(&definitions, &Set::read(&settings.set)?, settings.options),
    })
}
