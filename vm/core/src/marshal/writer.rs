//! From objects to Marshal's bytes.

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, Sign};
use superrb_runtime::{
    Allocator, Array, ClassId, Encoding, Hash, Module, OrderedMap, Result, Str, Symbol, Unpacked, Value, Vm,
    raise, symbol,
};

use super::{FIELD_PREFIX, VERSION, tag};

struct Writer {
    marshal: Value,
    output: Vec<u8>,
    symbols: OrderedMap<Symbol, ()>,
    /// The number of each object that has been written, which `written` keeps alive.
    numbers: OrderedMap<Value, usize>,
    written: Array,
    remaining_depth: i64,
}

pub(super) fn write(vm: &mut Vm, marshal: Value, object: Value, limit: i64) -> Result<Str> {
    let mut writer = Writer {
        marshal,
        output: VERSION.to_vec(),
        symbols: OrderedMap::default(),
        numbers: OrderedMap::default(),
        written: Array::new(vm),
        remaining_depth: if limit < 0 { i64::MAX } else { limit },
    };
    writer.value(vm, object)?;
    Ok(Str::encoded(vm, &writer.output, Encoding::Binary))
}

/// The shortest digits that read back as `number`, with an exponent where that saves zeroes.
fn float_text(number: f64) -> String {
    let plain = number.to_string();
    let is_long = number != 0.0 && (number.abs() < 1e-4 || plain.ends_with('0'));
    if is_long { format!("{number:e}") } else { plain.to_lowercase() }
}

/// The names and values, in turn, of the variables that are stored with `object`.
fn variables(vm: &Vm, object: Value) -> Array {
    let stored = vm.ivars(object).into_iter().filter_map(|(name, value)| {
        let field = name.bytes().strip_prefix(FIELD_PREFIX).map(Symbol::new);
        field.or(name.bytes().starts_with(b"@").then_some(name)).map(|name| [name.into(), value])
    });
    Array::collect(vm, stored.flatten())
}

impl Writer {
    fn number(&mut self, number: i64) {
        match number {
            0 => self.output.push(0),
            -123..=122 => self.output.push((number + 5 * number.signum()) as u8),
            _ => {
                let length = (64 - (number ^ (number >> 63)).leading_zeros()).div_ceil(8);
                self.output.push((i64::from(length) * number.signum()) as u8);
                self.output.extend_from_slice(&number.to_le_bytes()[..length as usize]);
            }
        }
    }

    fn counted(&mut self, tag: u8, count: usize) {
        self.output.push(tag);
        self.number(count as i64);
    }

    fn bytes(&mut self, tag: u8, bytes: &[u8]) {
        self.counted(tag, bytes.len());
        self.output.extend_from_slice(bytes);
    }

    fn symbol(&mut self, name: Symbol) {
        let (index, known) = self.symbols.insert_full(name, ());
        if known.is_some() {
            self.counted(tag::SYMBOL_LINK, index);
        } else if name.bytes().is_ascii() || std::str::from_utf8(name.bytes()).is_err() {
            self.bytes(tag::SYMBOL, name.bytes());
        } else {
            self.output.push(tag::WITH_VARIABLES);
            self.bytes(tag::SYMBOL, name.bytes());
            self.number(1);
            self.symbol(symbol!("E"));
            self.output.push(tag::TRUE);
        }
    }

    fn remember(&mut self, vm: &mut Vm, object: Value) {
        self.numbers.insert(object, self.written.len());
        self.written.push(vm, object);
    }

    fn value(&mut self, vm: &mut Vm, value: Value) -> Result<()> {
        if self.remaining_depth == 0 {
            raise!(vm, ARGUMENT_ERROR, "exceed depth limit");
        }
        match value.unpack() {
            Unpacked::Nil => self.output.push(tag::NIL),
            Unpacked::Boolean(which) => self.output.push(if which { tag::TRUE } else { tag::FALSE }),
            Unpacked::Symbol(name) => self.symbol(name),
            Unpacked::Fixnum(number) if (-1 << 30..1 << 30).contains(&number) => {
                self.output.push(tag::SMALL_INTEGER);
                self.number(number);
            }
            Unpacked::Fixnum(number) => self.big_integer(vm, value, number.into()),
            _ if let Some(&number) = self.numbers.get(&value) => self.counted(tag::LINK, number),
            Unpacked::BigInt(number) => self.big_integer(vm, value, number.get(vm).clone()),
            Unpacked::Float(number) => {
                self.remember(vm, value);
                self.bytes(tag::FLOAT, float_text(number).as_bytes());
            }
            _ => {
                vm.check_native_stack()?;
                self.remaining_depth -= 1;
                self.object(vm, value)?;
                self.remaining_depth += 1;
            }
        }
        Ok(())
    }

