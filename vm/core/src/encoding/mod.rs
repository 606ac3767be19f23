//! The `Encoding` class, and the process's default encodings.

mod repair;
pub mod repertoire;
mod transcoding;

use superrb_bytecode::{CharacterBytes, Form};
use superrb_runtime::{
    Array, ClassId, Encoding, FromValue, Hash, Native, NativeData, Result, Str, Symbol, Tracer, Value, Vm,
    error, raise,
};

use crate::regexp::Regexp;
use crate::string::snapshot;

/// The state of an `Encoding` object.
struct Label(Encoding);

impl NativeData for Label {
    fn type_name() -> &'static str {
        "Encoding"
    }

    fn trace(&self, _: &mut Tracer) {}
}

struct Encodings {
    /// The object for each encoding, by its number.
    objects: Vec<Value>,
    external: Encoding,
    internal: Option<Encoding>,
}

impl Default for Encodings {
    fn default() -> Self {
        Self { objects: Vec::new(), external: Encoding::Utf8, internal: None }
    }
}

impl NativeData for Encodings {
    fn type_name() -> &'static str {
        "encodings"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.objects.iter().copied());
    }
}

/// The receiver of one of `Encoding`'s methods.
struct This(Encoding);

impl FromValue for This {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        Ok(Self(vm.convert::<Native<Label>>(value)?.get(vm).0))
    }
}

/// The names that stand for whichever encoding has some role.
const ROLES: [&str; 4] = ["locale", "external", "filesystem", "internal"];

pub fn install(vm: &mut Vm) {
    let class = vm.class(ClassId::ENCODING);
    let objects = Encoding::ALL.iter().map(|&encoding| {
        let object = *Native::new(vm, class, Label(encoding));
        object.freeze();
        for name in encoding.names().filter(|name| !name.starts_with(|first: char| first.is_ascii_digit())) {
            let mut constant = name.replace(['-', '.'], "_");
            for capitals in [1, constant.len()] {
                constant[..capitals].make_ascii_uppercase();
                class.set_constant(vm, Symbol::new(&constant), object);
            }
        }
        object
    });
    let objects = objects.collect();
    vm.state::<Encodings>().get_mut(vm).objects = objects;
    vm.builtins_of(class)
        .without_new()
        .undefine("clone")
        .singleton("list", |vm: &mut Vm, _: Value| {
            let encodings = vm.state::<Encodings>();
            Array::from_slice(vm, &encodings.get(vm).objects)
        })
        .singleton("name_list", |vm: &mut Vm, _: Value| {
            name_array(vm, Encoding::ALL.iter().flat_map(|encoding| encoding.names()).chain(ROLES))
        })
        .singleton("aliases", aliases)
        .singleton("find", find)
        .singleton("compatible?", compatible)
        .singleton("locale_charmap", |vm: &mut Vm, _: Value| ascii(vm, Encoding::Utf8.name()))
        .singleton("default_external", |vm: &mut Vm, _: Value| {
            in_role(vm, b"external").map(|each| encoding_value(vm, each))
        })
        .singleton("default_internal", |vm: &mut Vm, _: Value| {
            default_internal(vm).map(|each| encoding_value(vm, each))
        })
        .singleton("default_external=", set_default_external)
        .singleton("default_internal=", set_default_internal)
        .method("name to_s", |vm: &mut Vm, This(this): This| snapshot(vm, ascii(vm, this.name())))
        .method("names", |vm: &mut Vm, This(this): This| {
            let roles: Vec<_> =
                ROLES.into_iter().filter(|role| in_role(vm, role.as_bytes()) == Some(this)).collect();
            name_array(vm, this.names().chain(roles))
        })
        .method("inspect", |vm: &mut Vm, This(this): This| {
            let note = if this.form() == Form::Dummy { " (dummy)" } else { "" };
            ascii(vm, &format!("#<Encoding:{}{note}>", this.description()))
        })
        .method("dummy?", |_: &mut Vm, This(this): This| this.form() == Form::Dummy)
        .method("ascii_compatible?", |_: &mut Vm, This(this): This| this.is_ascii_compatible());
    repair::install(vm);
    transcoding::install(vm);
}

/// A US-ASCII string.
pub fn ascii(vm: &Vm, text: &str) -> Str {
    Str::encoded(vm, text.as_bytes(), Encoding::UsAscii)
}

/// A frozen US-ASCII string.
pub(crate) fn frozen_ascii(vm: &Vm, text: &str) -> Str {
    let string = ascii(vm, text);
    string.freeze();
    string
}

/// The object that stands for `encoding`.
pub fn encoding_value(vm: &mut Vm, encoding: Encoding) -> Value {
    vm.state::<Encodings>().get(vm).objects[encoding as usize]
}

/// The encoding that an `Encoding` object or a name stands for. An unset role stands for binary.
pub fn to_encoding(vm: &mut Vm, value: Value) -> Result<Encoding> {
    match look_up(vm, value)? {
        Ok(encoding) => Ok(encoding),
        Err(name) if is_internal(vm, name) => Ok(Encoding::Binary),
        Err(name) => raise!(vm, ARGUMENT_ERROR, "unknown encoding name - {}", name.lossy(vm)),
    }
}

