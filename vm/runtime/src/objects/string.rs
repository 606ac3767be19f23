//! Strings: bytes, an encoding, and what is known of their validity. Methods that change one do not
//! check whether it is frozen.

use std::borrow::Cow;
use std::ops::Range;

use super::sequence::Sequence;
use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{ClassId, Encoding, Module, Result, Symbol, Vm, error};

pub type StringBody = Sequence<u8>;

handle! {
    /// A Ruby string.
    pub Str(StringBody) = String
}

/// How a string's bytes stand to its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    /// Only ASCII, in an encoding that is compatible with it.
    Ascii = 1,
    Valid,
    Broken,
}

/// The header's detail holds the encoding, and above it the validity, or zero if not yet known.
const VALIDITY_SHIFT: u8 = 6;
const ENCODING_MASK: u8 = (1 << VALIDITY_SHIFT) - 1;

const _: () = assert!(Encoding::ALL.len() <= ENCODING_MASK as usize + 1);

const fn header(encoding: Encoding) -> Header {
    Header::with(0, encoding as u8, Kind::String as u16, ClassId::STRING)
}

impl Str {
    /// A UTF-8 string.
    #[inline]
    pub fn new(vm: &Vm, bytes: impl AsRef<[u8]>) -> Self {
        Self::encoded(vm, bytes.as_ref(), Encoding::Utf8)
    }

    #[inline]
    pub fn encoded(vm: &Vm, bytes: &[u8], encoding: Encoding) -> Self {
        Self(StringBody::allocate_copy(vm, header(encoding), bytes, 0))
    }

    /// For a capacity that the program chose, use [`try_reserve`](Self::try_reserve).
    #[inline]
    pub fn with_capacity(vm: &Vm, capacity: usize, encoding: Encoding) -> Self {
        let string = Self(StringBody::allocate(vm, header(encoding), capacity));
        string.note(encoding.is_ascii_compatible().then_some(Validity::Ascii));
        string
    }

    /// An empty binary instance of a subclass.
    pub fn allocate(vm: &Vm, class: Module) -> Self {
        let string = Self::with_capacity(vm, 16, Encoding::Binary);
        string.body().header.class.set(class.id());
        string
    }

    /// A new `String` of the bytes in `range`, in constant time.
    #[inline]
    pub fn slice(self, vm: &Vm, range: Range<usize>) -> Self {
        let whole = range.len() == self.len();
        let slice = Self(self.body().allocate_slice(vm, header(self.encoding()), range));
        slice.note(self.known_validity().filter(|&validity| whole || validity == Validity::Ascii));
        slice
    }

    /// A new `String` of the same bytes.
    #[inline]
    pub fn copy(self, vm: &Vm) -> Self {
        self.slice(vm, 0..self.len())
    }