    fn big_integer(&mut self, vm: &mut Vm, value: Value, number: IBig) {
        self.remember(vm, value);
        self.output.push(tag::BIG_INTEGER);
        let sign = if number.sign() == Sign::Negative { b'-' } else { b'+' };
        let mut bytes = number.unsigned_abs().to_le_bytes().into_vec();
        bytes.resize(bytes.len().next_multiple_of(2), 0);
        self.counted(sign, bytes.len() / 2);
        self.output.extend(bytes);
    }

    fn name_of(&mut self, vm: &mut Vm, module: Module) -> Result<Symbol> {
        if module.attached().is_some() {
            raise!(vm, TYPE_ERROR, "singleton class can't be dumped");
        }
        let kind = if module.is_class() { "class" } else { "module" };
        let Some(name) = module.name().filter(|_| module.has_permanent_name()) else {
            raise!(vm, TYPE_ERROR, "can't dump anonymous {kind} {}", module.display(vm));
        };
        if !self.symbols.contains_key(&name) && vm.constant_at(&name.to_string()) != Ok(*module) {
            raise!(vm, TYPE_ERROR, "{name} can't be referred to");
        }
        Ok(name)
    }

    fn named(&mut self, vm: &mut Vm, tag: u8, module: Module) -> Result<()> {
        let name = self.name_of(vm, module)?;
        self.output.push(tag);
        self.symbol(name);
        Ok(())
    }

    /// Writes what comes before an object's own record: whether variables follow, and the modules that it is extended with.
    fn begin(&mut self, vm: &mut Vm, object: Value, has_variables: bool) -> Result<()> {
        if has_variables {
            self.output.push(tag::WITH_VARIABLES);
        }
        let Some(singleton) = vm.existing_singleton_class(object) else { return Ok(()) };
        if !singleton.own_methods().is_empty() || !vm.ivars(*singleton).is_empty() {
            raise!(vm, TYPE_ERROR, "singleton can't be dumped");
        }
        let modules = Array::collect(vm, singleton.own_ancestors().filter(|&module| module != singleton));
        modules.iter().filter_map(Value::cast).try_for_each(|module| self.named(vm, tag::EXTENDED, module))
    }

    /// Writes the count of `fields`, which holds names and values in turn, and then them.
    fn fields(&mut self, vm: &mut Vm, fields: Array) -> Result<()> {
        self.number(fields.len() as i64 / 2);
        fields.iter().try_for_each(|value| self.value(vm, value))
    }

    /// The variables of `object`, after the encoding of its `text`.
    fn text_fields(&mut self, vm: &mut Vm, object: Value, text: Str) -> Array {
        let fields = variables(vm, object);
        let encoding = match text.encoding() {
            Encoding::Binary => return fields,
            Encoding::Utf8 | Encoding::UsAscii => {
                [symbol!("E").into(), (text.encoding() == Encoding::Utf8).into()]
            }
            other => {
                [symbol!("encoding").into(), *Str::encoded(vm, other.name().as_bytes(), Encoding::Binary)]
            }
        };
        fields.splice(vm, 0..0, &encoding);
        fields
    }

