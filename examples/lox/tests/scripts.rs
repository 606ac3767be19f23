//! Runs scripts through the `lox` command, fused, unfused and with the collector under stress.

use std::fs;
use std::path::Path;
use std::process::Command;

#[derive(Debug, PartialEq)]
struct Outcome {
    status: Option<i32>,
    output: String,
    errors: String,
}

/// Runs `script` in every mode, and gives the outcome on which they agree.
fn run(script: &Path) -> Outcome {
    let outcome = |supers: &str, options: &[&str]| {
        let mut lox = Command::new(env!("CARGO_BIN_EXE_lox"));
        lox.args(options).arg(script).env("SUPERGEN_SUPERS", supers).env("SUPERGEN_WARMUP", "1");
        let ran = lox.output().unwrap();
        let [output, errors] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: ran.status.code(), output, errors }
    };
    let plain = outcome("off", &[]);
    assert_eq!(outcome("on", &[]), plain, "{script:?}, fused");
    assert_eq!(outcome("on", &["--gc-stress"]), plain, "{script:?}, under stress");
    plain
}

fn run_text(name: &str, source: &str) -> Outcome {
    let script = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&script, source).unwrap();
    run(&script)
}

/// In a program, `//> ` starts a line of its output and `//! ` a line of its errors.
#[test]
fn programs_print_what_their_comments_say() {
    for entry in fs::read_dir("tests/programs").unwrap() {
        let script = entry.unwrap().path();
        let source = fs::read_to_string(&script).unwrap();
        let [output, errors] = ["//> ", "//! "].map(|marker| {
            source
                .lines()
                .filter_map(|line| Some(format!("{}\n", line.split_once(marker)?.1)))
                .collect::<String>()
        });
        let status = match errors.chars().next() {
            None => 0,
            Some('[') => 65,
            Some(_) => 70,
        };
        assert_eq!(run(&script), Outcome { status: Some(status), output, errors }, "{script:?}");
    }
}

#[test]
fn bad_operations_name_their_cause() {
    for (source, message) in [
        ("-nil;", "Operand must be a number."),
        ("1 + \"a\";", "Operands must be two numbers or two strings."),
        ("missing = 1;", "Undefined variable 'missing'."),
        ("nil();", "Can only call functions and classes."),
        ("class A {} A(1);", "Expected 0 arguments but got 1."),
        ("class A { init(a, b) {} } A();", "Expected 2 arguments but got 0."),
        ("true.name();", "Only instances have properties."),
        ("clock.name = 1;", "Only instances have fields."),
        ("class A < clock {}", "Superclass must be a class."),
        ("fun again() { again(); } again();", "Stack overflow."),
    ] {
        let outcome = run_text("bad_operation.lox", source);
        assert_eq!((outcome.status, outcome.errors.lines().next()), (Some(70), Some(message)));
    }
}

#[test]
fn deep_nesting_runs_up_to_a_limit() {
    for (open, close) in [("(", ")"), ("", "+0"), ("same(", ")")] {
        let source = |n| format!("fun same(x) {{ return x; }} print {}1{};", open.repeat(n), close.repeat(n));
        assert_eq!(run_text("nested.lox", &source(3900)).output, "1\n");
        assert!(run_text("nested.lox", &source(50_000)).errors.contains("Can't have more than 4000"));
    }
    assert_eq!(run_text("nested.lox", &("fun f() {".repeat(3900) + &"}".repeat(3900))).status, Some(0));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    assert_eq!(run_text("windows.lox", "\u{feff}print \"a\r\nb\";\r\n").output, "a\nb\n");
}

#[test]
fn a_missing_script_is_named() {
    let outcome = run(Path::new("absent.lox"));
    assert_eq!(outcome.status, Some(74));
    assert!(outcome.errors.starts_with("Can't read absent.lox"));
}
