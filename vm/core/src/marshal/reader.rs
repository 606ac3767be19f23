//! From Marshal's bytes to objects. No count in the input is trusted: memory grows only as bytes arrive.

use dashu_int::{IBig, UBig};
use superrb_runtime::{
    Allocator, Array, ClassId, Encoding, Hash, Module, Result, Str, Symbol, Value, Vm, error, raise, symbol,
};

use super::{FIELD_PREFIX, VERSION, tag};

struct Reader {
    marshal: Value,
    /// A string, or an object with `getbyte` and `read`.
    source: Value,
    position: usize,
    symbols: Vec<Symbol>,
    objects: Array,
    visitor: Option<Value>,
    freeze: bool,
}

/// What the records before an object's own have said about it.
#[derive(Clone, Copy, Default)]
struct Prefix {
    has_variables: bool,
    class: Option<Module>,
    by_identity: bool,
    modules: Option<Array>,
}

pub(super) fn read(vm: &mut Vm, marshal: Value, source: Value, visitor: Value, freeze: bool) -> Result {
    let mut reader = Reader {
        marshal,
        source,
        position: 0,
        symbols: Vec::new(),
        objects: Array::new(vm),
        visitor: visitor.non_nil(),
        freeze,
    };
    let (major, minor) = (reader.byte(vm)?, reader.byte(vm)?);
    if major != VERSION[0] || minor > VERSION[1] {
        raise!(
            vm,
            TYPE_ERROR,
            "incompatible marshal file format (can't be read)\n\tformat version 4.8 required; {major}.{minor} given"
        );
    }
    reader.value(vm)
}

impl Reader {
    fn byte(&mut self, vm: &mut Vm) -> Result<u8> {
        let Some(text) = self.source.cast::<Str>() else {
            let byte = vm.call(self.source, symbol!("getbyte"), &[])?.as_fixnum();
            return byte.map(|byte| byte as u8).ok_or_else(|| error!(vm, EOF_ERROR, "end of file reached"));
        };
        self.position += 1;
        text.bytes(vm)
            .get(self.position - 1)
            .copied()
            .ok_or_else(|| error!(vm, ARGUMENT_ERROR, "marshal data too short"))
    }

    fn number(&mut self, vm: &mut Vm) -> Result<i64> {
        let first = i64::from(self.byte(vm)? as i8);
        if first.abs() > 4 {
            return Ok(first - 5 * first.signum());
        }
        let mut bytes = (first >> 63).to_le_bytes();
        for byte in &mut bytes[..first.unsigned_abs() as usize] {
            *byte = self.byte(vm)?;
        }
        Ok(i64::from_le_bytes(bytes))
    }

    fn count(&mut self, vm: &mut Vm) -> Result<usize> {
        self.number(vm)?.try_into().map_err(|_| error!(vm, ARGUMENT_ERROR, "negative length in marshal data"))
    }

    /// Reads a count of units, and then that many, as a new binary string.
    fn bytes(&mut self, vm: &mut Vm, unit: usize) -> Result<Str> {
        let length = self.count(vm)? * unit;
        let (text, start) = match self.source.cast::<Str>() {
            Some(text) => (Some(text), self.position),
            None => (vm.call(self.source, symbol!("read"), &[Value::count(length)])?.cast(), 0),
        };
        self.position += length;
        let bytes = text.and_then(|text| text.bytes(vm).get(start..start + length));
        bytes
            .map(|bytes| Str::encoded(vm, bytes, Encoding::Binary))
            .ok_or_else(|| error!(vm, ARGUMENT_ERROR, "marshal data too short"))
    }

    fn symbol(&mut self, vm: &mut Vm) -> Result<Symbol> {
        let (has_variables, tag) = match self.byte(vm)? {
            tag::WITH_VARIABLES => (true, self.byte(vm)?),
            tag => (false, tag),
        };
        self.symbol_after(vm, tag, has_variables)
    }