/// As [`to_encoding`], but gives back a name that no encoding has.
fn look_up(vm: &mut Vm, value: Value) -> Result<std::result::Result<Encoding, Str>> {
    if let Some(label) = value.cast::<Native<Label>>() {
        return Ok(Ok(label.get(vm).0));
    }
    let name = vm.convert::<Str>(value)?;
    let role = || name.bytes(vm).to_ascii_lowercase();
    Ok(Encoding::named(name.bytes(vm)).ok_or_else(role).or_else(|role| in_role(vm, &role).ok_or(name)))
}

fn is_internal(vm: &Vm, name: Str) -> bool {
    name.bytes(vm).eq_ignore_ascii_case(b"internal")
}

fn in_role(vm: &mut Vm, role: &[u8]) -> Option<Encoding> {
    match role {
        b"locale" => Some(Encoding::Utf8),
        b"external" | b"filesystem" => Some(default_external(vm)),
        b"internal" => default_internal(vm),
        _ => None,
    }
}

pub fn default_external(vm: &mut Vm) -> Encoding {
    vm.state::<Encodings>().get(vm).external
}

pub fn default_internal(vm: &mut Vm) -> Option<Encoding> {
    vm.state::<Encodings>().get(vm).internal
}

/// The encoding of what `inspect` gives.
pub fn inspection_encoding(vm: &mut Vm) -> Encoding {
    let preferred = default_internal(vm).unwrap_or_else(|| default_external(vm));
    if preferred.is_ascii_compatible() { preferred } else { Encoding::UsAscii }
}

pub fn require_ascii_compatible(vm: &Vm, encoding: Encoding) -> Result<()> {
    if !encoding.is_ascii_compatible() {
        raise!(vm, COMPATIBILITY_ERROR, "ASCII incompatible encoding: {}", encoding.name());
    }
    Ok(())
}

/// The character with this code, or the `RangeError` that `Integer#chr` raises.
#[inline]
pub fn character(vm: &Vm, encoding: Encoding, code: i64) -> Result<CharacterBytes> {
    let small = u32::try_from(code).ok();
    small.and_then(|code| encoding.encode(code)).ok_or_else(|| match encoding.form() {
        form if small.is_none() || matches!(form, Form::Byte | Form::SevenBit) => {
            error!(vm, RANGE_ERROR, "{code} out of char range")
        }
        _ => error!(vm, RANGE_ERROR, "invalid codepoint 0x{code:X} in {}", encoding.name()),
    })
}

fn name_array(vm: &Vm, names: impl Iterator<Item = &'static str>) -> Array {
    Array::collect(vm, names.map(|name| snapshot(vm, ascii(vm, name))))
}

fn aliases(vm: &mut Vm, _: Value) -> Result<Hash> {
    let roles: Vec<_> =
        ROLES.into_iter().filter_map(|role| Some((role, in_role(vm, role.as_bytes())?))).collect();
    let fixed =
        Encoding::ALL.iter().flat_map(|&encoding| encoding.names().skip(1).map(move |name| (name, encoding)));
    let aliases = Hash::new(vm);
    for (alias, encoding) in fixed.chain(roles) {
        aliases.insert(vm, *ascii(vm, alias), *snapshot(vm, ascii(vm, encoding.name())))?;
    }
    Ok(aliases)
}

fn find(vm: &mut Vm, _: Value, name: Value) -> Result {
    match look_up(vm, name)? {
        Ok(encoding) => Ok(encoding_value(vm, encoding)),
        Err(name) if is_internal(vm, name) => Ok(Value::NIL),
        Err(name) => to_encoding(vm, *name).map(|encoding| encoding_value(vm, encoding)),
    }
}

fn compatible(vm: &mut Vm, _: Value, first: Value, second: Value) -> Option<Value> {
    let encoding_of = |value: Value| {
        None.or_else(|| value.cast().map(Str::encoding))
            .or_else(|| value.as_symbol().map(|name| crate::symbol::to_string(vm, name).encoding()))
            .or_else(|| value.cast::<Regexp>().map(|regexp| regexp.get(vm).encoding()))
            .or_else(|| value.cast::<Native<Label>>().map(|label| label.get(vm).0))
    };
    let (own, theirs) = (encoding_of(first)?, encoding_of(second)?);
    let joint = match (first.cast::<Str>(), second.cast::<Str>()) {
        (Some(first), Some(second)) => first.joint_encoding(vm, second)?,
        (_, second) if own == theirs || second.is_some_and(Str::is_empty) => own,
        _ if !own.is_ascii_compatible() || !theirs.is_ascii_compatible() => return None,
        (_, None) if theirs == Encoding::UsAscii => own,
        (None, _) if own == Encoding::UsAscii => theirs,
        (first, second) => first.or(second).filter(|string| string.is_ascii(vm)).map(|_| theirs)?,
    };
    Some(encoding_value(vm, joint))
}

fn set_default_external(vm: &mut Vm, _: Value, value: Value) -> Result {
    crate::warning::warn_verbose(vm, "setting Encoding.default_external")?;
    if value.is_nil() {
        raise!(vm, ARGUMENT_ERROR, "default external can not be nil");
    }
    let encoding = to_encoding(vm, value)?;
    vm.state::<Encodings>().get_mut(vm).external = encoding;
    Ok(value)
}

fn set_default_internal(vm: &mut Vm, _: Value, value: Value) -> Result {
    crate::warning::warn_verbose(vm, "setting Encoding.default_internal")?;
    let encoding = value.non_nil().map(|value| to_encoding(vm, value)).transpose()?;
    vm.state::<Encodings>().get_mut(vm).internal = encoding;
    Ok(value)
}
