//! `Regexp`: making one, and the methods that only describe it.

mod dialect;
mod expression;
mod groups;
mod last_match;
mod match_data;
mod matching;
mod oniguruma;
mod shortcut;
mod source;

use std::rc::Rc;
use std::time::Duration;

use expression::Expression;
pub use groups::Groups;
pub use last_match::record;
pub use match_data::{Match, group_number, named_captures, named_group};
pub use matching::{is_match, match_index, search, search_tail};
use oniguruma::Name;
pub use oniguruma::Scan;
use superrb_runtime::{
    Array, ClassId, Encoding, Error, Hash, Keywords, Native, NativeData, OrderedMap, Result, Str, Tracer,
    Validity, Value, Vm, error, raise, symbol,
};

use crate::encoding::encoding_value;
use crate::string::Pattern;

const IGNORE_CASE: u8 = 1;
const EXTENDED: u8 = 2;
const MULTILINE: u8 = 4;
const MATCH_OPTIONS: u8 = IGNORE_CASE | EXTENDED | MULTILINE;
const FIXED_ENCODING: u8 = 16;
const NO_ENCODING: u8 = 32;
/// The letter of each option that changes what matches, in the order that Ruby shows them.
const OPTION_LETTERS: [(u8, u8); 3] = [(b'm', MULTILINE), (b'i', IGNORE_CASE), (b'x', EXTENDED)];

pub type Regexp = Native<RegexpData>;

#[derive(Default)]
pub struct RegexpData {
    /// Absent until `initialize` has run.
    expression: Option<Rc<Expression>>,
    timeout: Option<Duration>,
}

impl NativeData for RegexpData {
    fn type_name() -> &'static str {
        "Regexp"
    }

    fn trace(&self, _: &mut Tracer) {}
}

impl RegexpData {
    pub fn encoding(&self) -> Encoding {
        self.expression.as_ref().map_or(Encoding::Binary, |expression| expression.encoding)
    }
}

/// What all regular expressions share.
#[derive(Default)]
struct Shared {
    /// Recent expressions by the hash code of what they were made from, so that an interpolated
    /// literal in a loop is compiled once.
    recent: OrderedMap<(u64, Encoding, u8), Rc<Expression>>,
    timeout: Option<Duration>,
}

impl NativeData for Shared {
    fn type_name() -> &'static str {
        "regular expressions"
    }

    fn trace(&self, _: &mut Tracer) {}
}

pub fn install(vm: &mut Vm) {
    vm.define_class(vm.class(ClassId::REGEXP), "TimeoutError", vm.class(ClassId::REGEXP_ERROR));
    vm.builtins(ClassId::CORE).method("regexp_literal", literal).method(
        "regexp",
        |vm: &mut Vm, _: Value, source: Str, options: i64| {
            compile(vm, source, options as u8).inspect(|regexp| regexp.freeze())
        },
    );
    vm.builtins(ClassId::REGEXP)
        .constant("IGNORECASE", IGNORE_CASE)
        .constant("EXTENDED", EXTENDED)
        .constant("MULTILINE", MULTILINE)
        .constant("FIXEDENCODING", FIXED_ENCODING)
        .constant("NOENCODING", NO_ENCODING)
        .allocator(|vm, class| *Regexp::new(vm, class, RegexpData::default()))
        .singleton("compile", |vm: &mut Vm, class: Value, arguments: superrb_runtime::Rest| {
            vm.call_with(
                class,
                superrb_runtime::sym::NEW,
                arguments.forwarded(),
                superrb_runtime::Block::NONE,
            )
        })
        .singleton("try_convert", |vm: &mut Vm, _: Value, value: Value| try_convert(vm, value))
        .singleton(
            "linear_time?",
            |vm: &mut Vm, _: Value, source: Value, options: Option<Value>, _: Keywords| {
                // Oniguruma backtracks without memoizing, so nothing can be promised.
                from_arguments(vm, source, options).map(|_| false)
            },
        )
        .singleton("timeout", |vm: &mut Vm, _: Value| {
            vm.state::<Shared>().get(vm).timeout.map(|limit| limit.as_secs_f64())
        })
        .singleton("timeout=", |vm: &mut Vm, _: Value, seconds: Value| {
            let timeout = to_timeout(vm, seconds)?;
            vm.state::<Shared>().get_mut(vm).timeout = timeout;
            Result::Ok(seconds)
        })
        .private("initialize", initialize)
        .private("initialize_copy", |vm: &mut Vm, this: Regexp, original: Regexp| {
            let copy = RegexpData {
                expression: Some(expression(vm, original)?.clone()),
                timeout: original.get(vm).timeout,
            };
            if this == original { Ok(this) } else { fill(vm, this, copy) }
        })
        .method("timeout", |vm: &mut Vm, this: Regexp| this.get(vm).timeout.map(|limit| limit.as_secs_f64()))
        .method("options", |vm: &mut Vm, this: Regexp| expression(vm, this).map(|it| it.options))
        .method("casefold?", |vm: &mut Vm, this: Regexp| {
            expression(vm, this).map(|it| it.options & IGNORE_CASE != 0)
        })
        .method("fixed_encoding?", |vm: &mut Vm, this: Regexp| {
            this.get(vm).expression.as_ref().is_some_and(|it| it.is_fixed())
        })
        .method("encoding", |vm: &mut Vm, this: Regexp| encoding_value(vm, this.get(vm).encoding()))
        .method("== eql?", |vm: &mut Vm, this: Regexp, other: Value| {
            other.cast().map_or(Ok(false), |other| equal(vm, this, other))
        })
        .method("hash", |vm: &mut Vm, this: Regexp| {
            let it = expression(vm, this)?;
            Result::Ok(
                vm.hash_code_value(vm.hash_bytes(&it.source) ^ u64::from(it.options & MATCH_OPTIONS) << 8),
            )
        })
        .method("names", |vm: &mut Vm, this: Regexp| name_list(vm, Pattern::Regexp(this)))
        .method("named_captures", numbers_by_name);
    last_match::install(vm);
    match_data::install(vm);
    matching::install(vm);
    source::install(vm);
}