    fn symbol_after(&mut self, vm: &mut Vm, tag: u8, has_variables: bool) -> Result<Symbol> {
        vm.check_native_stack()?;
        match tag {
            tag::SYMBOL => {
                let text = self.bytes(vm, 1)?;
                let name = text.to_symbol(vm);
                self.symbols.push(name);
                if has_variables {
                    self.variables(vm, *text)?;
                }
                Ok(name)
            }
            tag::SYMBOL_LINK => {
                let index = self.count(vm)?;
                self.symbols.get(index).copied().ok_or_else(|| error!(vm, ARGUMENT_ERROR, "bad symbol"))
            }
            _ => raise!(vm, ARGUMENT_ERROR, "dump format error for symbol({tag:#x})"),
        }
    }

    /// The module at `path`, which must be a class or not as `is_class` says.
    fn resolve(&mut self, vm: &mut Vm, path: Symbol, is_class: Option<bool>) -> Result<Module> {
        let module = match vm.constant_at(&path.to_string()) {
            Err(error) if error.is_a(vm, ClassId::NAME_ERROR) => {
                raise!(vm, ARGUMENT_ERROR, "undefined class/module {path}")
            }
            found => found?.cast::<Module>(),
        };
        let kind = if is_class == Some(false) { "module" } else { "class" };
        let module = module.filter(|module| is_class.is_none_or(|is_class| is_class == module.is_class()));
        module.ok_or_else(|| error!(vm, ARGUMENT_ERROR, "{path} does not refer to {kind}"))
    }

    fn module(&mut self, vm: &mut Vm, is_class: bool) -> Result<Module> {
        let path = self.symbol(vm)?;
        self.resolve(vm, path, Some(is_class))
    }

    fn variables(&mut self, vm: &mut Vm, object: Value) -> Result<()> {
        for _ in 0..self.count(vm)? {
            let name = self.symbol(vm)?;
            let is_encoding = name == symbol!("E") || name == symbol!("encoding");
            let value = if is_encoding { self.record(vm, Prefix::default())? } else { self.value(vm)? };
            match (object.cast::<Str>(), object.cast::<Hash>()) {
                (Some(text), _) if name == symbol!("E") => {
                    text.set_encoding(if value.truthy() { Encoding::Utf8 } else { Encoding::UsAscii })
                }
                (Some(text), _) if is_encoding => text.set_encoding(crate::encoding::to_encoding(vm, value)?),
                (_, Some(hash)) if name == symbol!("K") => hash.mark_as_keywords(),
                _ if name.bytes().starts_with(b"@") => vm.set_ivar(object, name, value)?,
                _ => vm.set_ivar(object, Symbol::new([FIELD_PREFIX, name.bytes()].concat()), value)?,
            }
        }
        Ok(())
    }

    fn value(&mut self, vm: &mut Vm) -> Result {
        let known = self.objects.len();
        let value = self.record(vm, Prefix::default())?;
        if self.freeze && self.objects.len() > known && !value.is::<Module>() {
            value.freeze();
        }
        self.visitor.map_or(Ok(value), |visitor| vm.call(visitor, symbol!("call"), &[value]))
    }

    fn keep<T: Into<Value> + Copy>(&mut self, vm: &mut Vm, object: T) -> T {
        self.objects.push(vm, object);
        object
    }

    /// The class that a record of the `core` class is an instance of.
    fn class_for(vm: &Vm, prefix: Prefix, core: ClassId) -> Result<Module> {
        let class =
            Some(prefix.class.unwrap_or(vm.class(core))).filter(|class| class.inherits(vm.class(core)));
        class.ok_or_else(|| error!(vm, ARGUMENT_ERROR, "dump format error (user class)"))
    }

