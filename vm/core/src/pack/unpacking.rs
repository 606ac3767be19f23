//! `String#unpack` and `#unpack1`.

use bstr::ByteSlice;
use dashu_int::IBig;
use superrb_runtime::{Array, Block, Encoding, IntoValue, Keywords, Result, Str, Value, Vm, error, raise};

use super::{Count, Kind, Padding, Template, digit_shift, transfer};

pub(super) fn unpack(vm: &mut Vm, this: Str, template: Str, keywords: Keywords, block: Block) -> Result {
    let values = read(vm, this, template, keywords, usize::MAX)?;
    if block.is_given() {
        values.iter().try_fold(Value::NIL, |nil, value| block.call(vm, &[value]).map(|_| nil))
    } else {
        Ok(*values)
    }
}

pub(super) fn unpack_first(
    vm: &mut Vm,
    this: Str,
    template: Str,
    keywords: Keywords,
) -> Result<Option<Value>> {
    Ok(read(vm, this, template, keywords, 1)?.get(0))
}

/// Follows the template until it has given `wanted` values.
fn read(vm: &mut Vm, source: Str, template: Str, keywords: Keywords, wanted: usize) -> Result<Array> {
    let [offset] = keywords.only(vm, ["offset"])?;
    let offset = match usize::try_from(offset.map_or(Ok(0), |offset| vm.convert::<i64>(offset))?) {
        Ok(offset) if offset <= source.len() => offset,
        Ok(_) => raise!(vm, ARGUMENT_ERROR, "offset outside of string"),
        Err(_) => raise!(vm, ARGUMENT_ERROR, "offset can't be negative"),
    };
    let mut template = Template::new(vm, template, "unpack");
    let mut unpacker = Unpacker { source, offset, values: Array::new(vm), wanted };
    while unpacker.values.len() < wanted
        && let Some((kind, count)) = template.next(vm)?
    {
        unpacker.directive(vm, kind, count)?;
    }
    Ok(unpacker.values)
}

struct Unpacker {
    source: Str,
    offset: usize,
    values: Array,
    wanted: usize,
}

impl Unpacker {
    fn directive(&mut self, vm: &mut Vm, kind: Kind, count: Count) -> Result<()> {
        let remaining = self.source.len() - self.offset;
        let (target, letter) = match kind {
            Kind::Forward => (self.offset.checked_add(count.or(remaining)), 'x'),
            Kind::Back => (self.offset.checked_sub(count.or(remaining)), 'X'),
            Kind::Position => (Some(if count == Count::Absent { 0 } else { count.or(remaining) }), '@'),
            Kind::Integer { .. } | Kind::Float(_) | Kind::Utf8 | Kind::Compressed => {
                return self.numbers(vm, kind, count);
            }
            _ => {
                let (text, taken) = text(vm, self.source, self.offset, kind, count)?;
                self.offset += taken;
                self.values.push(vm, text);
                return Ok(());
            }
        };
        let target = target.filter(|&target| target <= self.source.len());
        self.offset = target.ok_or_else(|| error!(vm, ARGUMENT_ERROR, "{letter} outside of string"))?;
        Ok(())
    }

    fn numbers(&mut self, vm: &mut Vm, kind: Kind, count: Count) -> Result<()> {
        let mut missing = count.or(usize::MAX).min(self.wanted - self.values.len());
        while missing > 0
            && let Some((value, taken)) = number(vm, &self.source.bytes(vm)[self.offset..], kind)?
        {
            self.values.push(vm, value);
            self.offset += taken;
            missing -= 1;
        }
        if count != Count::Star && matches!(kind, Kind::Integer { .. } | Kind::Float(_)) {
            self.values.try_reserve(vm, missing)?;
            self.values.resize(vm, self.values.len() + missing, Value::NIL);
        }
        Ok(())
    }
}