#[inline]
fn expression(vm: &Vm, regexp: Regexp) -> Result<&Rc<Expression>> {
    regexp.get(vm).expression.as_ref().ok_or_else(|| error!(vm, TYPE_ERROR, "uninitialized Regexp"))
}

#[cold]
fn syntax_error(vm: &Vm, reason: &str, source: &[u8], encoding: Encoding, options: u8) -> Error {
    let shown = source::literal_form(source, encoding, options & MATCH_OPTIONS);
    vm.error(vm.class(ClassId::REGEXP_ERROR), [reason.as_bytes(), b": ", &shown].concat())
}

impl Expression {
    #[cold]
    fn error(&self, vm: &Vm, reason: &str) -> Error {
        syntax_error(vm, reason, &self.source, self.encoding, self.options)
    }
}

fn wrap(vm: &Vm, expression: Rc<Expression>) -> Regexp {
    Regexp::new(vm, vm.class(ClassId::REGEXP), RegexpData { expression: Some(expression), timeout: None })
}

/// The parser has checked a literal, so it is compiled only when it is first matched.
fn literal(vm: &mut Vm, _: Value, source: Str, options: i64) -> Result<Regexp> {
    let (encoding, source, options) = (source.encoding(), source.bytes(vm), options as u8);
    // An escape may stand for a byte that the file's encoding does not have.
    match Expression::new(source, encoding, options)
        .or_else(|_| Expression::new(source, Encoding::Binary, options))
    {
        Ok(expression) => Ok(wrap(vm, Rc::new(expression))),
        Err(reason) => Err(syntax_error(vm, &reason, source, encoding, options)),
    }
}

/// `Regexp.new(source, options)`.
pub fn compile(vm: &mut Vm, source: Str, options: u8) -> Result<Regexp> {
    checked_expression(vm, source, options).map(|expression| wrap(vm, expression))
}

fn checked_expression(vm: &mut Vm, source: Str, options: u8) -> Result<Rc<Expression>> {
    const REMEMBERED: usize = 256;
    let shared = vm.state::<Shared>();
    let (bytes, encoding) = (source.bytes(vm), source.encoding());
    let key = (vm.hash_bytes(bytes), encoding, options);
    if let Some(known) = shared.get(vm).recent.get(&key).filter(|known| *known.source == *bytes) {
        return Ok(known.clone());
    }
    let expression = match source.validity(vm) {
        Validity::Broken => Err("invalid multibyte character".into()),
        _ => Expression::new(bytes, encoding, options)
            .and_then(|it| it.usual_program().map(drop).map(|()| Rc::new(it))),
    };
    let expression = expression.map_err(|reason| syntax_error(vm, &reason, bytes, encoding, options))?;
    // Oniguruma's own memory, roughly.
    vm.account(1024 + 16 * bytes.len());
    let recent = &mut shared.get_mut(vm).recent;
    if recent.len() == REMEMBERED {
        recent.clear();
    }
    recent.insert(key, expression.clone());
    Ok(expression)
}

