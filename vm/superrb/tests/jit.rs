//! What the JIT compiles, and its options. `programs.rs` checks that it changes no result.

#![cfg(feature = "jit")]

mod process;

use process::{Output, superrb};

fn run(options: &[&str], program: &str) -> Output {
    let output = process::run(superrb().args(options).args(["-e", program]), "").unwrap();
    assert!(output.status.success(), "{}", output.stderr);
    output
}

fn statistic(output: &Output, name: &str) -> u64 {
    let line = output.stderr.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.trim_start_matches(": ").parse().unwrap()
}

/// The last SSA form, without its dead code, of the region whose name starts so.
fn final_form<'a>(output: &'a Output, name: &str) -> &'a str {
    let is_wanted =
        |form: &&str| form.starts_with(name) && form.lines().next().unwrap().ends_with("dead code");
    output.stdout.split("== ssa: ").filter(is_wanted).last().unwrap()
}

#[test]
fn a_program_of_constants_reduces_to_printing_one() {
    let program = "
        def foo(i) = i < 2 ? 19 : 18
        def main
          a = 7
          c = a
          c += 1
          b = a * 2 + foo(a) + c
          raise 'reached illegal state' if b < a
          c += c while b > c
          puts a + b + c
        end
        9.times { main }";
    let output = run(&["--dump=ssa", "--jit-min-calls=4"], program);
    let form = final_form(&output, "main@0");
    // 111 is the fixnum 223.
    assert!(form.contains(", 223\n"), "{form}");
    let is_arithmetic = |line: &&str| line.contains(" else ") && line.contains(" = ");
    assert_eq!(form.lines().find(is_arithmetic), None);
    assert!(!form.contains("branch") || form.find(", 223\n") < form.find("branch"), "{form}");
}

#[test]
fn an_iterator_and_its_block_become_a_loop_without_calls() {
    let program = "
        def total(n) = (sum = 0.0; n.times { |i| sum += i * 0.5 }; sum)
        p Array.new(30) { total(10) }.last";
    let output = run(&["--dump=ssa", "--jit-min-calls=8"], program);
    assert!(output.stdout.ends_with("22.5\n"));
    let calls = final_form(&output, "total@0").lines().filter(|line| line.contains("= call "));
    assert!(
        calls.clone().all(|line| line.contains("heap_float") || line.contains("close_env")),
        "{:?}",
        calls.collect::<Vec<_>>()
    );
}

#[test]
fn a_running_loop_is_entered_and_left_when_an_operator_is_redefined() {
    let program = "
        def spoil(i) = (Integer.class_eval { def *(_) = 1 } if i == 500)
        i = sum = 0
        (spoil(i); sum += i * 0; i += 1) while i < 1000
        p sum";
    let output = run(&["--jit-wait", "--jit-min-calls=50", "--stats"], program);
    assert_eq!(output.stdout, "500\n");
    assert!(statistic(&output, "jit entries") > 0 && statistic(&output, "jit invalidations") > 0);
}

#[test]
fn no_more_regions_are_compiled_than_the_cache_allows() {
    let program = "def a(x) = x + 1; def b(x) = x + 2; 100.times { a(it); b(it) }";
    let output = run(&["--jit-wait", "--jit-min-calls=5", "--jit-max-cache=1", "--stats"], program);
    assert_eq!(statistic(&output, "jit regions"), 1);
}

#[test]
fn an_interrupt_reaches_a_compiled_loop_that_makes_no_call() {
    let program = "
        spawn('sleep 0.5; kill -INT ' + $$.to_s)
        begin
          nil while true
        rescue Interrupt
          print :stopped
        end";
    assert_eq!(run(&["--jit-wait", "--jit-min-calls=10"], program).stdout, "stopped");
}

#[test]
#[cfg(target_os = "linux")]
fn no_memory_is_both_writable_and_executable() {
    let program = "1000.times { it + 1 }; print File.readlines('/proc/self/maps').grep(/ rwx/).join";
    let output = run(&["--jit-wait", "--jit-min-calls=5", "--stats"], program);
    assert!(statistic(&output, "jit regions") > 0);
    assert_eq!(output.stdout, "");
}
