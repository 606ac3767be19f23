//! Stored bytecode is what the compiler would have made, or it is not used.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use superrb_bytecode::{Passes, Unit};
use superrb_compiler::{Cache, Options, compile};
use tempfile::TempDir;

const SOURCE: &[u8] = b"def f(a, b = 1r, c: 2**70)
  unused = case a when 1, :x then /y/ else [b, c].each { |d, e| g(d, k: e) } end
rescue A::B
  'text'
end
__END__
data";

fn entries(folder: &TempDir) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn assert_as_compiled(cache: &Cache, source: &[u8], options: &Options) {
    let programs = [cache.compile(source, options), compile(source, options)];
    let [cached, compiled] = programs.map(|program| format!("{:?}", program.unwrap()));
    assert_eq!(cached, compiled);
}

/// A cache whose one entry is that of `SOURCE`.
fn warm() -> (TempDir, Cache, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path().into());
    assert_as_compiled(&cache, SOURCE, &Options::default());
    let [entry] = entries(&folder).try_into().unwrap();
    (folder, cache, entry)
}

#[test]
fn a_warm_entry_is_read_and_not_written_again() {
    let (_folder, cache, entry) = warm();
    let written = entry.metadata().unwrap().ino();
    assert_as_compiled(&cache, SOURCE, &Options::default());
    assert_eq!(entry.metadata().unwrap().ino(), written);
}

#[test]
fn an_edited_file_replaces_its_entry() {
    let (folder, cache, entry) = warm();
    assert_as_compiled(&cache, b"p 2", &Options::default());
    assert_eq!(entries(&folder), [entry]);
}

#[test]
fn other_options_get_another_entry_and_cannot_use_the_first() {
    let (folder, cache, first) = warm();
    let options = Options { passes: Passes::NONE, frozen_string_literals: true, ..Options::default() };
    assert_as_compiled(&cache, SOURCE, &options);
    let second = entries(&folder).into_iter().find(|entry| *entry != first).unwrap();
    fs::copy(first, second).unwrap();
    assert_as_compiled(&cache, SOURCE, &options);
}

#[test]
fn a_damaged_entry_is_repaired() {
    let (_folder, cache, entry) = warm();
    let sound = fs::read(&entry).unwrap();
    for damaged in [&[], &sound[..sound.len() / 2], b"something else"] {
        fs::write(&entry, damaged).unwrap();
        assert_as_compiled(&cache, SOURCE, &Options::default());
        assert_eq!(fs::read(&entry).unwrap(), sound);
    }
}

#[test]
fn a_folder_that_cannot_be_written_changes_nothing() {
    let (_folder, _, file) = warm();
    assert_as_compiled(&Cache::new(file.join("beneath a file")), SOURCE, &Options::default());
}

#[test]
fn writers_that_race_leave_one_sound_entry() {
    let (folder, cache, entry) = warm();
    std::thread::scope(|scope| {
        for source in [SOURCE, b"p 1", b"p 2"] {
            let cache = &cache;
            scope.spawn(move || (0..20).for_each(|_| assert_as_compiled(cache, source, &Options::default())));
        }
    });
    assert_eq!(entries(&folder), [entry]);
}

#[test]
fn a_binary_with_any_byte_changed_or_missing_is_refused() {
    let binary = compile(SOURCE, &Options::default()).unwrap().unit.to_binary(0, ());
    assert!(Unit::from_binary::<()>(&binary, 0).is_ok());
    for position in 0..binary.len() {
        let mut changed = binary.clone();
        changed[position] ^= 1;
        assert!(Unit::from_binary::<()>(&changed, 0).is_err());
        assert!(Unit::from_binary::<()>(&binary[..position], 0).is_err());
    }
}
