//! `Kernel#format` and `String#%`: reading a template and its directives.

mod float;
mod integer;

use bstr::ByteSlice;
use dashu_int::IBig;
use superrb_runtime::{
    ClassId, Encoding, Hash, MAX_LENGTH, Rest, Result, Str, Symbol, Unpacked, Value, Vm, error, raise, symbol,
};

use crate::string::{Text, snapshot};

pub fn install(vm: &mut Vm) {
    vm.builtins(ClassId::KERNEL).function("format sprintf", |vm: &mut Vm, _: Value, arguments: Rest| {
        let Some((&template, arguments)) = arguments.split_first() else {
            raise!(vm, ARGUMENT_ERROR, "too few arguments")
        };
        vm.convert(template).and_then(|template| format(vm, template, arguments))
    });
    vm.builtins(ClassId::STRING).method("%", |vm: &mut Vm, this: Str, argument: Value| {
        let Some(listed) = vm.try_array(argument)?.map(|listed| listed.copy(vm)) else {
            return format(vm, this, &[argument]);
        };
        let arguments = smallvec::SmallVec::<[Value; 8]>::from_slice(listed.as_slice(vm));
        let result = format(vm, this, &arguments);
        // The array keeps the arguments alive.
        std::hint::black_box(listed);
        result
    });
}

/// A directive's flags, width and precision.
#[derive(Clone, Copy, Default)]
struct Style {
    left: bool,
    zero: bool,
    plus: bool,
    space: bool,
    alternate: bool,
    width: Option<usize>,
    precision: Option<usize>,
}

impl Style {
    fn sign(self, negative: bool) -> &'static str {
        match self {
            _ if negative => "-",
            Self { plus: true, .. } => "+",
            Self { space: true, .. } => " ",
            _ => "",
        }
    }
}

/// A number as text. Padding other than spaces goes between its prefix and its digits.
struct Numeral {
    prefix: String,
    digits: String,
    filler: Option<u8>,
}

impl Numeral {
    fn capitalize(&mut self) {
        self.prefix.make_ascii_uppercase();
        self.digits.make_ascii_uppercase();
        self.filler.iter_mut().for_each(u8::make_ascii_uppercase);
    }
}

/// How the template has referred to its arguments so far. It must keep to one way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reference {
    /// This many have been taken in order.
    InOrder(usize),
    Numbered,
    Named,
}

struct Formatter<'a> {
    template: Str,
    offset: usize,
    arguments: &'a [Value],
    reference: Reference,
    out: Str,
}

/// `Kernel#format`.
pub fn format(vm: &mut Vm, template: Str, arguments: &[Value]) -> Result<Str> {
    crate::encoding::require_ascii_compatible(vm, template.encoding())?;
    let out = Str::with_capacity(vm, template.len() + 24, template.encoding());
    let mut formatter = Formatter {
        template: snapshot(vm, template),
        offset: 0,
        arguments,
        reference: Reference::InOrder(0),
        out,
    };
    while formatter.literal(vm)? {
        formatter.directive(vm)?;
    }
    let only_keywords = matches!(arguments, [only] if only.is::<Hash>());
    if matches!(formatter.reference, Reference::InOrder(taken) if taken < arguments.len()) && !only_keywords {
        const MESSAGE: &str = "too many arguments for format string";
        if vm.global(symbol!("$DEBUG"))?.truthy() {
            raise!(vm, ARGUMENT_ERROR, "{MESSAGE}");
        }
        crate::warning::warn_verbose(vm, MESSAGE)?;
    }
    Ok(out)
}

