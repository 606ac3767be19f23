//! Reads text as editors save it, and writes files so that a reader sees the old one or the new one, whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, os::unix::fs::PermissionsExt};

/// Why a file could not be written. Whatever was at its path is still there.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// Reads a text file without its byte-order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    let text = fs::read_to_string(path)?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// Writes `value` as indented JSON.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), WriteError> {
    let text = serde_json::to_string_pretty(value)
        .map_err(|cause| WriteError { path: path.into(), cause: cause.into() })?;
    write(path, &(text + "\n"))
}

/// Replaces the file at `path`, or the file that it links to. One that already holds `text` is left
/// alone, so that Cargo sees nothing to rebuild.
pub fn write(path: &Path, text: &str) -> Result<(), WriteError> {
    replace(path, text).map_err(|cause| WriteError { path: path.into(), cause })
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = match fs::metadata(path) {
        // Renaming over a pipe or a terminal would remove it.
        Ok(existing) if !existing.is_file() => return fs::write(path, text),
        Ok(_) if fs::read(path)? == text.as_bytes() => return Ok(()),
        Ok(_) => fs::canonicalize(path)?,
        Err(_) => std::path::absolute(path)?,
    };
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// The files directly in `folder`, other than hidden ones and notes, in order of name.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        path.is_file() && !hidden && path.extension().is_none_or(|extension| extension != "md")
    });
    paths.sort();
    Ok(paths)
}

/// `path` as seen from `base` if it lies within it, and otherwise unchanged.
pub fn relative<'a>(path: &'a Path, base: &Path) -> &'a Path {
    path.strip_prefix(base).unwrap_or(path)
}