/// The number that `rest` starts with, and its size.
#[inline]
fn number(vm: &Vm, rest: &[u8], kind: Kind) -> Result<Option<(Value, usize)>> {
    Ok(match kind {
        Kind::Integer { layout, signed } => rest.get(..layout.size).map(|bytes| {
            let (bits, unused) = (layout.read(bytes), 64 - 8 * layout.size);
            (
                if signed { vm.integer((bits << unused) as i64 >> unused) } else { bits.into_value(vm) },
                layout.size,
            )
        }),
        Kind::Float(layout) => rest.get(..layout.size).map(|bytes| {
            let bits = layout.read(bytes);
            (
                vm.float(if layout.size == 4 {
                    f32::from_bits(bits as u32).into()
                } else {
                    f64::from_bits(bits)
                }),
                layout.size,
            )
        }),
        Kind::Utf8 => rest.first().map(|&lead| code_point(vm, lead, rest)).transpose()?,
        _ => rest.iter().position(u8::is_ascii).map(|last| {
            (
                vm.big_integer(
                    rest[..=last].iter().fold(IBig::ZERO, |value, byte| (value << 7) + (byte & 0x7f)),
                ),
                last + 1,
            )
        }),
    })
}

fn code_point(vm: &Vm, lead: u8, rest: &[u8]) -> Result<(Value, usize)> {
    let size = match lead.leading_ones() as usize {
        0 => return Ok((Value::count(lead.into()), 1)),
        size @ 2..=6 if size > rest.len() => {
            raise!(
                vm,
                ARGUMENT_ERROR,
                "malformed UTF-8 character (expected {size} bytes, given {} bytes)",
                rest.len()
            )
        }
        size @ 2..=6 if rest[1..size].iter().all(|byte| byte & 0xc0 == 0x80) => size,
        _ => raise!(vm, ARGUMENT_ERROR, "malformed UTF-8 character"),
    };
    let code = rest[1..size]
        .iter()
        .fold(usize::from(lead & 0x7f >> size), |code, byte| code << 6 | usize::from(byte & 0x3f));
    if code < (1 << (5 * size - 4)).max(0x80) {
        raise!(vm, ARGUMENT_ERROR, "redundant UTF-8 sequence");
    }
    Ok((Value::count(code), size))
}

/// The string that a directive reads at `offset`, and how many bytes it takes.
fn text(vm: &Vm, source: Str, offset: usize, kind: Kind, count: Count) -> Result<(Str, usize)> {
    let rest = &source.bytes(vm)[offset..];
    let (bytes, taken) = match kind {
        Kind::Bytes(padding) => {
            let field = &rest[..count.or(rest.len()).min(rest.len())];
            let length = match padding {
                Padding::Zeros => field.len(),
                Padding::Spaces => field.rfind_not_byteset(b" \0").map_or(0, |last| last + 1),
                Padding::Terminator => field.find_byte(0).unwrap_or(field.len()),
            };
            let text = source.slice(vm, offset..offset + length);
            text.set_encoding(Encoding::Binary);
            let stops_early = padding == Padding::Terminator && count == Count::Star;
            return Ok((text, if stops_early { field.len().min(length + 1) } else { field.len() }));
        }
        Kind::Digits { bits, high_first } => {
            let length = count.or(usize::MAX).min(rest.len() * 8 / bits);
            crate::string::check_size(vm, length)?;
            let value = |index: usize| {
                rest[index * bits / 8] >> digit_shift(index, bits, high_first) & ((1 << bits) - 1)
            };
            (
                (0..length).map(|index| b"0123456789abcdef"[usize::from(value(index))]).collect(),
                (length * bits).div_ceil(8),
            )
        }
        Kind::Base64 if count == Count::Exactly(0) => (
            transfer::from_strict_base64(rest).ok_or_else(|| error!(vm, ARGUMENT_ERROR, "invalid base64"))?,
            rest.len(),
        ),
        Kind::Base64 => (transfer::from_base64(rest), rest.len()),
        Kind::Uuencoded => transfer::from_uuencoded(rest),
        _ => (transfer::from_quoted_printable(rest), rest.len()),
    };
    let is_text = matches!(kind, Kind::Digits { .. } | Kind::QuotedPrintable) && bytes.is_ascii();
    Ok((crate::string::build(vm, &bytes, if is_text { Encoding::UsAscii } else { Encoding::Binary })?, taken))
}
