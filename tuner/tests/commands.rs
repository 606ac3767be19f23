//! The `cargo supergen` command on a guest that `new` made. Only the ignored test compiles one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

struct Guest {
    tuner: PathBuf,
    folder: PathBuf,
    _scratch: TempDir,
}

impl Guest {
    fn new() -> Self {
        Self::made_by(env!("CARGO_BIN_EXE_cargo-supergen").into())
    }

    fn made_by(tuner: PathBuf) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let mut guest = Self { tuner, folder: scratch.path().into(), _scratch: scratch };
        guest.succeeds(&["new", "my-vm"]);
        guest.folder.push("my-vm");
        guest
    }

    /// With a default profile of one hot loop in `source`, and the set selected from it.
    fn profiled(source: &str) -> Self {
        let guest = Self::new();
        let block = "1000 taken=0:999 | @1 load(0) load(0) multiply.float float add.float store(0) jump";
        let routines = [json!({ "name": "main", "file": source, "blocks": [block] })];
        let program = json!({
            "name": source, "weight": 1, "instructions": 7000, "counters": { "values": {} }, "routines": routines
        });
        guest.write(
            "profiles/default.profile.json",
            &json!({ "format": 1, "programs": [program] }).to_string(),
        );
        guest.succeeds(&["gen-supers"]);
        guest
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new(&self.tuner);
        command.arg("supergen").args(arguments).current_dir(&self.folder).env_remove("CARGO_TARGET_DIR");
        command.stdin(Stdio::null()).output().unwrap()
    }

    fn succeeds(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.succeeds(&[&["--json"], arguments].concat())).unwrap()
    }

    fn fails(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.folder.join(path), text).unwrap();
    }
}

#[test]
fn a_new_guest_can_be_checked_documented_and_expanded() {
    let guest = Guest::new();
    assert!(guest.succeeds(&["check"]).starts_with("No mistakes"));
    assert!(guest.succeeds(&["doc"]).contains("`load(index: u16) (-- value)`"));
    assert!(guest.succeeds(&["expand", "bytecode"]).contains("pub enum Insn"));
}

#[test]
fn new_overwrites_nothing() {
    let guest = Guest::new();
    assert!(guest.fails(&["new", "src"]).contains("already exists"));
    assert!(guest.fails(&["new", "a\"b"]).contains("cannot be the package's name"));
}

#[test]
fn check_points_at_a_mistake() {
    let guest = Guest::new();
    guest.write("insn-defs/more.vm.rs", "\ninsn copy (a -- b) = { b = missing }\n");
    assert!(guest.fails(&["check"]).contains("more.vm.rs:2:28"));
}

#[test]
fn a_missing_file_names_the_command_that_makes_it() {
    let guest = Guest::new();
    assert!(
        guest.fails(&["gen-supers", "--name", "x"]).contains("`cargo supergen profile --name x -- ARGS`")
    );
    assert!(guest.fails(&["build", "--set", "x"]).contains("`cargo supergen gen-supers --name x`"));
}

#[test]
fn a_suggested_command_keeps_the_options_that_chose_the_guest() {
    let guest = Guest::new();
    let message = guest.fails(&["-p", "my-vm", "--manifest-path", "Cargo.toml", "build", "--set", "x"]);
    assert!(
        message.contains("`cargo supergen -p my-vm --manifest-path Cargo.toml gen-supers --name x`"),
        "{message}"
    );
}

#[test]
fn damage_leaves_the_set_as_it_was() {
    let guest = Guest::profiled("a.calc");
    let set = guest.read("profiles/default.supers.json");
    let cut_short = &set[..set.len() / 2];
    guest.write("profiles/default.supers.json", cut_short);
    assert!(guest.fails(&["gen-supers"]).contains("mend it"));
    assert_eq!(guest.read("profiles/default.supers.json"), cut_short);

    guest.write("profiles/default.supers.json", &set);
    guest.write("profiles/default.profile.json", "{");
    assert!(guest.fails(&["gen-supers"]).contains("is damaged"));
    assert_eq!(guest.read("profiles/default.supers.json"), set);
}