    fn object(&mut self, vm: &mut Vm, object: Value) -> Result<()> {
        let class = vm.real_class_of(object);
        let is_plain = matches!(vm.class_id_of(object), ClassId::STRING | ClassId::ARRAY | ClassId::HASH);
        if !is_plain && vm.find_method(object, symbol!("marshal_dump")).is_some() {
            self.remember(vm, object);
            let substitute = vm.call(object, symbol!("marshal_dump"), &[])?;
            self.named(vm, tag::OWN_VALUE, class)?;
            return self.value(vm, substitute);
        }
        if !is_plain && vm.find_method(object, symbol!("_dump")).is_some() {
            return self.own_bytes(vm, object, class);
        }
        self.remember(vm, object);
        if let Some(module) = object.cast::<Module>() {
            let name = self.name_of(vm, module)?;
            self.bytes(if module.is_class() { tag::CLASS } else { tag::MODULE }, name.bytes());
            return Ok(());
        }
        let core = [ClassId::STRING, ClassId::ARRAY, ClassId::HASH, ClassId::REGEXP]
            .into_iter()
            .find(|&core| vm.is_a(object, core));
        let Some(core) = core else { return self.record(vm, object, class) };
        let text = match core {
            ClassId::REGEXP => vm.call(object, symbol!("source"), &[])?.cast(),
            _ => object.cast::<Str>(),
        };
        let fields = match text {
            Some(text) => self.text_fields(vm, object, text),
            None => variables(vm, object),
        };
        if object.cast().is_some_and(Hash::is_keywords) {
            fields.splice(vm, 0..0, &[symbol!("K").into(), Value::TRUE]);
        }
        self.begin(vm, object, !fields.is_empty())?;
        if class.id() != core {
            self.named(vm, tag::SUBCLASS, class)?;
        }
        match (object.unpack(), text) {
            (Unpacked::Array(array), _) => {
                self.counted(tag::ARRAY, array.len());
                array.copy(vm).iter().try_for_each(|element| self.value(vm, element))?;
            }
            (Unpacked::Hash(hash), _) => self.hash(vm, hash)?,
            (Unpacked::String(text), _) => self.bytes(tag::STRING, text.bytes(vm)),
            (_, source) => {
                let options = vm.call(object, symbol!("options"), &[])?;
                self.bytes(tag::REGEXP, source.map_or(b"", |source| source.bytes(vm)));
                self.output.push(options.as_fixnum().unwrap_or(0) as u8);
            }
        }
        if fields.is_empty() { Ok(()) } else { self.fields(vm, fields) }
    }

    fn hash(&mut self, vm: &mut Vm, hash: Hash) -> Result<()> {
        if hash.has_default_proc() {
            raise!(vm, TYPE_ERROR, "can't dump hash with default proc");
        }
        if hash.compares_by_identity() {
            self.named(vm, tag::SUBCLASS, vm.class(ClassId::HASH))?;
        }
        let default = hash.default().non_nil();
        self.counted(if default.is_some() { tag::HASH_WITH_DEFAULT } else { tag::HASH }, hash.len());
        let items = Array::collect(vm, hash.iter().flat_map(<[Value; 2]>::from).chain(default));
        items.iter().try_for_each(|item| self.value(vm, item))
    }

    fn own_bytes(&mut self, vm: &mut Vm, object: Value, class: Module) -> Result<()> {
        let Some(bytes) = vm.call(object, symbol!("_dump"), &[(-1).into()])?.cast::<Str>() else {
            raise!(vm, TYPE_ERROR, "_dump() must return string");
        };
        let fields = self.text_fields(vm, *bytes, bytes);
        if !fields.is_empty() {
            self.output.push(tag::WITH_VARIABLES);
        }
        self.named(vm, tag::OWN_BYTES, class)?;
        self.number(bytes.len() as i64);
        self.output.extend_from_slice(bytes.bytes(vm));
        if !fields.is_empty() {
            self.fields(vm, fields)?;
        }
        self.remember(vm, object);
        Ok(())
    }

    /// Writes a struct or an ordinary object.
    fn record(&mut self, vm: &mut Vm, object: Value, class: Module) -> Result<()> {
        let fields = variables(vm, object);
        let is_ordinary =
            matches!(class.allocator(), Allocator::Plain) && fields.len() == 2 * vm.ivars(object).len();
        if !is_ordinary || vm.is_a(object, ClassId::EXCEPTION) || vm.is_a(object, ClassId::STRUCT) {
            if let Some(members) = vm.call(self.marshal, symbol!("__members"), &[object])?.cast::<Array>() {
                self.begin(vm, object, !fields.is_empty())?;
                self.named(vm, tag::STRUCT, class)?;
                self.fields(vm, members)?;
                return if fields.is_empty() { Ok(()) } else { self.fields(vm, fields) };
            }
            let hidden = vm
                .call(self.marshal, symbol!("__fields"), &[object])
                .and_then(|hidden| vm.convert(hidden))?;
            fields.splice_from(vm, 0..0, hidden);
        }
        self.begin(vm, object, false)?;
        self.named(vm, tag::OBJECT, class)?;
        self.fields(vm, fields)
    }
}