fn try_convert(vm: &mut Vm, value: Value) -> Result<Option<Regexp>> {
    vm.try_coerce(value, "Regexp", symbol!("to_regexp"))
}

fn from_arguments(vm: &mut Vm, source: Value, options: Option<Value>) -> Result<Rc<Expression>> {
    let options = options.and_then(Value::non_nil);
    if let Some(original) = source.cast() {
        options.map(|_| crate::warning::warn(vm, "flags ignored")).transpose()?;
        return expression(vm, original).cloned();
    }
    let options = options.map_or(Ok(0), |options| to_options(vm, options))?;
    let source = vm.convert(source)?;
    checked_expression(vm, source, options)
}

fn to_options(vm: &mut Vm, value: Value) -> Result<u8> {
    if let Some(bits) = value.as_fixnum() {
        return Ok(bits as u8 & (MATCH_OPTIONS | FIXED_ENCODING | NO_ENCODING));
    }
    if let Some(letters) = value.cast::<Str>() {
        let add =
            |bits, given: &u8| Some(bits | OPTION_LETTERS.iter().find(|(letter, _)| letter == given)?.1);
        let bits = letters.bytes(vm).iter().try_fold(0, add);
        return bits
            .ok_or_else(|| error!(vm, ARGUMENT_ERROR, "unknown regexp option: {}", letters.lossy(vm)));
    }
    if value != Value::TRUE && value != Value::FALSE {
        let shown = vm.inspect(value)?;
        crate::warning::warn_verbose(vm, &format!("expected true or false as ignorecase: {shown}"))?;
    }
    Ok(if value.truthy() { IGNORE_CASE } else { 0 })
}

fn to_timeout(vm: &mut Vm, seconds: Value) -> Result<Option<Duration>> {
    match seconds.non_nil().map(|seconds| vm.convert::<f64>(seconds)).transpose()? {
        Some(number) if number > 0.0 => Ok(Some(Duration::from_nanos((number * 1e9) as u64))),
        Some(_) => {
            let shown = vm.inspect(seconds)?;
            raise!(vm, ARGUMENT_ERROR, "invalid timeout: {shown}")
        }
        None => Ok(None),
    }
}

fn initialize(
    vm: &mut Vm,
    this: Regexp,
    source: Value,
    options: Option<Value>,
    keywords: Keywords,
) -> Result<Regexp> {
    let [timeout] = keywords.only(vm, ["timeout"])?;
    let timeout = to_timeout(vm, timeout.unwrap_or_default())?;
    let expression = Some(from_arguments(vm, source, options)?);
    fill(vm, this, RegexpData { expression, timeout })
}

fn fill(vm: &mut Vm, this: Regexp, data: RegexpData) -> Result<Regexp> {
    vm.check_frozen(*this)?;
    if this.get(vm).expression.is_some() {
        raise!(vm, TYPE_ERROR, "already initialized regexp");
    }
    *this.get_mut(vm) = data;
    Ok(this)
}

fn equal(vm: &Vm, this: Regexp, other: Regexp) -> Result<bool> {
    let identity =
        |regexp| expression(vm, regexp).map(|it| (&it.source, it.options & !NO_ENCODING, it.encoding));
    Ok(this == other || identity(this)? == identity(other)?)
}

/// The names of a pattern's groups.
pub fn names(vm: &Vm, pattern: Pattern) -> Result<&[Name]> {
    let Pattern::Regexp(regexp) = pattern else { return Ok(&[]) };
    let expression = expression(vm, regexp)?;
    expression.names().map_err(|reason| expression.error(vm, &reason))
}

fn name_list(vm: &Vm, pattern: Pattern) -> Result<Array> {
    let encoding = match pattern {
        Pattern::Regexp(regexp) => regexp.get(vm).encoding(),
        Pattern::Text(text) => text.encoding(),
    };
    Ok(Array::collect(vm, names(vm, pattern)?.iter().map(|(name, _)| Str::encoded(vm, name, encoding))))
}

fn numbers_by_name(vm: &mut Vm, this: Regexp) -> Result<Hash> {
    let table = Hash::new(vm);
    for (index, name) in name_list(vm, Pattern::Regexp(this))?.iter().enumerate() {
        let numbers = names(vm, Pattern::Regexp(this))?[index].1.iter().map(|&number| Value::count(number));
        let numbers = Array::collect(vm, numbers);
        table.insert(vm, name, *numbers)?;
    }
    Ok(table)
}
