//! What the optimizer does to a program, as the listings show it.

mod process;

fn output(arguments: &[&str]) -> String {
    let output = process::run(process::superrb().args(arguments), "").unwrap();
    assert!(output.status.success(), "{}", output.stderr);
    output.stdout
}

/// The lines that the passes add to `source`, other than labels and an overlay's `pop`.
fn added(source: &str) -> Vec<String> {
    let listing = output(&["--dump=passes", "-e", source]);
    let lines = listing.lines().filter_map(|line| line.strip_prefix("+  ")).filter(|line| *line != "pop");
    lines.map(|line| line.split(',').next().unwrap().to_owned()).collect()
}

#[test]
fn an_expression_of_literals_gets_one_overlay() {
    assert_eq!(added("def f(a) = a + (60 * 60 + 0.5)"), ["putfolded 3600.5"]);
}

#[test]
fn constants_follow_reassignments_and_the_branches_that_are_taken() {
    assert_eq!(added("def f = (x = 2; p x * 3; x = 5; x * 3)"), ["putfolded 6", "putfolded 15"]);
    let branching = added("def f = (x = 1; x = 7 if x > 0; x + 1)");
    assert!(branching[0].starts_with("jumpfolded") && branching[1] == "putfolded 8", "{branching:?}");
}

#[test]
fn what_could_change_or_raise_is_not_folded() {
    for source in
        ["def f = 1 / 0", "def f = (x = 2; g { x = 3 }; x * 3)", "def f(a) = (x = 1; x = 2 if a; x * 3)"]
    {
        assert_eq!(added(source), [""; 0], "{source}");
    }
}

#[test]
fn the_sequences_of_an_ordinary_loop_are_left_alone() {
    let listing = output(&["--dump=passes", "-e", "def f = (n = 9; i = 0; i += 1 while i < n - 1; i)"]);
    assert!(listing.starts_with("instructions:"), "{listing}");
}

#[test]
fn a_store_that_is_overwritten_at_once_goes() {
    let stores =
        |option| output(&[option, "--dump=bytecode", "-e", "x = 1; x = 2; p x"]).matches("setlocal").count();
    assert_eq!([stores("--no-dead-code"), stores("--no-fold")], [2, 1]);
}

#[test]
fn each_switch_turns_off_its_pass() {
    let source = "def one = 1; 2.times { one }; p 2 * 3, ('a'..'b'), Object.new.nil?";
    for (option, mark) in [
        ("--no-fold", "putfolded"),
        ("--no-opt-new", "opt_new"),
        ("--no-peephole", "\"a\"..\"b\""),
        ("--no-inline", ".constant"),
    ] {
        let has_mark = |option| {
            output(&[option, "--dump=insns", "-e", source]).rsplit_once("== <main>").unwrap().1.contains(mark)
        };
        assert_eq!(
            [has_mark("--no-supers"), has_mark(option), has_mark("--no-optimize")],
            [true, false, false],
            "{option}"
        );
    }
}

#[test]
fn tokens_and_the_tree_are_listed_and_nothing_runs() {
    let tokens = output(&["--dump=tokens", "-e", "puts 1", "-e", " x"]);
    let tokens: Vec<_> =
        tokens.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        tokens[..4],
        [r#"1:0 IDENTIFIER "puts""#, r#"1:5 INTEGER "1""#, r#"1:6 NEWLINE "\n""#, r#"2:1 IDENTIFIER "x""#]
    );
    let tree = output(&["--dump=parsetree", "-e", "puts 1"]);
    assert!(tree.starts_with("@ ProgramNode") && tree.contains("name: :puts"), "{tree}");
}

#[test]
fn a_sequence_lists_its_instructions_as_an_array() {
    let source = "p RubyVM::InstructionSequence.compile('a = :b; a.c').to_a, RubyVM::JIT.enabled?";
    let instructions = "[[:putsymbol, :b], [:setlocal, 1], [:getlocal, 1], [:send, :c, 0, 0], [:leave, 2]]";
    assert_eq!(
        output(&["-e", source]),
        format!("[:top, \"<compiled>\", \"<compiled>\", 1, [:a], {instructions}, []]\nfalse\n")
    );
}