impl Formatter<'_> {
    fn peek(&self, vm: &Vm) -> Option<u8> {
        self.template.bytes(vm).get(self.offset).copied()
    }

    /// Copies the text up to the next `%`, and says whether there is one.
    fn literal(&mut self, vm: &mut Vm) -> Result<bool> {
        let found = self.template.bytes(vm)[self.offset..].find_byte(b'%');
        let range = self.offset..found.map_or(self.template.len(), |length| self.offset + length);
        self.offset = range.end + 1;
        if self.out.encoding() == self.template.encoding() {
            self.out.try_reserve(vm, range.len())?;
            self.out.push_from(vm, self.template, range);
        } else {
            self.out.append(vm, self.template.slice(vm, range))?;
        }
        Ok(found.is_some())
    }

    fn number(&mut self, vm: &Vm, what: &str) -> Result<usize> {
        let mut number = 0;
        while let Some(digit @ b'0'..=b'9') = self.peek(vm) {
            number = number * 10 + usize::from(digit - b'0');
            self.offset += 1;
            if number > MAX_LENGTH {
                raise!(vm, ARGUMENT_ERROR, "{what} too big");
            }
        }
        if self.peek(vm).is_none() {
            raise!(vm, ARGUMENT_ERROR, "malformed format string - %*[0-9]");
        }
        Ok(number)
    }

    fn argument(&self, vm: &Vm, index: usize) -> Result {
        self.arguments.get(index).copied().ok_or_else(|| error!(vm, ARGUMENT_ERROR, "too few arguments"))
    }

    fn next_argument(&mut self, vm: &Vm) -> Result {
        match self.reference {
            Reference::InOrder(taken) => {
                self.reference = Reference::InOrder(taken + 1);
                self.argument(vm, taken)
            }
            Reference::Numbered => raise!(vm, ARGUMENT_ERROR, "unnumbered(1) mixed with numbered"),
            Reference::Named => raise!(vm, ARGUMENT_ERROR, "unnumbered(1) mixed with named"),
        }
    }

    fn switch_to(&mut self, vm: &Vm, reference: Reference, describe: impl Fn() -> String) -> Result<()> {
        let earlier = match std::mem::replace(&mut self.reference, reference) {
            earlier if earlier == reference || earlier == Reference::InOrder(0) => return Ok(()),
            Reference::InOrder(taken) => format!("unnumbered({taken})"),
            Reference::Numbered => "numbered".into(),
            Reference::Named => "named".into(),
        };
        raise!(vm, ARGUMENT_ERROR, "{} after {earlier}", describe())
    }

    /// The argument for a `number` that a `$` follows.
    fn numbered_argument(&mut self, vm: &Vm, number: usize) -> Result {
        self.offset += 1;
        self.switch_to(vm, Reference::Numbered, || format!("numbered({number})"))?;
        let Some(index) = number.checked_sub(1) else {
            raise!(vm, ARGUMENT_ERROR, "invalid index - {number}$")
        };
        self.argument(vm, index)
    }

    fn named_argument(&mut self, vm: &mut Vm, closer: u8) -> Result {
        let rest = &self.template.bytes(vm)[self.offset - 1..];
        let Some(end) = rest.find_byte(closer) else {
            raise!(vm, ARGUMENT_ERROR, "malformed name - unmatched parenthesis")
        };
        let (name, opener) = (Symbol::new(&rest[1..end]), rest[0]);
        let spelled = || format!("{}{name}{}", char::from(opener), char::from(closer));
        self.offset += end;
        self.switch_to(vm, Reference::Named, || format!("named{}", spelled()))?;
        let table = if let [only] = *self.arguments { vm.try_hash(only)? } else { None };
        let Some(table) = table else { raise!(vm, ARGUMENT_ERROR, "one hash required") };
        if let Some(value) = table.get(vm, name.into())? {
            return Ok(value);
        }
        vm.call(*table, symbol!("default"), &[name.into()])?.non_nil().ok_or_else(|| {
            let error = error!(vm, KEY_ERROR, "key{} not found", spelled());
            error.with(vm, symbol!("__receiver"), table).with(vm, symbol!("__key"), name)
        })
    }

    /// The width or precision that a `*` stands for.
    fn starred(&mut self, vm: &mut Vm, what: &str) -> Result<i64> {
        let (start, number) = (self.offset, self.number(vm, what)?);
        let argument = if self.peek(vm) == Some(b'$') {
            self.numbered_argument(vm, number)?
        } else {
            self.offset = start;
            self.next_argument(vm)?
        };
        match vm.convert::<i64>(argument)? {
            size if size.unsigned_abs() > MAX_LENGTH as u64 => raise!(vm, ARGUMENT_ERROR, "{what} too big"),
            size => Ok(size),
        }
    }

    fn directive(&mut self, vm: &mut Vm) -> Result<()> {
        let (start, mut style, mut value, mut has_precision) = (self.offset, Style::default(), None, false);
        loop {
            let Some(byte) = self.peek(vm) else {
                if self.offset > start {
                    raise!(vm, ARGUMENT_ERROR, "malformed format string");
                }
                raise!(vm, ARGUMENT_ERROR, "incomplete format specifier; use %% (double %) instead");
            };
            self.offset += 1;
            let (mut width, mut chosen) = (None, None);
            match byte {
                b' ' | b'#' | b'+' | b'-' | b'0' if has_precision => {
                    raise!(vm, ARGUMENT_ERROR, "flag after precision")
                }
                b' ' | b'#' | b'+' | b'-' | b'0' if style.width.is_some() => {
                    raise!(vm, ARGUMENT_ERROR, "flag after width")
                }
                b' ' => style.space = true,
                b'#' => style.alternate = true,
                b'+' => style.plus = true,
                b'-' => style.left = true,
                b'0' => style.zero = true,
                b'1'..=b'9' => {
                    self.offset -= 1;
                    match (self.number(vm, "width")?, self.peek(vm)) {
                        (number, Some(b'$')) => chosen = Some(self.numbered_argument(vm, number)?),
                        (number, _) => width = Some(number as i64),
                    }
                }
                b'*' => width = Some(self.starred(vm, "width")?),
                b'.' if std::mem::replace(&mut has_precision, true) => {
                    raise!(vm, ARGUMENT_ERROR, "precision given twice")
                }
                b'.' if self.peek(vm) == Some(b'*') => {
                    self.offset += 1;
                    style.precision = usize::try_from(self.starred(vm, "precision")?).ok();
                }
                b'.' => style.precision = Some(self.number(vm, "precision")?),
                b'<' => chosen = Some(self.named_argument(vm, b'>')?),
                b'{' => {
                    return self
                        .named_argument(vm, b'}')
                        .and_then(|value| self.convert(vm, b's', style, value));
                }
                b'%' if self.offset - start > 1 => raise!(vm, ARGUMENT_ERROR, "invalid format character - %"),
                b'%' => return self.out.push_character(vm, b"%"),
                _ if b"diuxXobBfeEgGaAspc".contains(&byte) => {
                    let value = value.map_or_else(|| self.next_argument(vm), Ok)?;
                    return self.convert(vm, byte, style, value);
                }
                b'!'..=b'~' => raise!(vm, ARGUMENT_ERROR, "malformed format string - %{}", char::from(byte)),
                _ => raise!(vm, ARGUMENT_ERROR, "malformed format string"),
            }
            if chosen.is_some_and(|chosen| value.replace(chosen).is_some()) {
                raise!(vm, ARGUMENT_ERROR, "value given twice");
            }
            match width {
                Some(_) if style.width.is_some() => raise!(vm, ARGUMENT_ERROR, "width given twice"),
                Some(_) if has_precision => raise!(vm, ARGUMENT_ERROR, "width after precision"),
                Some(width) => {
                    (style.width, style.left) = (Some(width.unsigned_abs() as usize), style.left || width < 0)
                }
                None => {}
            }
        }
    }

    fn convert(&mut self, vm: &mut Vm, conversion: u8, style: Style, value: Value) -> Result<()> {
        let numeral = match conversion {
            b's' => return vm.to_s(value).and_then(|text| self.write_text(vm, text, style)),
            b'p' => return vm.inspect_string(value).and_then(|text| self.write_text(vm, text, style)),
            b'c' => {
                return self
                    .character(vm, value)
                    .and_then(|text| self.write_text(vm, text, Style { precision: None, ..style }));
            }
            b'f' if value.is_integer() || vm.is_a(value, ClassId::RATIONAL) => {
                let mut part = |name| vm.call(value, name, &[]).and_then(|part| vm.convert::<IBig>(part));
                float::exact(&part(symbol!("numerator"))?, &part(symbol!("denominator"))?, style)
            }
            b'f' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                let float = if value.as_float().is_some() {
                    value
                } else {
                    call_kernel(vm, symbol!("Float"), value)?
                };
                float::numeral(vm.convert(float)?, conversion, style)
            }
            _ => {
                let integer = match value.unpack() {
                    Unpacked::Fixnum(_) | Unpacked::BigInt(_) => value,
                    _ => call_kernel(vm, symbol!("Integer"), value)?,
                };
                integer::numeral(&vm.convert(integer)?, conversion, style)
            }
        };
        self.write_numeral(vm, &numeral, style)
    }

    fn character(&self, vm: &mut Vm, value: Value) -> Result<Str> {
        if !value.is_integer()
            && let Some(text) = vm.try_string(value)?
        {
            return Ok(text.slice(vm, 0..Text::of(vm, text).step(0).min(text.len())));
        }
        let (code, encoding) = match (vm.convert::<i64>(value)?, self.out.encoding()) {
            (..0, _) => raise!(vm, ARGUMENT_ERROR, "invalid character"),
            (code @ 0x80..=0xff, Encoding::UsAscii) => (code, Encoding::Binary),
            given => given,
        };
        Ok(Str::encoded(vm, &crate::encoding::character(vm, encoding, code)?, encoding))
    }

    fn fill(&self, vm: &mut Vm, byte: u8, count: usize) -> Result<()> {
        self.out.try_reserve(vm, count)?;
        (0..count).for_each(|_| self.out.push_bytes(vm, [byte]));
        Ok(())
    }

    fn write_text(&self, vm: &mut Vm, mut string: Str, style: Style) -> Result<()> {
        if let Some(end) = style.precision.and_then(|most| Text::of(vm, string).advance(0, most)) {
            string = string.slice(vm, 0..end);
        }
        let missing = style.width.map_or(0, |width| width.saturating_sub(Text::of(vm, string).length()));
        self.fill(vm, b' ', if style.left { 0 } else { missing })?;
        self.out.append(vm, string)?;
        self.fill(vm, b' ', if style.left { missing } else { 0 })
    }

    fn write_numeral(&self, vm: &mut Vm, numeral: &Numeral, style: Style) -> Result<()> {
        let length = numeral.prefix.len() + numeral.digits.len();
        let missing = style.width.unwrap_or(0).saturating_sub(length);
        let filler = numeral.filler.filter(|_| style.zero && !style.left);
        self.out.try_reserve(vm, length + missing)?;
        self.fill(vm, b' ', if style.left || filler.is_some() { 0 } else { missing })?;
        self.out.push_bytes(vm, &numeral.prefix);
        filler.map(|filler| self.fill(vm, filler, missing)).transpose()?;
        self.out.push_bytes(vm, &numeral.digits);
        self.fill(vm, b' ', if style.left { missing } else { 0 })
    }
}

fn call_kernel(vm: &mut Vm, function: Symbol, value: Value) -> Result {
    vm.call(*vm.class(ClassId::KERNEL), function, &[value])
}
