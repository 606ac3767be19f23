//! Faulty, unusual and enormous texts give a result or a clear error.

use superrb_compiler::{ErrorKind, Kind, Options, Program, SyntaxError, compile};

fn compiled(source: &str) -> Result<Program, SyntaxError> {
    compile(source.as_bytes(), &Options { file: "text.rb".into(), ..Options::default() })
}

#[test]
fn a_syntax_error_shows_its_source_line() {
    let message = compiled("x = 1\ny = (2 +\n").unwrap_err().to_string();
    assert!(message.starts_with("text.rb:2: syntax error"), "{message}");
    assert!(message.contains("> 2 | y = (2 +"), "{message}");
}

#[test]
fn an_unknown_encoding_is_an_argument_error() {
    assert_eq!(compiled("# coding: nonesuch\n1").unwrap_err().kind, ErrorKind::Argument);
}

#[test]
fn evaluated_text_may_yield_only_within_a_method() {
    let kind = Kind::Eval { scopes: vec![compiled("1").unwrap().unit] };
    let error = compile(b"yield", &Options { kind, ..Options::default() }).unwrap_err();
    assert_eq!(error.message, "-:1: Invalid yield");
}

#[test]
fn data_starts_after_the_end_marker() {
    for source in ["1\n__END__\ndata", "\u{feff}1\r\n__END__\r\ndata"] {
        assert_eq!(&source[compiled(source).unwrap().data_offset.unwrap()..], "data");
    }
}

#[test]
fn warnings_say_whether_they_are_verbose() {
    let warnings = compiled("def f = (unused = 1; 2)\np({ a: 1, a: 2 })").unwrap().warnings;
    assert_eq!(warnings.iter().map(|it| (it.line, it.verbose)).collect::<Vec<_>>(), [(1, true), (2, false)]);
}

#[test]
fn long_chains_compile() {
    for link in [" + a", " && a", ".b"] {
        assert!(compiled(&format!("a = 1; a{}", link.repeat(100_000))).is_ok(), "{link}");
    }
}

#[test]
fn deep_nesting_compiles_or_is_refused() {
    let nested =
        |open: &str, close: &str, depth| compiled(&format!("{}1{}", open.repeat(depth), close.repeat(depth)));
    for (open, close) in [("[", "]"), ("(", ")"), ("f { ", " }"), ("if a then ", " end")] {
        assert!(nested(open, close, 1_000).is_ok(), "{open}");
        assert!(nested(open, close, 10_001).unwrap_err().message.contains("too deep"), "{open}");
    }
    assert!(nested("begin; f; ensure ", " end", 30).unwrap_err().message.contains("ensure clauses"));
}

#[test]
fn long_lists_are_built_in_pieces() {
    for (open, item, close) in
        [("[", "a,", "]"), ("f(", "a,", ")"), ("{", "a => a,", "}"), ("\"", "#{a}", "\"")]
    {
        let program = compiled(&format!("a = 1; x = {open}{}{close}", item.repeat(70_000))).unwrap();
        assert!(program.unit.bytecode.max_depth() < 300, "{open}");
    }
}

#[test]
fn too_many_variables_are_refused() {
    let source: String = (0..66_000).map(|n| format!("v{n} = 0\n")).collect();
    assert!(compiled(&source).unwrap_err().message.contains("more than 65,534 variables"));
}
