//! Short strings, single characters, and interpolation.

extern const STRING_SHAPE: u16 = Kind::String as u16;
extern const NEW_STRING: u64 = Header::new(Kind::String, ClassId::STRING);
/// The top bits of a string's `header.detail`, once it is known to be all ASCII.
extern const KNOWN_ASCII: u8 = Validity::Ascii;

/// Allocates a string of the first `length` bytes of `text`.
fn short_string(header: u64, text: u64, length: u32) -> Value {
    let string = allocate(vm.runs + 4, header) as u64 as *StringBody;
    string.length = length;
    string.capacity = 8;
    string.items = string.inline as *u8;
    string.inline[0] = text;
    string as u64 as Value
}

/// Guards that `v` is an instance of `String` itself.
fn plain_string(v: Value) -> *StringBody {
    guard is_a(v, STRING_CLASS);
    v as u64 as *StringBody
}

/// Guards that `v` is a plain string whose every character is one byte.
fn ascii_string(v: Value) -> *StringBody {
    let string = plain_string(v);
    guard header(v).detail >> 6 == KNOWN_ASCII;
    string
}

/// Guards that `index` is within `string`, counting from the front, and reads that byte.
fn byte_at(string: *StringBody, index: i64) -> u8 {
    guard (index as u64) < string.length as u64;
    string.items[index]
}

extern fn strings_equal(vm, a: Value, b: Value) -> bool;

/// Guards that both are plain strings, and compares them. Most that differ do so at once.
fn same_text(a: Value, b: Value) -> bool {
    let left = plain_string(a);
    let right = plain_string(b);
    left.length == right.length && (left.length == 0 || left.items[0] == right.items[0] && strings_equal(vm, a, b))
}

extern fn to_text(vm, value: Value) -> Value [raises, reenters];
extern fn concat_strings(vm, parts: *Value, count: u16) -> Value [raises];

/// Converts an interpolated value. Fixnums and symbols stay: `concatstrings` writes them directly.
insn objtostring (value -- part) {
    direct assumes Interpolation {
        guard has_shape(value, STRING_SHAPE) || value as u64 & 1 != 0 || is_symbol(value);
        part = value
    }
    else { part = to_text(vm, value) }
}

insn concatstrings(count: u16) (parts[count] -- string) = { string = concat_strings(vm, parts, count) }