    fn record(&mut self, vm: &mut Vm, mut prefix: Prefix) -> Result {
        vm.check_native_stack()?;
        let object = match self.byte(vm)? {
            tag::WITH_VARIABLES => return self.record(vm, Prefix { has_variables: true, ..prefix }),
            tag::EXTENDED => {
                let module = self.module(vm, false)?;
                prefix.modules.get_or_insert_with(|| Array::new(vm)).push(vm, module);
                return self.record(vm, prefix);
            }
            tag::SUBCLASS => {
                match self.module(vm, true)? {
                    class if class.id() == ClassId::HASH => prefix.by_identity = true,
                    class => prefix.class = Some(class),
                }
                return self.record(vm, prefix);
            }
            tag @ (tag::SYMBOL | tag::SYMBOL_LINK) => {
                return self.symbol_after(vm, tag, prefix.has_variables).map(Value::from);
            }
            tag::NIL => Value::NIL,
            tag::TRUE => Value::TRUE,
            tag::FALSE => Value::FALSE,
            tag::SMALL_INTEGER => self.number(vm).map(|number| vm.integer(number))?,
            tag::LINK => self
                .objects
                .get(self.count(vm)?)
                .ok_or_else(|| error!(vm, ARGUMENT_ERROR, "dump format error (unlinked)"))?,
            tag::BIG_INTEGER => {
                let (sign, bytes) = (self.byte(vm)?, self.bytes(vm, 2)?);
                let size = IBig::from(UBig::from_le_bytes(bytes.bytes(vm)));
                self.keep(vm, vm.big_integer(if sign == b'-' { -size } else { size }))
            }
            tag::FLOAT => {
                let text = self.bytes(vm, 1)?;
                let number = text.lossy(vm).split('\0').next().and_then(|digits| digits.parse().ok());
                self.keep(vm, vm.float(number.unwrap_or(0.0)))
            }
            tag::STRING => {
                let mut text = self.bytes(vm, 1)?;
                if prefix.class.is_some() {
                    let content = text;
                    text = Str::allocate(vm, Self::class_for(vm, prefix, ClassId::STRING)?);
                    text.replace(vm, content);
                }
                *self.keep(vm, text)
            }
            tag::ARRAY => {
                let array = self.keep(vm, Array::allocate(vm, Self::class_for(vm, prefix, ClassId::ARRAY)?));
                (0..self.count(vm)?)
                    .try_for_each(|_| self.value(vm).map(|element| array.push(vm, element)))?;
                *array
            }
            tag @ (tag::HASH | tag::HASH_WITH_DEFAULT) => {
                self.hash(vm, prefix, tag == tag::HASH_WITH_DEFAULT)?
            }
            tag @ (tag::CLASS | tag::MODULE | tag::CLASS_OR_MODULE) => {
                let path = self.bytes(vm, 1)?.to_symbol(vm);
                let module =
                    self.resolve(vm, path, (tag != tag::CLASS_OR_MODULE).then_some(tag == tag::CLASS))?;
                *self.keep(vm, module)
            }
            tag::REGEXP => self.regexp(vm, &mut prefix)?,
            tag::OWN_BYTES => self.own_bytes(vm, &mut prefix)?,
            tag @ (tag::OWN_VALUE | tag::STRUCT | tag::OBJECT) => return self.instance(vm, tag, prefix),
            tag => raise!(vm, ARGUMENT_ERROR, "dump format error({tag:#x})"),
        };
        self.finish(vm, object, prefix).map(|()| object)
    }

    fn finish(&mut self, vm: &mut Vm, object: Value, prefix: Prefix) -> Result<()> {
        if prefix.has_variables {
            self.variables(vm, object)?;
        }
        while let Some(module) = prefix.modules.and_then(|modules| modules.pop(vm)) {
            vm.call(module, symbol!("extend_object"), &[object])?;
        }
        Ok(())
    }

    fn hash(&mut self, vm: &mut Vm, prefix: Prefix, has_default: bool) -> Result {
        let hash = self.keep(vm, Hash::allocate(vm, Self::class_for(vm, prefix, ClassId::HASH)?));
        if prefix.by_identity {
            hash.compare_by_identity(vm)?;
        }
        for _ in 0..self.count(vm)? {
            let (key, value) = (self.value(vm)?, self.value(vm)?);
            hash.insert(vm, key, value)?;
        }
        if has_default {
            let default = self.value(vm)?;
            hash.set_default(vm, default, false);
        }
        Ok(*hash)
    }

