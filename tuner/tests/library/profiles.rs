//! Storing profiles and reading them back.

use std::fs;

use cargo_supergen::files;
use cargo_supergen::profile::{Profile, ProfileError};

use crate::machine::{program, random_program};

#[test]
fn a_profile_reads_back_the_same_even_with_a_bom_and_crlf() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/a.profile.json");
    let profile = Profile::merged([
        random_program(1, 30),
        program("b", &["7 taken=0:6 | @3 push(-1) add.int~2 branch"]),
    ]);
    profile.write(&path).unwrap();
    assert_eq!(Profile::read(&path).unwrap(), profile);
    fs::write(&path, format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', "\r\n")))
        .unwrap();
    assert_eq!(Profile::read(&path).unwrap(), profile);
}

#[test]
fn damage_and_other_formats_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.profile.json");
    assert!(matches!(Profile::read(&path), Err(ProfileError::Unreadable(..))));
    Profile::merged([program("a", &["7 | return"])]).write(&path).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    for damaged in [&text[..text.len() / 2], &text.replace("7 |", "seven |"), &text.replace("1.0", "-1.0")] {
        fs::write(&path, damaged).unwrap();
        assert!(matches!(Profile::read(&path), Err(ProfileError::Damaged(..))), "{damaged}");
    }
    fs::write(&path, r#"{ "format": 9 }"#).unwrap();
    assert!(matches!(Profile::read(&path), Err(ProfileError::Format(_, 9))));
}

#[test]
fn pairs_are_counted_within_blocks_and_along_edges() {
    let pairs =
        Profile::merged([program("a", &["10 taken=0:9 next=1:1 | load(1) branch\n1 | return"])]).pairs();
    let pairs: Vec<_> = pairs.iter().map(|pair| (&*pair.first, &*pair.second, pair.count)).collect();
    assert_eq!(pairs, [("load", "branch", 10), ("branch", "load", 9), ("branch", "return", 1)]);
}

#[test]
fn runs_of_one_program_share_its_weight() {
    let runs = [program("a", &["1 | return"]), program("a", &["2 | return"]), program("b", &["1 | return"])];
    assert_eq!(Profile::merged(runs).weights(), [0.25, 0.25, 0.5]);
}

#[test]
fn writing_through_a_link_keeps_the_link() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    files::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    files::write(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(file).unwrap(), "new");
}
