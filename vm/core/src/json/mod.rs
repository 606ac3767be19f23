//! The parser and the generator behind `lib/json.rb`. They work on Ruby's values directly, and take what
//! Ruby's JSON does and other parsers do not: comments, `NaN`, integers of any size and bytes that are not UTF-8.

mod generator;
mod parser;

use superrb_runtime::{ClassId, Error, Result, Vm};

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    vm.builtins_of(vm.define_module(vm.class(ClassId::OBJECT), "JSON"))
        .on_singleton()
        .private("parse_text", parser::parse)
        .private("generate_text", generator::generate);
    Ok(())
}

/// An exception of the class at `path`.
fn failure(vm: &mut Vm, path: &str, message: &str) -> Error {
    vm.constant_at(path)
        .and_then(|class| vm.convert(class))
        .map_or_else(|error| error, |class| vm.error(class, message))
}

/// How many of `bytes` come before a quote, a backslash or a control character. It tests eight at a time.
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let found = below(word, b' ')
            | below(word ^ (ONES * u64::from(b'"')), 1)
            | below(word ^ (ONES * u64::from(b'\\')), 1);
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\')).count()
}
