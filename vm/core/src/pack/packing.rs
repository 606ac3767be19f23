//! `Array#pack`.

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use smallvec::SmallVec;
use superrb_runtime::{Array, Encoding, Keywords, Result, Str, Value, Vm, error, raise};

use super::{Count, Kind, Padding, Template, digit_shift, transfer};

struct Packer {
    items: Array,
    taken: usize,
    out: Str,
}

pub(super) fn pack(vm: &mut Vm, items: Array, template: Str, keywords: Keywords) -> Result<Str> {
    let [buffer] = keywords.only(vm, ["buffer"])?;
    let buffer = buffer.and_then(Value::non_nil);
    let out = match buffer.map(|buffer| buffer.cast::<Str>().ok_or(buffer)) {
        Some(Ok(buffer)) => vm.check_frozen(*buffer).map(|()| buffer)?,
        Some(Err(other)) => raise!(vm, TYPE_ERROR, "buffer must be String, not {}", vm.class_name_of(other)),
        None => Str::with_capacity(vm, 32, Encoding::Binary),
    };
    let (mut template, mut packer) = (Template::new(vm, template, "pack"), Packer { items, taken: 0, out });
    let mut encoding = Encoding::UsAscii;
    while let Some((kind, count)) = template.next(vm)? {
        encoding = match (kind, encoding) {
            (Kind::Utf8, Encoding::UsAscii) | (_, Encoding::Utf8) => Encoding::Utf8,
            (Kind::Base64 | Kind::Uuencoded | Kind::QuotedPrintable, _) => encoding,
            _ => Encoding::Binary,
        };
        packer.directive(vm, kind, count)?;
    }
    if encoding != Encoding::Binary {
        out.set_encoding(encoding);
    }
    Ok(out)
}

impl Packer {
    fn item(&mut self, vm: &Vm) -> Result {
        self.taken += 1;
        self.items.get(self.taken - 1).ok_or_else(|| error!(vm, ARGUMENT_ERROR, "too few arguments"))
    }

    /// The next item as a string, for a directive that takes nil for an empty one.
    fn text(&mut self, vm: &mut Vm) -> Result<Str> {
        let item = self.item(vm)?;
        if item.is_nil() { Ok(Str::new(vm, "")) } else { vm.convert(item) }
    }

    fn write(&self, vm: &mut Vm, bytes: &[u8]) -> Result<()> {
        self.out.try_reserve(vm, bytes.len())?;
        self.out.push_bytes(vm, bytes);
        Ok(())
    }

    fn pad(&self, vm: &mut Vm, count: usize, filler: u8) -> Result<()> {
        self.out.try_reserve(vm, count)?;
        self.out.resize(vm, self.out.len() + count, filler);
        Ok(())
    }

    fn directive(&mut self, vm: &mut Vm, kind: Kind, count: Count) -> Result<()> {
        match kind {
            Kind::Integer { .. } | Kind::Float(_) | Kind::Utf8 | Kind::Compressed => {
                (0..count.or(self.items.len().saturating_sub(self.taken))).try_for_each(|_| {
                    let bytes = self.item(vm).and_then(|item| number(vm, kind, item))?;
                    self.write(vm, &bytes)
                })
            }
            Kind::Bytes(padding) => {
                let text = self.text(vm)?;
                let width = count.or(text.len() + usize::from(padding == Padding::Terminator));
                let copied = width.min(text.len());
                self.out.try_reserve(vm, width)?;
                self.out.push_from(vm, text, 0..copied);
                self.pad(vm, width - copied, if padding == Padding::Spaces { b' ' } else { 0 })
            }
            Kind::Digits { bits, high_first } => {
                let text = self.text(vm)?;
                let wanted = count.or(text.len());
                let digits = &text.bytes(vm)[..wanted.min(text.len())];
                let mut bytes = vec![0; (digits.len() * bits).div_ceil(8)];
                for (index, &digit) in digits.iter().enumerate() {
                    let value =
                        if bits == 4 && digit.is_ascii_alphabetic() { (digit & 15) + 9 } else { digit };
                    bytes[index * bits / 8] |=
                        (value & ((1 << bits) - 1)) << digit_shift(index, bits, high_first);
                }
                // Ruby pads missing bits as if each were half a byte.
                let missing = if bits == 1 {
                    (wanted - digits.len()).div_ceil(2)
                } else {
                    wanted.div_ceil(2) - bytes.len()
                };
                self.write(vm, &bytes)?;
                self.pad(vm, missing, 0)
            }
            Kind::Base64 | Kind::Uuencoded | Kind::QuotedPrintable => {
                let item = self.item(vm)?;
                let (text, encode): (Str, fn(&[u8], usize) -> _) = match kind {
                    Kind::Base64 => (vm.convert(item)?, transfer::to_base64),
                    Kind::Uuencoded => (vm.convert(item)?, transfer::to_uuencoded),
                    _ => (vm.to_s(item)?, transfer::to_quoted_printable),
                };
                let encoded = encode(text.bytes(vm), count.or(1));
                self.write(vm, &encoded)
            }
            Kind::Forward => self.pad(vm, count.or(0), 0),
            Kind::Back => {
                let Some(length) = self.out.len().checked_sub(count.or(0)) else {
                    raise!(vm, ARGUMENT_ERROR, "X outside of string")
                };
                self.out.keep(vm, 0..length);
                Ok(())
            }
            Kind::Position => {
                self.out.keep(vm, 0..count.or(0));
                self.pad(vm, count.or(0) - self.out.len(), 0)
            }
        }
    }
}

fn number(vm: &mut Vm, kind: Kind, item: Value) -> Result<SmallVec<[u8; 8]>> {
    Ok(match kind {
        Kind::Integer { layout, .. } => {
            let low_bits = |vm: &mut Vm| Ok(vm.convert::<IBig>(item)? & u64::MAX);
            layout.write(item.as_fixnum().map_or_else(|| low_bits(vm), |small| Ok(small as u64))?).collect()
        }
        Kind::Float(layout) => {
            let float = vm.convert::<f64>(item)?;
            layout
                .write(if layout.size == 4 { (float as f32).to_bits().into() } else { float.to_bits() })
                .collect()
        }
        Kind::Utf8 => match vm.to_integer(item).and_then(|code| vm.convert::<i64>(code))? {
            code @ 0..0x80 => std::iter::once(code as u8).collect(),
            // This is the first UTF-8, which has surrogates and goes up to six bytes.
            code @ 0x80..0x8000_0000 => {
                let trailing = (code.ilog2() - 1) / 5;
                let lead = (0xff80 >> trailing | code >> (6 * trailing)) as u8;
                std::iter::once(lead)
                    .chain((0..trailing).rev().map(|place| 0x80 | (code >> (6 * place)) as u8 & 0x3f))
                    .collect()
            }
            _ => raise!(vm, RANGE_ERROR, "pack(U): value out of range"),
        },
        _ => {
            let Ok(value) = UBig::try_from(vm.convert::<IBig>(item)?) else {
                raise!(vm, ARGUMENT_ERROR, "can't compress negative numbers");
            };
            let septet =
                |place: usize| (0..7).fold(0, |bits, bit| bits | u8::from(value.bit(7 * place + bit)) << bit);
            (0..value.bit_len().div_ceil(7).max(1))
                .rev()
                .map(|place| septet(place) | u8::from(place > 0) << 7)
                .collect()
        }
    })
}
