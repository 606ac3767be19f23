//! Finds the guest VM's package, and reads `[package.metadata.supergen]` from its manifest.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use cargo_metadata::{Metadata, MetadataCommand, Package};
use serde::{Deserialize, Serialize};

/// A VM built on supergen. All its paths are absolute.
#[derive(Clone, Debug)]
pub struct Guest {
    /// The package that holds the VM's executable.
    pub package: String,
    /// The executable's name.
    pub binary: String,
    /// The package that invokes `supergen::interpreter!`.
    pub interpreter: String,
    /// The workspace's root.
    pub root: PathBuf,
    /// Cargo's target directory.
    pub target: PathBuf,
    /// Where Cargo keeps intermediate artifacts.
    pub intermediates: PathBuf,
    /// The folder of `*.vm.rs` files.
    pub definitions: PathBuf,
    /// The folder of profiles and sets.
    pub profiles: PathBuf,
    /// The folder of programs on which the default set is trained.
    pub training: PathBuf,
    /// The folder of programs that `bench` times.
    pub workloads: PathBuf,
    /// The program that times single features, for `bench --features`.
    pub features: Option<PathBuf>,
}

/// The manifest's table. Paths are relative to the manifest.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    binary: Option<String>,
    interpreter: Option<String>,
    definitions: PathBuf,
    profiles: PathBuf,
    training: PathBuf,
    workloads: PathBuf,
    features: Option<PathBuf>,
}

/// The name shared by a profile, the set selected from it and the VM built with that set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Name(String);

/// Why no guest was found.
#[derive(Debug, thiserror::Error)]
pub enum GuestError {
    /// Cargo could not read the workspace.
    #[error("{}", .0.to_string().trim_end())]
    Cargo(cargo_metadata::Error),
    /// No package is configured.
    #[error(
        "no package here has a [package.metadata.supergen] table; add one, or start with `cargo supergen new`"
    )]
    NoGuest,
    /// The package asked for is not a guest, or several are and none was asked for.
    #[error("choose a guest with --package: {}", .0.join(", "))]
    Choose(Vec<String>),
    /// The table is wrong.
    #[error("[package.metadata.supergen] in {path}: {1}", path = .0.display())]
    Settings(PathBuf, String),
}

/// Why some text cannot name a set.
#[derive(Debug, thiserror::Error)]
#[error("a name has up to 100 letters, digits, `_`, `-` and `.`, and does not begin with `-` or `.`")]
pub struct NameError;

impl Default for Settings {
    fn default() -> Self {
        Self {
            binary: None,
            interpreter: None,
            definitions: "insn-defs".into(),
            profiles: "profiles".into(),
            training: "benches/training".into(),
            workloads: "benches".into(),
            features: None,
        }
    }
}

impl Guest {
    /// Finds the guest called `package`, or else the only one, or else the one in which the user stands.
    pub fn find(manifest: Option<&Path>, package: Option<&str>) -> Result<Self, GuestError> {
        let mut command = MetadataCommand::new();
        if let Some(manifest) = manifest {
            command.manifest_path(manifest);
        }
        let metadata = command.no_deps().exec().map_err(GuestError::Cargo)?;
        let guests: Vec<_> =
            metadata.packages.iter().filter(|guest| guest.metadata.get("supergen").is_some()).collect();
        let here = manifest.unwrap_or(Path::new(".")).canonicalize().unwrap_or_default();
        let chosen = match (package, &guests[..]) {
            (_, []) => return Err(GuestError::NoGuest),
            (Some(name), _) => guests.iter().find(|guest| guest.name.as_str() == name),
            (None, [only]) => Some(only),
            (None, _) => {
                let around = guests.iter().filter(|guest| here.starts_with(folder(guest)));
                around.max_by_key(|guest| folder(guest))
            }
        };
        let names = || GuestError::Choose(guests.iter().map(|guest| guest.name.to_string()).collect());
        Self::configured(&metadata, chosen.ok_or_else(names)?)
    }

    /// Where the profile called `name` is kept.
    pub fn profile_path(&self, name: &Name) -> PathBuf {
        self.profiles.join(format!("{name}.profile.json"))
    }

    /// Where the set called `name` is kept.
    pub fn set_path(&self, name: &Name) -> PathBuf {
        self.profiles.join(format!("{name}.supers.json"))
    }

    /// The folder for what is built and measured under `name`.
    pub fn output_folder(&self, name: &Name) -> PathBuf {
        self.target.join("sets").join(&name.0)
    }

    /// The VM built under `name`.
    pub fn executable(&self, name: &Name) -> PathBuf {
        self.output_folder(name).join(&self.binary)
    }

    fn configured(metadata: &Metadata, package: &Package) -> Result<Self, GuestError> {
        let wrong = |problem: String| GuestError::Settings(package.manifest_path.clone().into(), problem);
        let settings =
            Settings::deserialize(&package.metadata["supergen"]).map_err(|error| wrong(error.to_string()))?;
        let binaries: Vec<_> = package.targets.iter().filter(|target| target.is_bin()).collect();
        let binary = match (settings.binary, &binaries[..]) {
            (Some(binary), _) => binary,
            (None, [only]) => only.name.clone(),
            (None, _) => return Err(wrong("set `binary` to the name of the VM's executable".to_owned())),
        };
        let resolve = |path: &Path| {
            let mut resolved = folder(package).to_owned();
            for component in path.components() {
                if component != std::path::Component::ParentDir || !resolved.pop() {
                    resolved.push(component);
                }
            }
            resolved
        };
        Ok(Self {
            package: package.name.to_string(),
            binary,
            interpreter: settings.interpreter.unwrap_or_else(|| package.name.to_string()),
            root: metadata.workspace_root.clone().into(),
            target: metadata.target_directory.clone().into(),
            intermediates: metadata.build_directory.as_ref().unwrap_or(&metadata.target_directory).into(),
            definitions: resolve(&settings.definitions),
            profiles: resolve(&settings.profiles),
            training: resolve(&settings.training),
            workloads: resolve(&settings.workloads),
            features: settings.features.as_deref().map(resolve),
        })
    }
}

fn folder(package: &Package) -> &Path {
    package.manifest_path.parent().unwrap_or(&package.manifest_path).as_std_path()
}

impl Name {
    const LONGEST: usize = 100;

    /// The nearest valid name to `text`.
    pub fn resembling(text: &str) -> Self {
        let name: String =
            text.chars().map(|c| if Self::allows(c) { c } else { '_' }).take(Self::LONGEST).collect();
        name.trim_start_matches(['-', '.']).parse().unwrap_or_else(|_| Self("program".to_owned()))
    }

    /// Whether this names the empty set, which has no file.
    pub fn is_none(&self) -> bool {
        self.0 == supergen_codegen::set::NONE
    }

    fn allows(c: char) -> bool {
        c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
    }
}

/// The name of the training profile, and of the set that a plain build uses.
impl Default for Name {
    fn default() -> Self {
        Self("default".to_owned())
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let fits = (1..=Self::LONGEST).contains(&text.chars().count());
        let valid = fits && text.chars().all(Self::allows) && !text.starts_with(['-', '.']);
        if valid { Ok(Self(text.to_owned())) } else { Err(NameError) }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
