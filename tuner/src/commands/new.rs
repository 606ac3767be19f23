//! `new`: scaffolds a small working VM that depends on the supergen from which this command was installed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use supergen_codegen::set::Set;

use crate::console::quoted;
use crate::files;

macro_rules! template {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("../../template/", $path)))),*] };
}

/// The files of the `calc` example, to which the template's folder links.
const TEMPLATE: &[(&str, &str)] = &template![
    "build.rs",
    "insn-defs/calc.vm.rs",
    "src/main.rs",
    "src/compiler.rs",
    "src/vm.rs",
    "benches/logistic.calc",
    "benches/training/circle.calc",
    "benches/training/pi.calc"
];

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The folder to make; its name is the package's
    folder: PathBuf,
}

#[derive(Serialize)]
pub struct Outcome {
    folder: PathBuf,
    package: String,
}

impl Arguments {
    pub fn run(self) -> Result<Outcome> {
        let folder = std::path::absolute(&self.folder)?;
        let package = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        ensure!(
            supergen_codegen::pattern::is_name(&package.replace('-', "_"))
                && !package.starts_with('-')
                && package != "supergen",
            "`{package}` cannot be the package's name; use ASCII letters, digits, `-` and `_`, and begin with a letter"
        );
        let is_free = !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} already exists; choose a new folder", self.folder.display());

        files::write(&folder.join("Cargo.toml"), &manifest(&package, installed_from().as_deref()))?;
        files::write(&folder.join(".gitignore"), "/target\n")?;
        files::write_json(&folder.join("profiles/default.supers.json"), &Set::default())?;
        for (path, text) in TEMPLATE {
            files::write(&folder.join(path), text)?;
        }
        Ok(Outcome { folder: self.folder, package })
    }
}

fn manifest(package: &str, installed_from: Option<&str>) -> String {
    let [source, jit] = ["supergen", "jit"].map(|folder| source(installed_from, folder));
    format!(
        r#"[package]
name = "{package}"
version = "0.1.0"
edition = "2024"

[package.metadata.supergen]

[features]
jit = ["dep:supergen-jit"]

[dependencies]
supergen = {{ {source} }}
supergen-jit = {{ {jit}, optional = true }}

[build-dependencies]
supergen = {{ {source}, features = ["build"] }}

[profile.release]
panic = "abort"

[workspace]
"#
    )
}

/// Cargo's record of where `cargo install` took this command from, if that is how it got here.
fn installed_from() -> Option<String> {
    #[derive(Deserialize)]
    struct Record {
        installs: BTreeMap<String, IgnoredAny>,
    }

    let root = env::current_exe().ok()?.parent()?.parent()?.to_owned();
    let record: Record = serde_json::from_slice(&fs::read(root.join(".crates2.json")).ok()?).ok()?;
    let prefix = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (");
    record.installs.keys().find_map(|id| Some(id.strip_prefix(prefix)?.strip_suffix(')')?.to_owned()))
}

/// The keys of a dependency on the crate in one of our folders, given the tuner's own source as Cargo writes it.
fn source(installed_from: Option<&str>, folder: &str) -> String {
    // A JSON string is also a TOML string.
    let key = |name: &str, value: &str| format!("{name} = {}", serde_json::Value::from(value));
    let version = key("version", env!("CARGO_PKG_VERSION"));
    match installed_from.and_then(|source| Some((source, source.split_once('+')?))) {
        Some((_, ("git", location))) => {
            let (url, commit) = location.rsplit_once('#').unwrap_or((location, "HEAD"));
            format!("{}, {}", key("git", url.split('?').next().unwrap_or(url)), key("rev", commit))
        }
        Some((_, ("registry", index))) if index.ends_with("/rust-lang/crates.io-index") => version,
        Some((_, ("registry", index))) | Some((index, ("sparse", _))) => {
            format!("{version}, {}", key("registry-index", index))
        }
        _ => key("path", &Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(folder).to_string_lossy()),
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = quoted(&[self.folder.clone().into()]);
        write!(
            f,
            "Made {}. Its instructions are in insn-defs/. Next:\n    cd {folder}\n    cargo supergen tune -- benches/logistic.calc",
            self.package
        )
    }
}

#[cfg(test)]
mod tests {
    fn source(installed_from: Option<&str>) -> String {
        super::source(installed_from, "supergen")
    }

    #[test]
    fn the_dependency_comes_from_where_the_command_did() {
        assert_eq!(source(Some("git+file:///a/b?branch=main#12ab")), r#"git = "file:///a/b", rev = "12ab""#);
        assert!(source(Some("registry+file:///index")).ends_with(r#"registry-index = "file:///index""#));
        assert!(
            source(Some("sparse+http://localhost/"))
                .ends_with(r#"registry-index = "sparse+http://localhost/""#)
        );
        assert_eq!(source(Some("path+file:///a/tuner")), source(None));
        assert!(source(None).starts_with("path = "));
    }
}
