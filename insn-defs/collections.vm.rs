//! Indexing, and building arrays, hashes and ranges.

extern const INDEX: Symbol = sym::INDEX;
extern const INDEX_SET: Symbol = sym::INDEX_SET;

fn is_writable(array: *ArrayBody) -> bool { array.header.flags & (FROZEN | SHARED) == 0 }

/// Guards that `index` is within `array`, counting from the front, and gives its address.
fn element(array: *ArrayBody, index: i64) -> *Value {
    guard (index as u64) < array.length as u64;
    array.items + index
}

fn element_or_nil(array: *ArrayBody, index: i64) -> Value {
    let position = if index < 0 { index + array.length as i64 } else { index };
    if (position as u64) < array.length as u64 { array.items[position] } else { NIL }
}

extern fn grow_array(vm, array: *ArrayBody) [allocates, writes, cold];
extern const MAX_ARRAY_LENGTH: u32 = MAX_LENGTH as u32;

/// Guards that `array` may change, and adds `value` to its end.
fn append(array: *ArrayBody, value: Value) {
    let length = array.length;
    guard is_writable(array) && length < MAX_ARRAY_LENGTH;
    if unlikely(length == array.capacity) { grow_array(vm, array) }
    array.items[length] = value;
    array.length = length + 1;
    write_barrier(array as u64 as Value, value)
}

/// Looks a key up without running Ruby code, or gives the absent marker if that cannot be done.
extern fn hash_lookup(vm, hash: Value, key: Value) -> Value;
extern fn hash_store(vm, hash: Value, key: Value, value: Value) [raises];

insn opt_aref (receiver, index -- value) {
    array(index: Fixnum) assumes ArrayAccess { value = element(plain_array(receiver), whole(index))[0] }
    array_edge(index: Fixnum) assumes ArrayAccess { value = element_or_nil(plain_array(receiver), whole(index)) }
    hash assumes HashAccess {
        guard is_a(receiver, HASH_CLASS);
        let found = hash_lookup(vm, receiver, index);
        guard found != UNDEF;
        value = found
    }
    character(index: Fixnum) assumes StringOperators {
        let byte = byte_at(ascii_string(receiver), whole(index));
        let character = short_string(NEW_STRING, 0, 1);
        header(character).detail = header(receiver).detail;
        (character as u64 as *StringBody).items[0] = byte;
        value = character
    }
    bit(receiver: Fixnum, index: Fixnum) assumes IntegerBits { value = Fixnum(receiver >> shift_count(index) & 2) }
    object { enter_operator(receiver, INDEX, 1) }
    else { transfer call_operator(vm, INDEX, 1) }
}

/// Calls `[]=`. What it leaves is dropped: an assignment's value is the assigned one.
insn opt_aset (receiver, index, value -- result) {
    array(index: Fixnum) assumes ArrayAccess {
        let array = plain_array(receiver);
        guard is_writable(array);
        element(array, whole(index))[0] = value;
        write_barrier(receiver, value);
        result = value
    }
    hash assumes HashAccess {
        guard is_a(receiver, HASH_CLASS) && (!is_heap(index) || header(index).class == STRING_CLASS);
        hash_store(vm, receiver, index, value);
        result = value
    }
    object { enter_operator(receiver, INDEX_SET, 2) }
    else { transfer call_operator(vm, INDEX_SET, 2) }
}

/// Guards that `v` is an array, of any class.
fn any_array(v: Value) -> *ArrayBody {
    guard has_shape(v, ARRAY_SHAPE);
    v as u64 as *ArrayBody
}

extern fn expect_array(vm, value: Value) [raises];
extern fn checked_index(vm, index: Value) -> i64 [raises];

fn checked_array(v: Value) -> *ArrayBody {
    expect_array(vm, v);
    v as u64 as *ArrayBody
}

/// An array's length, whatever its class defines. Only the core library uses it, as `__length`.
insn arraylength (array -- length) {
    array { length = Fixnum(twice(any_array(array).length as i64)) }
    else { length = Fixnum(twice(checked_array(array).length as i64)) }
}

