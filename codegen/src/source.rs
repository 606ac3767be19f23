//! The text of a guest's definitions, and positions within it.

use std::fs;
use std::path::Path;

use crate::LoadError;

/// A range of bytes in one file of [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub(crate) file: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// The files that define one instruction set.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) files: Vec<File>,
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub path: String,
    pub text: String,
}

impl Sources {
    /// Reads every `*.vm.rs` file of `folder`, in name order.
    pub fn read(folder: &Path) -> Result<Self, LoadError> {
        let unreadable = |path: &Path, cause| LoadError::Unreadable { path: path.into(), cause };
        let mut paths = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>())
            .map_err(|cause| unreadable(folder, cause))?;
        // Editors keep locks and backups under hidden names with the same ending.
        paths.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".vm.rs") && !name.starts_with('.')
        });
        if paths.is_empty() {
            return Err(LoadError::Empty(folder.into()));
        }
        paths.sort();
        paths.iter().try_fold(Self::default(), |sources, path| {
            let text = fs::read_to_string(path).map_err(|cause| unreadable(path, cause))?;
            Ok(sources.with(&path.display().to_string(), &text))
        })
    }

    /// Adds a file. A byte-order mark and the `\r` of each `\r\n` are dropped.
    pub fn with(mut self, path: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.files.push(File { path: path.to_owned(), text });
        self
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        self.files[span.file].text.get(span.start..span.end).unwrap_or_default()
    }

    /// The file and the line, counted from one, where `span` starts.
    pub fn locate(&self, span: Span) -> (&str, usize) {
        let file = &self.files[span.file];
        (&file.path, 1 + file.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count())
    }
}
