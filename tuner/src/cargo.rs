//! Builds a guest with Cargo: as `cargo build --release` would, or with another set.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use cargo_metadata::Message;
use supergen_codegen::set::Set;

use crate::files::{self, WriteError};
use crate::guest::{Guest, Name};

/// What sets a build apart from the guest's plain release build.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// The set's file, or `none`.
    pub set: PathBuf,
    /// Cargo features to turn on.
    pub features: Vec<String>,
    /// More variables for the build script.
    pub variables: Vec<(String, String)>,
}

impl Variant {
    /// The variant with a set that has no file yet. It is stored beside the build called `name`.
    pub fn with_set(guest: &Guest, name: &Name, set: &Set) -> Result<Self, WriteError> {
        let path = guest.output_folder(name).join("supers.json");
        files::write_json(&path, set)?;
        Ok(Self { set: path, ..Self::default() })
    }
}

/// Why there is no executable.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// Cargo could not be run, or its product could not be put in place.
    #[error("cannot build {0}: {1}")]
    System(String, io::Error),
    /// Cargo failed, and has said why.
    #[error("{0} did not build; Cargo's messages are above")]
    Failed(String),
}

/// Brings the plain release build up to date, and returns its executable.
pub fn build_release(guest: &Guest) -> Result<PathBuf, BuildError> {
    run(guest, command(guest, &guest.target))
}

/// Builds `variant` as `target/sets/NAME/BINARY`.
///
/// The dependencies are those of the release build, and that build stays fresh and in place: only the final
/// artifacts go to another directory, and the interpreter gets a profile setting that changes its file
/// names but not its code.
pub fn build_variant(guest: &Guest, name: &Name, variant: &Variant) -> Result<PathBuf, BuildError> {
    let system = |cause| BuildError::System(guest.package.clone(), cause);
    let folder = guest.output_folder(name);
    let staging = fs::create_dir_all(&folder).and_then(|()| tempfile::tempdir_in(&folder)).map_err(system)?;
    let is_empty_set = variant.set == Path::new(supergen_codegen::set::NONE);
    let set =
        if is_empty_set { variant.set.clone() } else { std::path::absolute(&variant.set).map_err(system)? };

    let mut cargo = command(guest, staging.path());
    cargo.args(["--config", &format!("profile.release.package.{}.split-debuginfo='off'", guest.interpreter)]);
    cargo.args(variant.features.iter().flat_map(|feature| ["--features", feature]));
    cargo.env("SUPERGEN_SET", set).envs(variant.variables.iter().cloned());
    let built = run(guest, cargo)?;

    // `built` is a hard link into Cargo's cache, so copy it; and the old VM may be running, so rename over it.
    let (copy, executable) = (staging.path().join("executable"), guest.executable(name));
    fs::copy(built, &copy).and_then(|_| fs::rename(&copy, &executable)).map_err(system)?;
    Ok(executable)
}

fn command(guest: &Guest, target: &Path) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| OsString::from("cargo")));
    cargo.args(["build", "--release", "--message-format=json-render-diagnostics"]);
    cargo.args(["--package", &guest.package, "--bin", &guest.binary]).arg("--target-dir").arg(target);
    cargo.env("CARGO_BUILD_BUILD_DIR", &guest.intermediates).current_dir(&guest.root);
    // Standard input belongs to the program being tuned.
    cargo.stdin(Stdio::null()).stderr(Stdio::inherit());
    cargo
}

fn run(guest: &Guest, mut cargo: Command) -> Result<PathBuf, BuildError> {
    let output = cargo.output().map_err(|cause| BuildError::System(guest.package.clone(), cause))?;
    let executable = Message::parse_stream(&output.stdout[..]).find_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact)) if artifact.target.name == guest.binary => {
            artifact.executable
        }
        _ => None,
    });
    executable
        .filter(|_| output.status.success())
        .map(Into::into)
        .ok_or_else(|| BuildError::Failed(guest.package.clone()))
}