#[test]
fn explain_shows_an_entrys_savings_lines_and_code() {
    let guest = Guest::profiled("a.calc");
    let set: Value = serde_json::from_str(&guest.read("profiles/default.supers.json")).unwrap();
    let name = set["superinstructions"][0]["name"].as_str().unwrap();
    let explanation = guest.json(&["explain", name]);
    assert_eq!(explanation["work"]["fused"]["guards"], 0);
    assert_eq!(explanation["lines"][0][0], json!({ "file": "a.calc", "number": 1 }));
    assert!(explanation["rust"].as_str().unwrap().contains(name));
}

#[test]
fn explain_says_why_a_sequence_was_not_fused() {
    let guest = Guest::profiled("a.calc");
    assert!(guest.succeeds(&["explain", "load multiply"]).contains("which covers it with `loop_"));
    assert!(guest.succeeds(&["explain", "int", "int"]).contains("no hot, likely path"));
    assert!(guest.succeeds(&["explain", "stop load"]).contains("can only come last"));
}

#[test]
fn explain_tells_the_two_sides_of_a_branch_apart() {
    let guest = Guest::new();
    let sides = [("falls", "jump_if_zero.int load"), ("jumps", "jump_if_zero.int! load")];
    let entries = sides.map(|(name, sequence)| json!({ "name": name, "sequence": sequence }));
    guest.write(
        "profiles/default.supers.json",
        &json!({ "format": 1, "superinstructions": entries }).to_string(),
    );
    for (name, sequence) in sides {
        assert_eq!(guest.json(&["explain", sequence])["entry"]["name"], name);
    }
}

#[test]
fn a_report_lists_the_sequences_that_could_be_shortened() {
    let guest = Guest::profiled("loop.calc");
    let page = || {
        guest.succeeds(&["report", "--out", "report.html"]);
        guest.read("report.html")
    };
    assert!(page().contains("The profile has none."));
    let path = "profiles/default.profile.json";
    guest.write(path, &guest.read(path).replace("store(0) jump", "store(0) load(1) store(1) jump"));
    assert!(page().contains("<code>load store</code></td><td>a variable is assigned to itself"));
}

#[test]
fn a_report_keeps_source_and_file_names_as_text() {
    let guest = Guest::profiled("<u>.calc");
    guest.write("<u>.calc", "\u{feff}x 1 < # <script>alert(1)</script>\r\n");
    guest.succeeds(&["report", "--out", "report.html"]);
    let page = guest.read("report.html");
    assert!(page.contains("&lt;u&gt;.calc:1") && page.contains(">x 1 &lt; # &lt;script&gt;"));
    assert!(!page.contains("<u>") && !page.contains("<script"));
}

#[test]
#[ignore = "installs the last commit and makes release builds, which takes minutes"]
fn the_installed_command_makes_a_guest_and_speeds_it_up() {
    let root = tempfile::tempdir().unwrap();
    let repository = format!("file://{}", Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().display());
    let mut install = Command::new(env!("CARGO"));
    install.args(["install", "--debug", "--git", &repository, "cargo-supergen", "--root"]).arg(root.path());
    assert!(install.current_dir(root.path()).status().unwrap().success());

    let guest = Guest::made_by(root.path().join("bin/cargo-supergen"));
    assert!(guest.read("Cargo.toml").contains(&repository));
    let tuned = guest.json(&["tune", "--", "benches/logistic.calc"]);
    let seconds = |build: usize| tuned["comparisons"][0]["builds"][build]["seconds"].as_f64().unwrap();
    println!("{:.3} s without superinstructions, {:.3} s tuned", seconds(0), seconds(2));
    assert!(seconds(2) < seconds(0));
}
