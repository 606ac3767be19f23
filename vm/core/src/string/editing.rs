//! Joining, repeating, padding and reversing strings.

use superrb_runtime::{ClassId, Encoding, Rest, Result, Str, Unfrozen, Unpacked, Value, Vm, raise};

use super::{Text, build, check_size, slicing};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("+", join)
        .method("*", repeat)
        .method("<<", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, suffix: Value| append(vm, this, suffix))
        .method("concat", concatenate)
        .method("append_as_bytes", append_as_bytes)
        .method("prepend", prepend)
        .method("insert", insert)
        .method("clear", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>| {
            this.keep(vm, 0..0);
            this
        })
        .method("ljust", |vm: &mut Vm, this: Str, width: i64, fill: Option<Str>| {
            pad(vm, this, width, fill, |_| 0)
        })
        .method("rjust", |vm: &mut Vm, this: Str, width: i64, fill: Option<Str>| {
            pad(vm, this, width, fill, |all| all)
        })
        .method("center", |vm: &mut Vm, this: Str, width: i64, fill: Option<Str>| {
            pad(vm, this, width, fill, |all| all / 2)
        })
        .method("reverse", reverse)
        .method("reverse!", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>| {
            let reversed = reverse(vm, this);
            this.replace(vm, reversed);
            this
        });
}

fn join(vm: &mut Vm, this: Str, other: Str) -> Result<Str> {
    check_size(vm, this.len() + other.len())?;
    let sum = Str::with_capacity(vm, this.len() + other.len(), this.encoding());
    sum.append(vm, this)?;
    sum.append(vm, other)?;
    Ok(sum)
}

fn repeat(vm: &mut Vm, this: Str, times: i64) -> Result<Str> {
    let Ok(times) = usize::try_from(times) else { raise!(vm, ARGUMENT_ERROR, "negative argument") };
    let size = this.len().saturating_mul(times);
    check_size(vm, size)?;
    let result = Str::with_capacity(vm, size.min(1 << 16), this.encoding());
    if size > 0 {
        result.try_reserve(vm, size)?;
        result.append(vm, this)?;
    }
    while result.len() < size {
        result.push_from(vm, result, 0..result.len().min(size - result.len()));
    }
    Ok(result)
}

fn append(vm: &mut Vm, this: Str, suffix: Value) -> Result<Str> {
    if suffix.is_integer() {
        append_code(vm, this, suffix)?;
    } else {
        let suffix = vm.convert(suffix)?;
        this.append(vm, suffix)?;
    }
    Ok(this)
}

fn append_code(vm: &mut Vm, this: Str, code: Value) -> Result<()> {
    let Some(number) = code.as_fixnum() else { raise!(vm, RANGE_ERROR, "bignum out of char range") };
    if this.encoding() == Encoding::UsAscii && (0x80..=0xff).contains(&number) {
        this.set_encoding(Encoding::Binary);
    }
    let character = crate::encoding::character(vm, this.encoding(), number)?;
    this.push_character(vm, &character)
}

/// Joins `parts` first, since the receiver may be among them.
fn gather(vm: &mut Vm, this: Str, parts: &[Value]) -> Result<Str> {
    parts
        .iter()
        .try_fold(Str::with_capacity(vm, 32, this.encoding()), |joined, &part| append(vm, joined, part))
}

fn concatenate(vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, parts: Rest) -> Result<Str> {
    let suffix = if let [only] = *parts { only } else { *gather(vm, this, &parts)? };
    append(vm, this, suffix)
}

fn append_as_bytes(vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, parts: Rest) -> Result<Str> {
    let mut bytes = smallvec::SmallVec::<[u8; 64]>::new();
    for &part in parts.iter() {
        match part.unpack() {
            Unpacked::String(string) => bytes.extend_from_slice(string.bytes(vm)),
            _ if part.is_integer() => bytes.push(slicing::low_byte(vm, part)?),
            _ => raise!(
                vm,
                TYPE_ERROR,
                "wrong argument type {} (expected String or Integer)",
                vm.class_name_of(part)
            ),
        }
    }
    this.try_reserve(vm, bytes.len())?;
    this.push_bytes(vm, bytes);
    Ok(this)
}

fn prepend(vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, parts: Rest) -> Result<Str> {
    let prefix = Str::with_capacity(vm, 32, this.encoding());
    for &part in parts.iter() {
        let part = vm.convert(part)?;
        prefix.append(vm, part)?;
    }
    slicing::overwrite(vm, this, 0..0, prefix)?;
    Ok(this)
}

fn insert(vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, index: i64, other: Str) -> Result<Str> {
    let place = if index == -1 {
        Some(this.len())
    } else {
        Text::of(vm, this).offset_of(index + i64::from(index < 0))
    };
    let Some(place) = place else {
        raise!(vm, INDEX_ERROR, "index {} out of string", index + i64::from(index < 0))
    };
    slicing::overwrite(vm, this, place..place, other)?;
    Ok(this)
}

/// Pads to `width` characters. Of all the padding, `on_left` says how much goes first.
fn pad(vm: &mut Vm, this: Str, width: i64, fill: Option<Str>, on_left: fn(usize) -> usize) -> Result<Str> {
    let encoding = fill.map_or(Ok(this.encoding()), |fill| this.compatible_encoding(vm, fill))?;
    let space = crate::encoding::character(vm, encoding, b' '.into())?;
    let fill = fill.map_or(Text::new(&space, encoding), |fill| Text::of(vm, fill));
    let period = fill.length();
    if period == 0 {
        raise!(vm, ARGUMENT_ERROR, "zero width padding");
    }
    let missing = usize::try_from(width).unwrap_or(0).saturating_sub(Text::of(vm, this).length());
    if missing == 0 {
        return Ok(this.copy(vm));
    }
    check_size(vm, (missing / period).saturating_mul(fill.len()))?;
    let padding = |count: usize| {
        let size = count / period * fill.len() + fill.advance(0, count % period).unwrap_or(0);
        fill.bytes.iter().copied().cycle().take(size)
    };
    let mut bytes = Vec::with_capacity(this.len() + missing);
    bytes.extend(padding(on_left(missing)));
    bytes.extend_from_slice(this.bytes(vm));
    bytes.extend(padding(missing - on_left(missing)));
    build(vm, &bytes, encoding)
}

fn reverse(vm: &mut Vm, this: Str) -> Str {
    let (text, reversed) = (Text::of(vm, this), this.copy(vm));
    if text.is_single_byte() {
        reversed.bytes_mut(vm).reverse();
        return reversed;
    }
    let mut bytes = vec![0; text.len()];
    for character in text.characters() {
        bytes[text.len() - character.end..text.len() - character.start]
            .copy_from_slice(&text.bytes[character.range()]);
    }
    Str::encoded(vm, &bytes, text.encoding)
}
