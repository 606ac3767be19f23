//! Running children: their input, failures and limits.

use std::io;
use std::time::Duration;

use cargo_supergen::measure::{Invocation, RunError, Runner};

fn shell(script: &str) -> Invocation {
    Invocation::new("sh", ["-c", script])
}

#[test]
fn every_run_gets_the_whole_input() {
    let input: Vec<u8> = (0..300_000u32).map(|index| (index % 251) as u8).collect();
    let runner = Runner::new(io::Cursor::new(input.clone()), None);
    runner.run(&shell("true")).unwrap();
    for _ in 0..2 {
        assert!(runner.run(&shell("cat")).unwrap().stdout().unwrap() == input);
    }
}

#[test]
fn input_that_never_ends_holds_nothing_up() {
    let (open_pipe, _writer) = io::pipe().unwrap();
    for runner in [Runner::new(open_pipe, None), Runner::new(io::repeat(b'y'), None)] {
        for _ in 0..2 {
            assert_eq!(runner.run(&shell("echo done")).unwrap().stdout().unwrap(), b"done\n");
        }
    }
}

#[test]
fn a_failure_shows_the_status_and_the_last_words() {
    let error =
        Runner::new(io::empty(), None).run(&shell("echo out; echo $((6 * 7)) >&2; exit 3")).unwrap_err();
    assert!(error.to_string().ends_with("failed (exit status: 3)\n    42"), "{error}");
}

#[test]
fn a_run_past_the_limit_is_stopped() {
    let runner = Runner::new(io::empty(), Some(Duration::from_millis(20)));
    assert!(matches!(runner.run(&Invocation::new("sleep", ["600"])), Err(RunError::TimedOut(..))));
}

#[test]
fn every_event_has_a_count_or_a_reason() {
    let (_, counters) = Runner::new(io::empty(), None).count(&shell("true")).unwrap();
    assert_eq!(
        counters.values.len() < cargo_supergen::measure::Event::ALL.len(),
        !counters.unavailable.is_empty()
    );
}
