//! Each file in `diagnostics/` has mistakes, and lies beside a snapshot of what is said about them.

use std::fs;
use std::path::Path;

use supergen_codegen::{Sources, compile, emit, load};

const PRELUDE: &str = include_str!("definitions/prelude.vm.rs");

fn after_prelude(name: &str, text: &str) -> Sources {
    Sources::default().with("prelude.vm.rs", PRELUDE).with(name, text)
}

#[test]
fn mistakes_are_reported_as_in_the_snapshots_whatever_the_line_endings() {
    insta::glob!("diagnostics/*.vm.rs", |path| {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(path).unwrap());
        let report = |text: &str| compile(after_prelude(name, text)).expect_err(name).to_string();
        assert_eq!(report(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), report(&text));
        insta::with_settings!(
            { snapshot_path => "diagnostics", snapshot_suffix => "", prepend_module_to_snapshot => false, omit_expression => true },
            { insta::assert_snapshot!(name.trim_end_matches(".vm.rs"), report(&text)) }
        );
    });
}

#[test]
fn definitions_with_nothing_in_them_are_refused() {
    let error = compile(Sources::default().with("empty.vm.rs", "//! Nothing yet.\n")).unwrap_err();
    assert!(error.to_string().starts_with("error: the definitions declare no machine"), "{error}");
    assert!(compile(Sources::default()).unwrap_err().to_string().contains("no machine"));
}

#[test]
fn a_folder_without_definitions_is_named() {
    assert_eq!(load(Path::new("src")).unwrap_err().to_string(), "src holds no `*.vm.rs` file");
    assert!(load(Path::new("absent")).unwrap_err().to_string().starts_with("cannot read absent: "));
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for deep in [
        format!("{}1{}", "(".repeat(500), ")".repeat(500)),
        "1 + ".repeat(5000) + "1",
        "!".repeat(5000) + "1",
    ] {
        let error = compile(after_prelude("deep.vm.rs", &format!("const DEEP: u64 = {deep};"))).unwrap_err();
        assert!(error.to_string().contains("nested too deeply"));
    }
}

/// Half-written definitions are what the generator sees most often.
#[test]
fn definitions_with_a_word_left_out_or_mistaken_give_errors_or_code() {
    const SAMPLE: &str = "
        struct Seen { value: Value , items: [Value] } slots local ( i: u8 ) = ( fp as *Value ) [ i ] ;
        extern fn fill ( vm , cache: *Seen ) [ writes ] ; const TWO: u8 = 2 ;
        fn leave ( ) -> ! { sp = sp - TWO ; transfer fp . return_pc }
        insn op ( n: u8 , to: Label ) ( a , rest [ n ] -- a , b ) cache Seen = fill ( vm , cache ) {
            one ( a: Int ) assumes Arithmetic if n == 1 { b = Int ( a . checked_add ( integer ( rest [ 0 ] ) ) ? ) }
            seen if cache . value != NIL { let mut x = local [ n ] ; for i in 0 .. n { x = cache . items [ i ] } b = x ; goto to }
            else { b = if is_nil ( a ) { leave ( ) } else { NIL } ; show ( vm , b ) }
        }";
    const STAND_INS: [&str; 12] =
        ["", "a", "n", "b", "rest", "Seen", "Int", "0", "null", "{ halt }", "leave ( )", "{ }"];
    let words: Vec<_> = SAMPLE.split_whitespace().collect();
    assert!(compile(after_prelude("sample.vm.rs", SAMPLE)).is_ok());
    let (mut accepted, mut refused) = (0, 0);
    for position in (0..words.len()).filter(|&position| !"(){}[]".contains(words[position])) {
        for stand_in in STAND_INS {
            let text = [&words[..position], &[stand_in], &words[position + 1..]].concat().join(" ");
            let outcome = std::panic::catch_unwind(|| match compile(after_prelude("sample.vm.rs", &text)) {
                Ok(definitions) => {
                    emit::bytecode(&definitions);
                    emit::interpreter(&definitions, &Default::default(), Default::default());
                    true
                }
                Err(errors) => errors.to_string().is_empty(),
            });
            *if outcome.unwrap_or_else(|_| panic!("{text}")) { &mut accepted } else { &mut refused } += 1;
        }
    }
    assert!(accepted > 50 && refused > 1000, "{accepted} {refused}");
}
