//! The options, exit statuses and error reports of the command.

mod process;

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use process::{Output, superrb};
use tempfile::TempDir;

fn run(arguments: &[&str], input: &str) -> Output {
    process::run(superrb().args(arguments), input).unwrap()
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn run_in(folder: &TempDir, arguments: &[&str]) -> Output {
    process::run(superrb().args(arguments).current_dir(folder), "").unwrap()
}

#[test]
fn expressions_are_joined_and_get_the_arguments() {
    assert_eq!(
        run(&["-e", "x = 2", "-e", "p [x, $0, ARGV]", "a", "-b"], "").stdout,
        "[2, \"-e\", [\"a\", \"-b\"]]\n"
    );
}

#[test]
fn a_program_comes_from_standard_input() {
    assert_eq!(run(&[], "puts __FILE__, DATA.read\n__END__\ntail\n").stdout, "-\ntail\n");
}

#[test]
fn libraries_come_from_the_load_path() {
    let folder = folder(&[("one/a.rb", "A = 1"), ("two/b.rb", "B = 2")]);
    let output = process::run(
        superrb().args(["-Ione", "-ra", "-rb", "-e", "p A + B"]).current_dir(&folder).env("RUBYLIB", "two"),
        "",
    );
    assert_eq!(output.unwrap().stdout, "3\n");
}

#[test]
fn line_switches_loop_over_the_input() {
    assert_eq!(run(&["-ne", "print $_.upcase"], "a\nb\n").stdout, "A\nB\n");
    assert_eq!(run(&["-lpe", "$_ += '!'"], "a\nb\n").stdout, "a!\nb!\n");
    assert_eq!(run(&["-F:", "-lane", "print $F[1]"], "a:b\nc:d\n").stdout, "b\nd\n");
}

#[test]
fn a_syntax_check_runs_nothing() {
    assert_eq!(run(&["-c", "-e", "puts 1"], "").stdout, "Syntax OK\n");
}

#[test]
fn a_syntax_error_shows_its_line() {
    let output = run(&["-e", "puts 1", "-e", "def broken("], "");
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), ""));
    assert!(
        output.stderr.contains("(SyntaxError)") && output.stderr.contains("> 2 | def broken("),
        "{}",
        output.stderr
    );
}

#[test]
fn warning_levels_set_verbose() {
    for (option, shown) in [("-W0", "nil\n"), ("-W1", "false\n"), ("-w", "true\n")] {
        assert_eq!(run(&[option, "-e", "p $VERBOSE"], "").stdout, shown);
    }
}

#[test]
fn the_shebang_line_gives_options() {
    assert_eq!(
        run_in(&folder(&[("a.rb", "#!/usr/bin/env ruby -w\np $VERBOSE")]), &["a.rb"]).stdout,
        "true\n"
    );
}

#[test]
fn a_byte_order_mark_crlf_and_a_non_ascii_name_are_fine() {
    let folder = folder(&[("é.rb", "\u{feff}puts __FILE__\r\np <<A\r\nx\r\nA\r\n")]);
    assert_eq!(run_in(&folder, &["é.rb"]).stdout, "é.rb\n\"x\\n\"\n");
}

#[test]
fn an_uncaught_error_is_reported_with_its_cause_after_the_output() {
    let program = "def inner = raise('first')\nprint 'so far'\nbegin\n  inner\nrescue\n  raise TypeError, 'second'\nend\n";
    let output = run_in(&folder(&[("a.rb", program)]), &["a.rb"]);
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), "so far"));
    let expected = "a.rb:6:in '<main>': second (TypeError)\na.rb:1:in 'Object#inner': first (RuntimeError)\n\tfrom a.rb:4:in '<main>'\n";
    assert_eq!(output.stderr, expected);
}

#[test]
fn exit_handlers_run_in_reverse_and_may_change_the_status() {
    let output = run(&["-e", "at_exit { print 1; exit 4 }; at_exit { print $!.status }; exit 3"], "");
    assert_eq!((output.status.code(), &*output.stdout), (Some(4), "31"));
}

#[test]
fn an_interrupt_unwinds_and_then_ends_the_process() {
    let output = run(&["-e", "begin; Process.kill(:INT, $$); loop {}; ensure; print $!.class; end"], "");
    assert_eq!((output.status.signal(), &*output.stdout), (Some(2), "Interrupt"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = superrb()
        .args(["-e", "loop { puts 'line' }"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), &*output.stderr), (Some(13), &b""[..]));
}

#[test]
fn a_missing_program_and_a_wrong_option_are_named() {
    assert_eq!(
        run(&["absent.rb"], "").stderr,
        "superrb: No such file or directory -- absent.rb (LoadError)\n"
    );
    let output = run(&["--fast"], "");
    assert_eq!(
        (output.status.code(), &*output.stderr),
        (Some(1), "superrb: invalid option --fast  (-h will show valid options)\n")
    );
}

#[test]
fn a_load_error_says_how_to_borrow_and_names_a_c_extension() {
    assert!(run(&["-e", "require 'absent'"], "").stderr.contains("--ruby-libs"));
    assert!(
        run_in(&folder(&[("fast.so", "")]), &["-I.", "-rfast", "-e", ""])
            .stderr
            .contains("it is a C extension")
    );
}

#[test]
fn libraries_are_borrowed_from_the_ruby_that_is_named() {
    let folder = folder(&[("ruby", "#!/bin/sh\nprintf '%s' \"$PWD/lib\"\n"), ("lib/lent.rb", "puts 'lent'")]);
    std::fs::set_permissions(folder.path().join("ruby"), PermissionsExt::from_mode(0o755)).unwrap();
    for option in ["--ruby-libs=./ruby", "--bundle=./ruby"] {
        assert_eq!(
            run_in(&folder, &[option, "-e", "require 'bundler/setup'; require 'lent'"]).stdout,
            "lent\n"
        );
    }
    assert!(run_in(&folder, &["--ruby-libs=./absent", "-e", ""]).stderr.contains("cannot run './absent'"));
}

#[test]
fn bytecode_is_listed_without_running_and_arms_after_running() {
    let program = "def square(x) = x * x; 3.times { square(1.5) }; puts 'finished'.upcase";
    let compiled = run(&["--dump=bytecode", "-e", program], "").stdout;
    assert!(
        compiled.contains("== square") && compiled.contains("opt_mult") && !compiled.contains("FINISHED"),
        "{compiled}"
    );
    let executed = run(&["--dump=insns", "-e", program], "").stdout;
    assert!(executed.starts_with("FINISHED\n") && executed.contains(".float"), "{executed}");
}

#[test]
fn statistics_count_dispatches_and_collections() {
    let output = run(&["--stats", "--no-supers", "-e", "100.times { [] }; GC.start"], "");
    let figure = |name| {
        output
            .stderr
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse::<f64>().ok())
    };
    assert!(figure("dispatches") > Some(100.0) && figure("allocations") > Some(100.0), "{}", output.stderr);
    assert_eq!(
        [figure("share fused"), figure("side exits"), figure("collections")],
        [Some(0.0), Some(0.0), Some(1.0)]
    );
}
