//! `Marshal`, in version 4.8 of its format. `ruby/marshal/` says how core objects with hidden state are stored.

mod reader;
mod writer;

use superrb_runtime::{ClassId, Vm};

const VERSION: [u8; 2] = [4, 8];

/// A field whose name lacks an `@` is held in a hidden variable with this prefix, so that no input can
/// set one that the runtime trusts.
const FIELD_PREFIX: &[u8] = b"__marshal_";

/// The byte that starts each kind of record.
mod tag {
    pub const NIL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const SMALL_INTEGER: u8 = b'i';
    pub const BIG_INTEGER: u8 = b'l';
    pub const FLOAT: u8 = b'f';
    pub const SYMBOL: u8 = b':';
    pub const SYMBOL_LINK: u8 = b';';
    pub const LINK: u8 = b'@';
    pub const STRING: u8 = b'"';
    pub const REGEXP: u8 = b'/';
    pub const ARRAY: u8 = b'[';
    pub const HASH: u8 = b'{';
    pub const HASH_WITH_DEFAULT: u8 = b'}';
    pub const STRUCT: u8 = b'S';
    pub const OBJECT: u8 = b'o';
    pub const CLASS: u8 = b'c';
    pub const MODULE: u8 = b'm';
    pub const CLASS_OR_MODULE: u8 = b'M';
    /// What `_dump` gave.
    pub const OWN_BYTES: u8 = b'u';
    /// What `marshal_dump` gave.
    pub const OWN_VALUE: u8 = b'U';
    /// The record that follows is followed by its variables.
    pub const WITH_VARIABLES: u8 = b'I';
    pub const EXTENDED: u8 = b'e';
    pub const SUBCLASS: u8 = b'C';
}

pub(crate) fn install(vm: &mut Vm) {
    vm.builtins_of(vm.define_module(vm.class(ClassId::OBJECT), "Marshal"))
        .constant("MAJOR_VERSION", VERSION[0])
        .constant("MINOR_VERSION", VERSION[1])
        .on_singleton()
        .private("__write", writer::write)
        .private("__read", reader::read);
}
