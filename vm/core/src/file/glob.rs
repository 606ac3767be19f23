//! Finding the files that a pattern names.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::path_of;
use super::pattern::{CASE_FOLD, DOT_MATCH, NamePattern};

enum Step {
    Literal(Vec<u8>),
    Matching(NamePattern),
    /// `**/`
    Descend,
}

/// The paths that match `pattern`, which has no braces, in the order of a sorted walk from `base`.
pub(super) fn find(pattern: &[u8], base: &Path, flags: i64) -> Vec<Vec<u8>> {
    let parts: Vec<_> = pattern.split_str("/").collect();
    let mut steps = Vec::new();
    for (index, &part) in parts.iter().enumerate() {
        let is_last = index + 1 == parts.len();
        let name = NamePattern::new(part, flags & !CASE_FOLD);
        steps.push(match name.literal() {
            Some(_)
                if !is_last
                    && part.is_empty()
                    && steps.iter().any(|step| !matches!(step, Step::Literal(_))) =>
            {
                continue;
            }
            Some(literal) if part.contains(&b'\\') => Step::Literal(literal.into_bytes()),
            Some(_) => Step::Literal(part.to_vec()),
            None if part == b"**" && !is_last => Step::Descend,
            None => Step::Matching(name),
        });
    }
    let mut walk = Walk { steps, base, hidden: flags & DOT_MATCH != 0, found: Vec::new() };
    walk.search(Vec::new(), BTreeSet::from([0]), false);
    walk.found
}

struct Walk<'a> {
    steps: Vec<Step>,
    base: &'a Path,
    hidden: bool,
    found: Vec<Vec<u8>>,
}

impl Walk<'_> {
    fn locate(&self, path: &[u8]) -> PathBuf {
        self.base.join(path_of(path))
    }

    /// Applies the steps at `positions` in `directory`, which is empty or ends in a slash. It recurses
    /// only into directories that exist, so the system's limit on a path bounds its depth.
    fn search(&mut self, directory: Vec<u8>, mut positions: BTreeSet<usize>, after_wildcard: bool) {
        for position in 0..self.steps.len() {
            if positions.contains(&position) && matches!(self.steps[position], Step::Descend) {
                positions.insert(position + 1);
            }
        }
        let mut names = BTreeSet::new();
        for &position in &positions {
            if let Step::Literal(name) = &self.steps[position] {
                names.insert(name.clone());
            }
        }
        if positions.iter().any(|&position| !matches!(self.steps[position], Step::Literal(_))) {
            let entries = self.locate(&directory).read_dir().into_iter().flatten().flatten();
            names.extend(
                entries
                    .map(|entry| entry.file_name().into_vec())
                    .chain((!after_wildcard).then(|| b".".to_vec())),
            );
        }
        for name in names {
            let path = [directory.as_slice(), &name].concat();
            let is_entry = !matches!(name.as_slice(), b"" | b"..") && (name != b"." || !after_wildcard);
            let status = std::cell::LazyCell::new(|| self.locate(&path).symlink_metadata().ok());
            let (mut next, mut by_wildcard) = (BTreeSet::new(), after_wildcard);
            for &position in &positions {
                let may_descend = || is_entry && name != b"." && (self.hidden || !name.starts_with(b"."));
                match &self.steps[position] {
                    Step::Literal(literal) if *literal == name => next.insert(position + 1),
                    Step::Matching(pattern) if is_entry && pattern.matches(&name) => {
                        next.insert(position + 1)
                    }
                    Step::Descend
                        if may_descend() && status.as_ref().is_some_and(|status| status.is_dir()) =>
                    {
                        next.insert(position)
                    }
                    _ => continue,
                };
                by_wildcard |= !matches!(self.steps[position], Step::Literal(_));
            }
            if next.remove(&self.steps.len()) && !path.is_empty() && status.is_some() {
                self.found.push(path.clone());
            }
            let inner = [path.as_slice(), b"/"].concat();
            if !next.is_empty() && self.locate(&inner).is_dir() {
                self.search(inner, next, by_wildcard);
            }
        }
    }
}