/// An array's element or nil, whatever its class defines. Only the core library uses it, as `__at`.
insn arrayat (array, index -- value) {
    array(index: Fixnum) {
        let body = any_array(array);
        value = if likely((whole(index) as u64) < body.length as u64) { body.items[whole(index)] } else { NIL }
    }
    else { value = element_or_nil(checked_array(array), checked_index(vm, index)) }
}

/// Allocates an array with room for `capacity` elements in its own cell.
fn small_array(length: u32, capacity: u32) -> *ArrayBody {
    let array = allocate(vm.runs + (capacity + 3), NEW_ARRAY) as u64 as *ArrayBody;
    array.length = length;
    array.capacity = capacity;
    array.items = array.inline;
    array
}

extern fn new_array(vm, items: *Value, count: u16) -> Value [allocates];

insn newarray(count: u16) (items[count] -- array) {
    empty if count == 0 { array = small_array(0, 3) as u64 as Value }
    pair if count == 2 {
        let pair = small_array(2, 2);
        pair.inline[0] = items[0];
        pair.inline[1] = items[1];
        array = pair as u64 as Value
    }
    small if count <= 12 {
        let small = small_array(count as u32, count as u32);
        for index in 0..count { small.inline[index] = items[index] }
        array = small as u64 as Value
    }
    else { array = new_array(vm, items, count) }
}

extern fn push_values(vm, array: Value, items: *Value, count: u16) [raises];
extern fn splat(vm, value: Value, copy: bool) -> Value [raises, reenters];
extern fn concat_splat(vm, array: Value, value: Value) [raises, reenters];

/// Appends to an array that is still being built.
insn pushtoarray(count: u16) (array, items[count] -- array) = { push_values(vm, array, items, count) }
/// Appends `*value` to an array that is still being built.
insn concattoarray (array, value -- array) = { concat_splat(vm, array, value) }

/// Evaluates `*value`. With `copy`, the result is a new array, which the code may go on to build.
insn splatarray(copy: bool) (value -- array) {
    array if !copy { guard has_shape(value, ARRAY_SHAPE); array = value }
    else { array = splat(vm, value, copy) }
}

extern fn expand(vm, before: u16, rest: bool, after: u16) [transfers];

/// Takes a value apart for a multiple assignment, with the first part on top.
insn expandarray(before: u16, rest: bool, after: u16) (value -- parts[before + rest as u16 + after]) = {
    transfer expand(vm, before, rest, after)
}

/// `expandarray` for two plain targets.
insn expandpair (value -- second, first) {
    array {
        let array = any_array(value);
        guard array.length >= 2;
        first = array.items[0];
        second = array.items[1]
    }
    else { transfer expand(vm, 2, false, 0) }
}

extern fn new_hash(vm, items: *Value, count: u16) -> Value [raises, reenters];

/// Builds a hash from `count` values: keys and their values in turn.
insn newhash(count: u16) (items[count] -- hash) = { hash = new_hash(vm, items, count) }

/// The low bit of `header.detail` is set if the last value is excluded.
struct RangeBody { first: Value, last: Value }

extern const RANGE_CLASS: u32 = ClassId::RANGE;

/// Guards that `v` is an instance of `Range` itself.
fn plain_range(v: Value) -> *RangeBody {
    guard is_a(v, RANGE_CLASS);
    v as u64 as *RangeBody
}

extern const NEW_RANGE: u64 = Header::range(false);
extern const NEW_EXCLUSIVE_RANGE: u64 = Header::range(true);
extern fn new_range(vm, first: Value, last: Value, exclusive: bool) -> Value [raises, reenters];

insn newrange(exclusive: bool) (first, last -- range) {
    fixnum(first: Fixnum, last: Fixnum) {
        let made = allocate(vm.runs + 3, if exclusive { NEW_EXCLUSIVE_RANGE } else { NEW_RANGE });
        (made as u64 as *RangeBody).first = Fixnum(first);
        (made as u64 as *RangeBody).last = Fixnum(last);
        range = made
    }
    else { range = new_range(vm, first, last, exclusive) }
}
