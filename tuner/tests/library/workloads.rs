//! Lists of outside programs, and the names of sets.

use std::path::Path;

use cargo_supergen::guest::Name;
use cargo_supergen::workload::{Workload, WorkloadError};

fn listed(text: &str) -> Result<Vec<Workload>, WorkloadError> {
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&list, text).unwrap();
    Workload::listed(list.path(), Path::new("root"))
}

#[test]
fn a_listed_program_lies_in_its_repository() {
    let text = "\u{feff}name\tgroup\trepository\titerations\targuments\r\n\r\nfib\tcompute\tsuite\t6\tfib.x 'a b' 2\r\n";
    let [workload] = &listed(text).unwrap()[..] else { panic!("expected one program") };
    assert_eq!(workload.arguments, ["root/suite/fib.x", "a b", "2"]);
    assert_eq!(workload.variables, [("ITERATIONS".to_owned(), "6".into())]);
}

#[test]
fn a_wrong_line_is_reported_by_number() {
    for wrong in ["fib compute suite 6 fib.x", "fib\tcompute\tsuite\tsix\tfib.x", "fib\tcompute\tsuite\t6\t"]
    {
        assert!(
            matches!(listed(&format!("# note\n{wrong}\n")), Err(WorkloadError::List(_, 2, _))),
            "{wrong}"
        );
    }
    assert!(matches!(listed(""), Err(WorkloadError::Empty(_))));
}

#[test]
fn arguments_are_named_after_the_program_and_not_an_options_value() {
    assert_eq!(
        Workload::from_arguments(&["-r", "Cargo.toml", "src/main.rs", "src/lib.rs"].map(Into::into)).name,
        "main"
    );
}

#[test]
fn a_name_cannot_leave_its_folder() {
    for text in ["", "..", "../x", "a/b", "-x"] {
        assert!(text.parse::<Name>().is_err(), "{text}");
        assert!(Name::resembling(text).to_string().parse::<Name>().is_ok());
    }
}
