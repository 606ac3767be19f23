//! Taking paths apart, joining them and making them absolute.

use std::ops::Range;
use std::os::unix::ffi::OsStringExt;

use superrb_runtime::{Array, ClassId, Encoding, OrNil, Rest, Result, Str, Value, Vm, raise, symbol};

use super::{FilePath, PathText, path_of};
use crate::io::OrErrno;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::FILE)
        .on_singleton()
        .method("path", |vm: &mut Vm, _: Value, PathText(path): PathText| path.copy(vm))
        .method("basename", base_name)
        .method("dirname", directory_name)
        .method("extname", |vm: &mut Vm, _: Value, PathText(path): PathText| {
            path.slice(vm, extension(path.bytes(vm)))
        })
        .method("join", |vm: &mut Vm, _: Value, parts: Rest| join(vm, Array::from_slice(vm, &parts)))
        .method("expand_path", |vm: &mut Vm, _: Value, path: FilePath, OrNil(base): OrNil<FilePath>| {
            absolute(vm, path, base, true)
        })
        .method("absolute_path", |vm: &mut Vm, _: Value, path: FilePath, OrNil(base): OrNil<FilePath>| {
            absolute(vm, path, base, false)
        })
        .method("absolute_path?", |_: &mut Vm, _: Value, path: FilePath| path.0.is_absolute())
        .method("realpath", real_path);
}

fn without_trailing_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

/// Where the last component is. That of the root is its slash.
fn last_component(path: &[u8]) -> Range<usize> {
    match without_trailing_slashes(path) {
        [] => 0..path.len().min(1),
        trimmed => memchr::memrchr(b'/', trimmed).map_or(0, |slash| slash + 1)..trimmed.len(),
    }
}

fn extension(path: &[u8]) -> Range<usize> {
    let name = last_component(path);
    let start = name.start + path[name.clone()].iter().take_while(|&&byte| byte == b'.').count();
    memchr::memrchr(b'.', &path[start..name.end]).map_or(name.end, |dot| start + dot)..name.end
}

fn base_name(vm: &mut Vm, _: Value, PathText(path): PathText, suffix: Option<Str>) -> Str {
    let bytes = path.bytes(vm);
    let name = last_component(bytes);
    let end = match suffix.map(|suffix| suffix.bytes(vm)) {
        Some(b".*") => extension(bytes).start,
        Some(suffix) if suffix.len() < name.len() && bytes[name.clone()].ends_with(suffix) => {
            name.end - suffix.len()
        }
        _ => name.end,
    };
    path.slice(vm, name.start..end)
}

fn directory_name(vm: &mut Vm, _: Value, PathText(path): PathText, levels: Option<i64>) -> Result<Str> {
    let levels = levels.unwrap_or(1);
    if levels < 0 {
        raise!(vm, ARGUMENT_ERROR, "negative level: {levels}");
    }
    let bytes = path.bytes(vm);
    let slashes = bytes.iter().take_while(|&&byte| byte == b'/').count();
    let mut rest = &bytes[slashes..];
    for _ in 0..levels.min(bytes.len() as i64) {
        rest = without_trailing_slashes(&rest[..last_component(rest).start]);
    }
    Ok(match slashes.saturating_sub(1)..slashes + rest.len() {
        kept if kept.is_empty() => Str::encoded(vm, b".", path.encoding()),
        kept => path.slice(vm, kept),
    })
}

fn join(vm: &mut Vm, parts: Array) -> Result<Str> {
    let mut joined: Option<Str> = None;
    for part in parts.iter() {
        let part = match (part.cast::<Array>(), part.cast::<Str>()) {
            (Some(nested), _) => {
                match vm.guard_recursion(symbol!("File.join"), part, Value::NIL, |vm| join(vm, nested))? {
                    Some(text) => text,
                    None => raise!(vm, ARGUMENT_ERROR, "recursive array"),
                }
            }
            (_, Some(text)) if text.bytes(vm).contains(&0) => {
                raise!(vm, ARGUMENT_ERROR, "string contains null byte")
            }
            _ => vm.convert::<PathText>(part)?.0,
        };
        let Some(joined) = joined else {
            joined = Some(part.copy(vm));
            continue;
        };
        if part.bytes(vm).starts_with(b"/") {
            joined.resize(vm, without_trailing_slashes(joined.bytes(vm)).len(), 0);
        } else if !joined.bytes(vm).ends_with(b"/") {
            joined.push_bytes(vm, "/");
        }
        joined.append(vm, part)?;
    }
    Ok(joined.unwrap_or_else(|| Str::with_capacity(vm, 0, Encoding::UsAscii)))
}

/// `path` with a leading `~` or `~user` replaced by that home directory.
fn expand_home(vm: &mut Vm, path: &[u8]) -> Result<Vec<u8>> {
    let Some(rest) = path.strip_prefix(b"~") else { return Ok(path.to_vec()) };
    let (user, rest) = rest.split_at(memchr::memchr(b'/', rest).unwrap_or(rest.len()));
    let directory = vm.constant_at("Dir")?;
    let home = vm.call(directory, symbol!("home"), &[*Str::new(vm, user)])?;
    let home: FilePath = vm.convert(home)?;
    if !home.0.is_absolute() {
        raise!(vm, ARGUMENT_ERROR, "non-absolute home");
    }
    Ok([home.bytes(), rest].concat())
}

fn absolute(vm: &mut Vm, path: FilePath, base: Option<FilePath>, with_home: bool) -> Result<FilePath> {
    let mut whole = if with_home { expand_home(vm, path.bytes())? } else { path.bytes().to_vec() };
    if !whole.starts_with(b"/") {
        let base = match base {
            Some(base) => absolute(vm, base, None, with_home)?.0,
            None => std::env::current_dir().or_errno(vm, || "getcwd".into())?,
        };
        whole = base.join(path_of(&whole)).into_os_string().into_vec();
    }
    let mut components = Vec::new();
    for component in whole.split(|&byte| byte == b'/') {
        match component {
            b"" | b"." => {}
            b".." => drop(components.pop()),
            _ => components.push(component),
        }
    }
    let root = &whole[..whole.iter().take_while(|&&byte| byte == b'/').count()];
    let encoding = if path.1 == Encoding::UsAscii && !whole.is_ascii() { Encoding::Utf8 } else { path.1 };
    Ok(FilePath(path_of(&[root, &components.join(&b'/')].concat()).into(), encoding))
}

fn real_path(vm: &mut Vm, _: Value, path: FilePath, OrNil(base): OrNil<FilePath>) -> Result<FilePath> {
    let whole = FilePath(base.map_or_else(|| path.0.clone(), |base| base.0.join(&path)), path.1);
    whole
        .0
        .canonicalize()
        .map(|real| FilePath(real, path.1))
        .or_errno(vm, || whole.context("rb_realpath_internal"))
}
