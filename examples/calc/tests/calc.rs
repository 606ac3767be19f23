//! The `calc` command, and the tutorial that is made from it.

use std::fs;
use std::process::Command;

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    TUTORIAL
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Gives the exit status, the standard output and the standard error.
fn calc(program: &str, variables: &[(&str, &str)]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("p.calc"), program).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_calc"));
    let output = command.current_dir(&folder).arg("p.calc").envs(variables.iter().copied()).output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn the_tutorials_code_is_the_code_that_is_compiled() {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let files =
        ["Cargo.toml", "build.rs", "insn-defs/calc.vm.rs", "src/vm.rs", "src/compiler.rs", "src/main.rs"];
    let sources = files.map(|file| squeeze(&fs::read_to_string(file).unwrap()));
    assert!(blocks("rust").count() > 10);
    for block in blocks("rust").chain(blocks("toml")) {
        assert!(sources.iter().any(|source| source.contains(&squeeze(block))), "not in calc:\n{block}");
    }
}

#[test]
fn the_tutorials_programs_print_what_their_comments_say() {
    assert_eq!(blocks("calc").count(), 2);
    for program in blocks("calc") {
        assert_eq!(calc(program, &[]).1, program.rsplit_once("# ").unwrap().1);
    }
}

#[test]
fn output_and_trace_are_the_same_fused_and_plain() {
    let program = include_str!("../benches/training/circle.calc").replace("2500", "20");
    let modes = [("SUPERGEN_SUPERS", "off"), ("SUPERGEN_WARMUP", "1")];
    assert_eq!(modes.map(|mode| calc(&program, &[mode]).1), ["331\n", "331\n"]);
    let [plain, fused] = modes.map(|mode| calc(&program, &[mode, ("SUPERGEN_TRACE", "1")]).2);
    assert!(plain == fused && plain.starts_with("p.calc:2 main 0000 int 20\np.calc:2 main 0001 store 0\n"));
}

#[test]
fn a_byte_order_mark_and_carriage_returns_are_ignored() {
    assert_eq!(calc("\u{feff}1 2 /\r\nprint\r\n", &[]).1, "0.5\n");
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("1\nx", "line 2: `x` is not defined"),
        ("end", "line 1: `end` has nothing to close"),
        ("1 if", "an `end` is missing"),
        ("1 +", "instruction 1, `add`, takes more values than the 1 on the stack"),
    ];
    for (program, message) in cases {
        assert_eq!(calc(program, &[]), (Some(1), String::new(), format!("p.calc: {message}\n")));
    }
}

#[test]
fn a_setting_that_makes_no_sense_is_reported_and_ignored() {
    let warning = "warning: ignoring SUPERGEN_WARMUP=soon, which should be a count\n";
    assert_eq!(calc("1 print", &[("SUPERGEN_WARMUP", "soon")]), (Some(0), "1\n".into(), warning.into()));
}

#[test]
fn an_endless_program_stops_at_the_limit_of_its_profile() {
    let folder = tempfile::tempdir().unwrap();
    let profile = folder.path().join("profile.json");
    let variables = [("SUPERGEN_PROFILE", profile.to_str().unwrap()), ("SUPERGEN_PROFILE_SECONDS", "0")];
    assert_eq!(calc("while 1 do end", &variables).0, Some(124));
    assert!(fs::read_to_string(profile).unwrap().contains(r#""instruction":"jump_if_zero","arm":"int""#));
}

#[cfg(feature = "jit")]
#[test]
fn compiled_loops_print_what_the_interpreter_does() {
    let folder = tempfile::tempdir().unwrap();
    // The sum outgrows 32 bits on the way, so compiled code meets a failing guard.
    let program = "0 =sum 0 =i while i 100000 < do sum i + =sum i 1 + =i end sum print i print";
    fs::write(folder.path().join("p.calc"), program).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_calc"))
        .current_dir(&folder)
        .args(["--jit", "p.calc"])
        .output()
        .unwrap();
    assert_eq!(
        [String::from_utf8(output.stdout).unwrap(), calc(program, &[]).1],
        ["4999950000.0\n100000\n"; 2]
    );
}
