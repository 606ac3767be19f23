//! Runs every `.rb` file under `ruby/` that has an `.out` file beside it, in each execution mode, and
//! compares what it prints.

mod process;

use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};
use superrb_bytecode::Pass;

/// Each mode's name and options. Code is tiled as soon as it has run once.
const MODES: &[(&str, &[&str])] = &[
    ("fused", &[]),
    ("unfused", &["--no-supers"]),
    ("gc-stress", &["--gc-stress"]),
    ("unoptimized", &["--no-optimize"]),
    #[cfg(feature = "jit")]
    ("jit", &["--jit-wait", "--jit-min-calls=1"]),
    #[cfg(feature = "jit")]
    ("jit-gc-stress", &["--jit-wait", "--jit-min-calls=5", "--gc-stress"]),
    #[cfg(feature = "jit")]
    ("jit-forced-exits", &["--jit-wait", "--jit-min-calls=2", "--jit-force-exits=13"]),
];

fn check(program: &Path, options: &[&str]) -> Result<(), Failed> {
    let expected = String::from_utf8_lossy(&std::fs::read(program.with_extension("out"))?).into_owned();
    let (folder, name) =
        program.parent().zip(program.file_name()).ok_or("a program is a file in a folder")?;
    let output = process::run(
        process::superrb().args(options).arg(name).current_dir(folder).env("SUPERGEN_WARMUP", "1"),
        "",
    )?;
    if !output.status.success() {
        return Err(format!("{}\n{}", output.status, output.stderr).into());
    }
    if output.stdout != expected {
        let same =
            output.stdout.lines().zip(expected.lines()).take_while(|(got, wanted)| got == wanted).count();
        let [got, wanted] =
            [&output.stdout, &expected].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
        return Err(
            format!("line {} of the output differs\nexpected: {wanted}\n     got: {got}", same + 1).into()
        );
    }
    Ok(())
}

/// `cargo xtask test` says which dispatcher it has asked for.
fn check_dispatcher() -> Result<(), Failed> {
    let used = if superrb_interpreter::INTERPRETER.uses_tail_calls() { "tail calls" } else { "loop" };
    match std::env::var("SUPERRB_EXPECTED_DISPATCHER") {
        Ok(expected) if expected != used => {
            Err(format!("expected {expected}, but this build uses {used}").into())
        }
        _ => Ok(()),
    }
}

fn check_cold_then_warm(program: &Path) -> Result<(), Failed> {
    let cache = tempfile::tempdir()?;
    let options = ["--cache", cache.path().to_str().ok_or("the temporary folder's name is not UTF-8")?];
    check(program, &options)?;
    check(program, &options)
}

/// The trials with one pass off. To keep the suite quick, only the optimizer's own programs run them
/// without `--include-ignored`.
fn without_each_pass(name: &Path, program: &Path) -> [Trial; Pass::ALL.len()] {
    Pass::ALL.map(|pass| {
        let (program, option) = (program.to_owned(), format!("--no-{}", pass.name()));
        Trial::test(format!("{}::no-{}", name.display(), pass.name()), move || check(&program, &[&option]))
            .with_ignored_flag(!name.starts_with("optimizer"))
    })
}

fn main() -> Result<std::process::ExitCode, Box<dyn std::error::Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ruby");
    let mut trials = vec![Trial::test("the_dispatcher_is_the_expected_one", check_dispatcher)];
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "out") {
            let name = path.strip_prefix(&root)?.with_extension("");
            trials.extend(MODES.iter().map(|&(mode, options)| {
                let program = path.with_extension("rb");
                Trial::test(format!("{}::{mode}", name.display()), move || check(&program, options))
            }));
            let program = path.with_extension("rb");
            trials.extend(without_each_pass(&name, &program));
            trials.push(Trial::test(format!("{}::cached", name.display()), move || {
                check_cold_then_warm(&program)
            }));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