    fn regexp(&mut self, vm: &mut Vm, prefix: &mut Prefix) -> Result {
        let regexp = Self::class_for(vm, *prefix, ClassId::REGEXP)?.allocate_instance(vm)?;
        let (source, options) = (self.bytes(vm, 1)?, self.byte(vm)?);
        self.keep(vm, regexp);
        if std::mem::take(&mut prefix.has_variables) {
            self.variables(vm, *source)?;
        }
        vm.call(self.marshal, symbol!("__compile"), &[regexp, *source, i32::from(options).into()])
            .map(|_| regexp)
    }

    fn own_bytes(&mut self, vm: &mut Vm, prefix: &mut Prefix) -> Result {
        let (class, bytes) = (self.module(vm, true)?, self.bytes(vm, 1)?);
        if std::mem::take(&mut prefix.has_variables) {
            self.variables(vm, *bytes)?;
        }
        let object = vm.call_if_defined(*class, symbol!("_load"), &[*bytes])?;
        let object = object.ok_or_else(|| {
            error!(vm, TYPE_ERROR, "class {} needs to have method '_load'", class.display(vm))
        })?;
        Ok(self.keep(vm, object))
    }

    /// Reads an object that is allocated first and filled in afterwards, so that its parts may refer to it.
    fn instance(&mut self, vm: &mut Vm, tag: u8, prefix: Prefix) -> Result {
        let class = self.module(vm, true)?;
        let is_number = matches!(class.id(), ClassId::RATIONAL | ClassId::COMPLEX);
        let (index, mut object) =
            (self.objects.len(), if is_number { Value::NIL } else { class.allocate_instance(vm)? });
        self.keep(vm, object);
        match tag {
            tag::OWN_VALUE if is_number => {
                let parts = self.value(vm)?;
                object = vm.call(self.marshal, symbol!("__number"), &[*class, parts])?;
                self.objects.as_mut_slice(vm)[index] = object;
            }
            tag::OWN_VALUE => {
                self.finish(vm, object, Prefix { has_variables: false, ..prefix })?;
                let substitute = self.value(vm)?;
                if vm.call_if_defined(object, symbol!("marshal_load"), &[substitute])?.is_none() {
                    raise!(
                        vm,
                        TYPE_ERROR,
                        "instance of {} needs to have method 'marshal_load'",
                        class.display(vm)
                    );
                }
            }
            tag::STRUCT => {
                let members = Hash::new(vm);
                for _ in 0..self.count(vm)? {
                    let (name, value) = (self.symbol(vm)?, self.value(vm)?);
                    members.insert(vm, name.into(), value)?;
                }
                self.finish(vm, object, prefix)?;
                return vm.call(self.marshal, symbol!("__fill"), &[object, *members]).map(|_| object);
            }
            _ => {
                self.variables(vm, object)?;
                self.finish(vm, object, prefix)?;
                self.restore(vm, object, class)?;
                return Ok(object);
            }
        }
        self.finish(vm, object, prefix).map(|()| object)
    }

    /// Hands the fields that have no `@` to the core class that they belong to.
    fn restore(&mut self, vm: &mut Vm, object: Value, class: Module) -> Result<()> {
        let mut fields = None;
        for (name, value) in vm.ivars(object) {
            if let Some(field) =
                name.bytes().strip_prefix(FIELD_PREFIX).or((name == symbol!("@hash")).then_some(b"@hash"))
            {
                let pairs: Array = *fields.get_or_insert_with(|| Array::new(vm));
                pairs.extend(vm, &[Symbol::new(field).into(), value]);
                if field != b"@hash" {
                    vm.remove_ivar(object, name);
                }
            }
        }
        match fields {
            Some(fields) => vm.call(self.marshal, symbol!("__restore"), &[object, *fields]).map(drop),
            None if matches!(class.allocator(), Allocator::Plain) => Ok(()),
            None => raise!(vm, ARGUMENT_ERROR, "dump format error"),
        }
    }
}
