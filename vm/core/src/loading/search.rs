//! From the name that a program gives to the file or built-in library that it means.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use superrb_runtime::{Result, Vm, symbol};

use super::features::{FEATURES, Feature};

pub(super) enum Found {
    BuiltIn(&'static str, Feature),
    Source(PathBuf),
    /// A C extension.
    Extension(PathBuf),
}

/// Whether `name` says where it is, so that the load path does not apply.
pub(super) fn is_explicit(name: &Path) -> bool {
    name.is_absolute() || [".", "..", "~"].iter().any(|prefix| name.starts_with(prefix))
}

/// The absolute path, without `.` or `..`. Symbolic links stay as they are.
pub(super) fn expand(path: &Path) -> PathBuf {
    let from_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let absolute = from_home
        .or_else(|| std::path::absolute(Path::new(".").join(path)).ok())
        .unwrap_or_else(|| path.into());
    let mut expanded = PathBuf::new();
    for component in absolute.components() {
        match component {
            Component::ParentDir => drop(expanded.pop()),
            _ => expanded.push(component),
        }
    }
    expanded
}

fn with_suffix(name: &Path, suffix: &str) -> PathBuf {
    let mut text = name.as_os_str().to_owned();
    if !text.as_bytes().ends_with(suffix.as_bytes()) {
        text.push(suffix);
    }
    text.into()
}

pub(super) fn with_ruby_extension(name: &Path) -> PathBuf {
    with_suffix(name, ".rb")
}

/// The file of exactly this name.
pub(super) fn file(vm: &mut Vm, name: &Path) -> Result<Option<PathBuf>> {
    if is_explicit(name) {
        return Ok(Some(expand(name)).filter(|path| path.is_file()));
    }
    for directory in super::global_list(vm, symbol!("$LOAD_PATH")).iter() {
        let directory = super::to_path(vm, directory)?;
        if expand(&directory.join(name)).is_file() {
            let real = vm.state::<super::Loader>().get(vm).real_path(&directory);
            return Ok(Some(expand(&real.unwrap_or(directory).join(name))));
        }
    }
    Ok(None)
}

/// Whether `$LOADED_FEATURES` holds a file that `name` could mean, even one that the load path now hides.
pub(super) fn is_loaded(vm: &mut Vm, name: &Path) -> Result<bool> {
    let (loader, file) = (super::indexed_loader(vm), with_ruby_extension(name));
    if loader.get(vm).loaded.contains(&file) {
        return Ok(true);
    }
    if is_explicit(name) {
        return Ok(loader.get(vm).loaded.contains(&expand(&file)));
    }
    for directory in super::global_list(vm, symbol!("$LOAD_PATH")).iter() {
        let candidate = expand(&super::to_path(vm, directory)?.join(&file));
        if loader.get(vm).loaded.contains(&candidate) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What `require` loads for `name`.
pub(super) fn feature(vm: &mut Vm, name: &Path) -> Result<Option<Found>> {
    let bytes = name.as_os_str().as_bytes();
    let bare = bytes.strip_suffix(b".rb").or_else(|| bytes.strip_suffix(b".so")).unwrap_or(bytes);
    let built_in = FEATURES
        .iter()
        .find(|(known, _)| known.as_bytes() == bare)
        .map(|&(name, feature)| Found::BuiltIn(name, feature));
    if !matches!(built_in, None | Some(Found::BuiltIn(_, Feature::StandIn(_)))) {
        return Ok(built_in);
    }
    match file(vm, &with_ruby_extension(name))?.map(Found::Source).or(built_in) {
        None => Ok(file(vm, &with_suffix(name, ".so"))?.map(Found::Extension)),
        found => Ok(found),
    }
}