    /// The length in bytes.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.body().len()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn bytes(self, vm: &Vm) -> &[u8] {
        self.body().as_slice(vm)
    }

    #[inline]
    pub fn bytes_mut(self, vm: &mut Vm) -> &mut [u8] {
        self.note(None);
        self.body().as_mut_slice(vm)
    }

    /// The bytes as text for a message.
    pub fn lossy(self, vm: &Vm) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(vm))
    }

    pub fn to_symbol(self, vm: &Vm) -> Symbol {
        Symbol::new(self.bytes(vm))
    }

    #[inline(always)]
    pub fn encoding(self) -> Encoding {
        // SAFETY: these bits are only ever written from an `Encoding`.
        unsafe { std::mem::transmute::<u8, Encoding>(self.body().header.detail.get() & ENCODING_MASK) }
    }

    /// Relabels the bytes.
    #[inline]
    pub fn set_encoding(self, encoding: Encoding) {
        if encoding != self.encoding() {
            let ascii = self.known_validity() == Some(Validity::Ascii) && encoding.is_ascii_compatible();
            self.label(encoding, ascii.then_some(Validity::Ascii));
        }
    }

    #[inline(always)]
    fn label(self, encoding: Encoding, validity: Option<Validity>) {
        let bits = validity.map_or(0, |validity| validity as u8) << VALIDITY_SHIFT;
        self.body().header.detail.set(encoding as u8 | bits);
    }

    #[inline(always)]
    fn known_validity(self) -> Option<Validity> {
        match self.body().header.detail.get() >> VALIDITY_SHIFT {
            1 => Some(Validity::Ascii),
            2 => Some(Validity::Valid),
            3 => Some(Validity::Broken),
            _ => None,
        }
    }

    #[inline(always)]
    fn note(self, validity: Option<Validity>) {
        self.label(self.encoding(), validity);
    }

    /// Scans the bytes only if they have changed in a way that could alter the answer.
    #[inline(always)]
    pub fn validity(self, vm: &Vm) -> Validity {
        self.known_validity().unwrap_or_else(|| self.scan(vm))
    }

    #[inline(never)]
    fn scan(self, vm: &Vm) -> Validity {
        let bytes = self.bytes(vm);
        let validity = match self.encoding() {
            encoding if encoding.is_ascii_compatible() && bytes.is_ascii() => Validity::Ascii,
            encoding if encoding.accepts(bytes) => Validity::Valid,
            _ => Validity::Broken,
        };
        self.note(Some(validity));
        validity
    }

    #[inline(always)]
    pub fn is_ascii(self, vm: &Vm) -> bool {
        self.validity(vm) == Validity::Ascii
    }

    /// `String#==`.
    #[inline]
    pub fn same_text(self, vm: &Vm, other: Self) -> bool {
        self.bytes(vm) == other.bytes(vm)
            && (self.encoding() == other.encoding()
                || self.is_empty()
                || self.is_ascii(vm) && other.is_ascii(vm))
    }

    /// The encoding of the two strings joined, if they can be.
    #[inline]
    pub fn joint_encoding(self, vm: &Vm, other: Self) -> Option<Encoding> {
        let (own, theirs) = (self.encoding(), other.encoding());
        if own == theirs || other.is_empty() || own.is_ascii_compatible() && other.is_ascii(vm) {
            Some(own)
        } else {
            (self.is_empty() || theirs.is_ascii_compatible() && self.is_ascii(vm)).then_some(theirs)
        }
    }

    /// The encoding of the two strings joined, or `Encoding::CompatibilityError`.
    #[inline]
    pub fn compatible_encoding(self, vm: &Vm, other: Self) -> Result<Encoding> {
        self.joint_encoding(vm, other).ok_or_else(|| {
            let (own, theirs) = (self.encoding().description(), other.encoding().description());
            error!(vm, COMPATIBILITY_ERROR, "incompatible character encodings: {own} and {theirs}")
        })
    }

    /// Makes room for `additional` more bytes, or raises if that is too many.
    #[inline]
    pub fn try_reserve(self, vm: &mut Vm, additional: usize) -> Result<()> {
        self.body().try_reserve(vm, additional, "string")
    }

    /// Appends bytes, taking them to be in this string's encoding.
    #[inline]
    pub fn push_bytes(self, vm: &mut Vm, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        self.body().extend(vm, bytes);
        self.note_appended(bytes.is_ascii());
    }

    /// Appends the bytes of one whole character of this string's encoding.
    #[inline]
    pub fn push_character(self, vm: &mut Vm, bytes: &[u8]) -> Result<()> {
        self.try_reserve(vm, bytes.len())?;
        self.body().extend(vm, bytes);
        self.note(joined(
            self.known_validity(),
            if bytes.is_ascii() { Validity::Ascii } else { Validity::Valid },
        ));
        Ok(())
    }

    /// Appends `range` of the bytes of `other`, which may be this string.
    #[inline]
    pub fn push_from(self, vm: &mut Vm, other: Self, range: Range<usize>) {
        let ascii =
            other.known_validity() == Some(Validity::Ascii) || other.bytes(vm)[range.clone()].is_ascii();
        self.body().extend_from(vm, other.body(), range);
        self.note_appended(ascii);
    }

    /// Appends `other`, reconciling the encodings as `String#<<` does.
    #[inline(always)]
    pub fn append(self, vm: &mut Vm, other: Self) -> Result<()> {
        let adds_nothing_new = match other.known_validity() {
            Some(Validity::Ascii) => matches!(self.known_validity(), Some(Validity::Ascii | Validity::Valid)),
            Some(Validity::Valid) => self.body().header.detail == other.body().header.detail,
            _ => false,
        };
        if !adds_nothing_new || !self.encoding().is_ascii_compatible() || !self.body().has_room(other.len()) {
            return self.append_and_relabel(vm, other);
        }
        self.body().extend_from(vm, other.body(), 0..other.len());
        Ok(())
    }

    #[inline(never)]
    fn append_and_relabel(self, vm: &mut Vm, other: Self) -> Result<()> {
        let encoding = self.compatible_encoding(vm, other)?;
        let validity = joined(self.known_validity(), other.validity(vm));
        self.try_reserve(vm, other.len())?;
        self.body().extend_from(vm, other.body(), 0..other.len());
        self.label(encoding, validity.filter(|_| encoding.is_ascii_compatible()));
        Ok(())
    }

    /// Takes the bytes and encoding of `other`.
    pub fn replace(self, vm: &mut Vm, other: Self) {
        if self != other {
            self.body().truncate(0);
            self.body().extend_from(vm, other.body(), 0..other.len());
            self.label(other.encoding(), other.known_validity());
        }
    }

    /// Drops all but `range` of the bytes, in constant time.
    #[inline]
    pub fn keep(self, _vm: &mut Vm, range: Range<usize>) {
        self.body().truncate(range.end);
        self.body().drop_front(range.start);
        self.note_edited(true);
    }

    /// Replaces `range` of the bytes.
    pub fn splice(self, vm: &mut Vm, range: Range<usize>, bytes: &[u8]) {
        self.body().splice(vm, range, bytes);
        self.note_edited(bytes.is_ascii());
    }

    #[inline]
    pub fn set_byte(self, vm: &mut Vm, index: usize, byte: u8) {
        self.body().as_mut_slice(vm)[index] = byte;
        self.note_edited(byte.is_ascii());
    }

    pub fn resize(self, vm: &mut Vm, length: usize, filler: u8) {
        self.body().resize(vm, length, filler);
        self.note_edited(filler.is_ascii());
    }

    #[inline(always)]
    fn note_appended(self, ascii: bool) {
        let harmless = ascii && self.encoding().is_ascii_compatible();
        self.note(joined(self.known_validity(), Validity::Ascii).filter(|_| harmless));
    }

    /// An edit may cut a character, so only ASCII is known to survive it.
    #[inline(always)]
    fn note_edited(self, added_ascii: bool) {
        self.note(self.known_validity().filter(|&validity| added_ascii && validity == Validity::Ascii));
    }
}

/// What is known of two strings joined. Broken ends may meet to make a whole character.
#[inline(always)]
fn joined(first: Option<Validity>, second: Validity) -> Option<Validity> {
    match (first?, second) {
        (Validity::Broken, _) | (_, Validity::Broken) => None,
        (first, Validity::Ascii) => Some(first),
        _ => Some(Validity::Valid),
    }
}
