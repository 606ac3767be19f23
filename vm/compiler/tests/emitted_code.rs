//! The compiler emits the short sequences that the interpreter's speed rests on.

use superrb_compiler::{Kind, Options, compile};

/// The instructions of the first method in `source`, by name.
fn method_with(source: &str, options: &Options) -> String {
    let program = compile(source.as_bytes(), options).unwrap();
    let insns = program.unit.children[0].bytecode.insns().iter().map(ToString::to_string);
    let names: Vec<_> = insns.map(|insn| insn.split([' ', '(']).next().unwrap().to_owned()).collect();
    names.join(" ")
}

fn method(source: &str) -> String {
    method_with(source, &Options::default())
}

#[test]
fn a_loop_tests_at_the_bottom_and_polls_once() {
    assert_eq!(
        method("def f(i) = (i += 1 while i < 9; i)"),
        "jump getlocal putinteger opt_plus setlocal poll getlocal putinteger opt_lt branchif getlocal leave"
    );
}

#[test]
fn a_conditional_break_is_one_branch() {
    assert_eq!(
        method("def f(a) = (while true do break if a end; a)"),
        "getlocal branchif poll jump getlocal leave"
    );
}

#[test]
fn conditions_are_branches_and_each_arm_leaves() {
    assert_eq!(
        method("def f(a, b) = a && b ? 1 : 2"),
        "getlocal branchunless getlocal branchunless putinteger leave putinteger leave"
    );
}

#[test]
fn a_swap_makes_no_array() {
    assert_eq!(
        method("def f(a, b) = (a, b = b, a; a)"),
        "getlocal getlocal setlocal setlocal getlocal leave"
    );
}

#[test]
fn an_element_is_updated_in_place() {
    assert_eq!(
        method("def f(a, i) = (a[i] += 1; nil)"),
        "getlocal getlocal duppair opt_aref putinteger opt_plus opt_aset pop putnil leave"
    );
}

#[test]
fn a_rescue_costs_nothing_until_something_is_raised() {
    assert!(method("def f(a) = (a rescue 1)").starts_with("getlocal leave "));
}

#[test]
fn a_block_parameter_becomes_a_proc_only_when_it_is_kept() {
    assert!(!method("def f(&b) = (each(&b) if b; b.call(1))").contains("getblockparam"));
    assert!(method("def f(&b) = each { @kept = b }").starts_with("getblockparam setlocal"));
    assert!(method("def f(&b) = binding").starts_with("getblockparam setlocal"));
}

#[test]
fn a_case_of_literals_has_a_table() {
    assert!(method("def f(a) = case a when 1, :b then 2 end").starts_with("getlocal opt_case_dispatch"));
}

#[test]
fn operators_are_plain_calls_after_using() {
    assert_eq!(method("using M; def f(a) = a + 1"), "getlocal putinteger send leave");
}

#[test]
fn only_sealed_code_has_intrinsics() {
    let source = "def f(a) = (__at(a, __length(a)) if block_given?)";
    assert_eq!(
        method_with(source, &Options { sealed: true, ..Options::default() }),
        "getblockhandler branchunless getlocal getlocal arraylength arrayat leave putnil leave"
    );
    assert!(!method(source).contains("arrayat"));
}

#[test]
fn evaluated_text_sees_the_enclosing_frames() {
    let method = compile(b"def f(a) = each { |b| }", &Options::default()).unwrap().unit.children[0].clone();
    let kind = Kind::Eval { scopes: vec![method.children[0].clone(), method] };
    let listing = compile(b"yield a, b", &Options { kind, ..Options::default() }).unwrap().unit.to_string();
    assert!(
        ["getblockhandler", "getdistant", "getouter"].iter().all(|name| listing.contains(name)),
        "{listing}"
    );
}

#[test]
fn a_listing_names_variables_and_literals() {
    let listing =
        compile(b"count = 1; each { count += Float::NAN }", &Options::default()).unwrap().unit.to_string();
    assert!(listing.contains("== block in <main> (-:1)"), "{listing}");
    assert!(listing.contains("# count") && listing.contains("# Float::NAN"), "{listing}");
}
