//! The encodings that a string can be labelled with, and how each divides bytes into characters.

/// How an encoding lays out its characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Utf8,
    /// Every byte is a character.
    Byte,
    /// Every byte below 128 is a character.
    SevenBit,
    Utf16 {
        big_endian: bool,
    },
    Utf32 {
        big_endian: bool,
    },
    EucJp,
    ShiftJis,
    /// ASCII, and pairs whose bytes start from these values.
    Pairs {
        lead: u8,
        trail: u8,
    },
    Gb18030,
    EmacsMule,
    /// A stateful encoding. Its strings are handled as bytes that mean nothing.
    Dummy,
}

macro_rules! encodings {
    ($($variant:ident $names:literal $form:expr,)*) => {
        /// What a string's bytes mean. A string's header has room for 64 of these.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[repr(u8)]
        pub enum Encoding { $($variant),* }

        impl Encoding {
            /// Every encoding, in the order of its number.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            const NAMES: &[&str] = &[$($names),*];
            const FORMS: &[Form] = { use Form::*; &[$($form),*] };
        }
    };
}

// Those that are not supersets of ASCII come last, from `Utf16Be` on.
encodings! {
    Utf8 "UTF-8 CP65001" Utf8,
    Binary "ASCII-8BIT BINARY" Byte,
    UsAscii "US-ASCII ASCII ANSI_X3.4-1968 646" SevenBit,
    Iso8859_1 "ISO-8859-1 ISO8859-1" Byte,
    Iso8859_2 "ISO-8859-2 ISO8859-2" Byte,
    Iso8859_3 "ISO-8859-3 ISO8859-3" Byte,
    Iso8859_4 "ISO-8859-4 ISO8859-4" Byte,
    Iso8859_5 "ISO-8859-5 ISO8859-5" Byte,
    Iso8859_6 "ISO-8859-6 ISO8859-6" Byte,
    Iso8859_7 "ISO-8859-7 ISO8859-7" Byte,
    Iso8859_8 "ISO-8859-8 ISO8859-8" Byte,
    Iso8859_9 "ISO-8859-9 ISO8859-9" Byte,
    Iso8859_10 "ISO-8859-10 ISO8859-10" Byte,
    Iso8859_11 "ISO-8859-11 ISO8859-11" Byte,
    Iso8859_13 "ISO-8859-13 ISO8859-13" Byte,
    Iso8859_14 "ISO-8859-14 ISO8859-14" Byte,
    Iso8859_15 "ISO-8859-15 ISO8859-15" Byte,
    Iso8859_16 "ISO-8859-16 ISO8859-16" Byte,
    Windows874 "Windows-874 CP874" Byte,
    Windows1250 "Windows-1250 CP1250" Byte,
    Windows1251 "Windows-1251 CP1251" Byte,
    Windows1252 "Windows-1252 CP1252" Byte,
    Windows1253 "Windows-1253 CP1253" Byte,
    Windows1254 "Windows-1254 CP1254" Byte,
    Windows1255 "Windows-1255 CP1255" Byte,
    Windows1256 "Windows-1256 CP1256" Byte,
    Windows1257 "Windows-1257 CP1257" Byte,
    Windows1258 "Windows-1258 CP1258" Byte,
    Koi8R "KOI8-R CP878" Byte,
    Koi8U "KOI8-U" Byte,
    Ibm437 "IBM437 CP437" Byte,
    Ibm775 "IBM775 CP775" Byte,
    Cp850 "CP850 IBM850" Byte,
    Ibm866 "IBM866 CP866" Byte,
    MacRoman "macRoman" Byte,
    MacCyrillic "macCyrillic" Byte,
    Tis620 "TIS-620" Byte,
    Utf8Mac "UTF8-MAC UTF-8-MAC UTF-8-HFS" Utf8,
    EucJp "EUC-JP eucJP" EucJp,
    EucJpMs "eucJP-ms euc-jp-ms" EucJp,
    Cp51932 "CP51932" EucJp,
    ShiftJis "Shift_JIS" ShiftJis,
    Windows31J "Windows-31J CP932 csWindows31J SJIS PCK" ShiftJis,
    EucKr "EUC-KR eucKR" Pairs { lead: 0xa1, trail: 0xa1 },
    Cp949 "CP949" Pairs { lead: 0x81, trail: 0x41 },
    Gb2312 "GB2312 EUC-CN eucCN" Pairs { lead: 0xa1, trail: 0xa1 },
    Gbk "GBK CP936" Pairs { lead: 0x81, trail: 0x40 },
    Gb18030 "GB18030" Gb18030,
    Big5 "Big5" Pairs { lead: 0xa1, trail: 0x40 },
    EmacsMule "Emacs-Mule" EmacsMule,
    Utf16Be "UTF-16BE UCS-2BE" Utf16 { big_endian: true },
    Utf16Le "UTF-16LE" Utf16 { big_endian: false },
    Utf32Be "UTF-32BE UCS-4BE" Utf32 { big_endian: true },
    Utf32Le "UTF-32LE UCS-4LE" Utf32 { big_endian: false },
    Utf16 "UTF-16" Dummy,
    Utf32 "UTF-32" Dummy,
    Utf7 "UTF-7 CP65000" Dummy,
    Iso2022Jp "ISO-2022-JP ISO2022-JP" Dummy,
    Cp50221 "CP50221" Dummy,
}

/// What some bytes start with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoded {
    /// A character. Outside Unicode, its code is its bytes read as a big-endian number.
    Character { code: u32, width: usize },
    /// No character: this many bytes were read before that was plain.
    Invalid(usize),
    /// Part of a character, up to the end of the bytes.
    Incomplete,
}

/// The bytes of one character.
#[derive(Clone, Copy, Debug)]
pub struct CharacterBytes([u8; 4], usize);

impl std::ops::Deref for CharacterBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0[..self.1]
    }
}

impl Encoding {
    /// The encoding with this name or alias, in any case.
    pub fn named(name: &[u8]) -> Option<Self> {
        let is_called =
            |encoding: &Self| encoding.names().any(|own| own.as_bytes().eq_ignore_ascii_case(name));
        Self::ALL.iter().copied().find(is_called)
    }

    /// Its name, then its aliases.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMES[self as usize].split(' ')
    }

    pub fn name(self) -> &'static str {
        self.names().next().unwrap_or_default()
    }

    /// What `inspect` and error messages call it.
    pub fn description(self) -> &'static str {
        if self == Self::Binary { "BINARY (ASCII-8BIT)" } else { self.name() }
    }

    #[inline(always)]
    pub fn form(self) -> Form {
        Self::FORMS[self as usize]
    }

    /// Whether ASCII text means the same in this encoding.
    #[inline(always)]
    pub const fn is_ascii_compatible(self) -> bool {
        (self as u8) < Self::Utf16Be as u8
    }

    /// Whether its codes are Unicode's.
    #[inline]
    pub fn is_unicode(self) -> bool {
        matches!(self.form(), Form::Utf8 | Form::Utf16 { .. } | Form::Utf32 { .. })
    }

    /// The width in bytes of its narrowest character.
    #[inline]
    pub fn unit(self) -> usize {
        match self.form() {
            Form::Utf16 { .. } => 2,
            Form::Utf32 { .. } => 4,
            _ => 1,
        }
    }

    /// Reads the first character of `bytes`.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> Decoded {
        match bytes.first() {
            Some(&byte) if byte.is_ascii() && self.is_ascii_compatible() => {
                Decoded::Character { code: byte.into(), width: 1 }
            }
            Some(&lead) => self.decode_beyond_ascii(lead, bytes),
            None => Decoded::Incomplete,
        }
    }

    fn decode_beyond_ascii(self, lead: u8, bytes: &[u8]) -> Decoded {
        const EUC: fn(u8) -> bool = |byte| (0xa1..=0xfe).contains(&byte);
        let second_is_digit = bytes.get(1).is_some_and(u8::is_ascii_digit);
        match (self.form(), lead) {
            (Form::Utf8, 0xc2..=0xf4) => match bstr::decode_utf8(bytes) {
                (Some(character), width) => Decoded::Character { code: character.into(), width },
                (None, width) if width == bytes.len() => Decoded::Incomplete,
                (None, width) => Decoded::Invalid(width),
            },
            (Form::Utf16 { big_endian }, _) => decode_utf16(bytes, big_endian),
            (Form::Utf32 { big_endian }, _) => match read_unit(bytes, 4, big_endian) {
                Some(code) if char::from_u32(code).is_some() => Decoded::Character { code, width: 4 },
                Some(_) => Decoded::Invalid(4),
                None => Decoded::Incomplete,
            },
            (Form::Byte | Form::Dummy, _) | (Form::ShiftJis, 0xa1..=0xdf) => sequence(bytes, 1, |_, _| true),
            (Form::ShiftJis, 0x81..=0x9f | 0xe0..=0xfc) => {
                sequence(bytes, 2, |_, byte| matches!(byte, 0x40..=0x7e | 0x80..=0xfc))
            }
            (Form::EucJp, 0x8e | 0xa1..=0xfe) => sequence(bytes, 2, |_, byte| EUC(byte)),
            (Form::EucJp, 0x8f) => sequence(bytes, 3, |_, byte| EUC(byte)),
            (Form::Pairs { lead: least, trail }, ..=0xfe) if lead >= least => {
                sequence(bytes, 2, |_, byte| (trail..=0xfe).contains(&byte) && byte != 0x7f)
            }
            (Form::Gb18030, 0x81..=0xfe) if second_is_digit => sequence(bytes, 4, |index, byte| {
                if index == 2 { (0x81..=0xfe).contains(&byte) } else { byte.is_ascii_digit() }
            }),
            (Form::Gb18030, 0x81..=0xfe) => {
                sequence(bytes, 2, |_, byte| matches!(byte, 0x40..=0x7e | 0x80..=0xfe))
            }
            (Form::EmacsMule, 0x81..=0x9d) => {
                sequence(bytes, 2 + usize::from(lead >= 0x90) + usize::from(lead >= 0x9c), |_, byte| {
                    byte >= 0xa0
                })
            }
            _ => Decoded::Invalid(1),
        }
    }

    /// The character with this code, if there is one.
    #[inline]
    pub fn encode(self, code: u32) -> Option<CharacterBytes> {
        let mut bytes = [0; 4];
        let width = match self.form() {
            Form::Utf8 => char::from_u32(code)?.encode_utf8(&mut bytes).len(),
            Form::Utf16 { big_endian } => {
                let mut units = [0; 2];
                let units = char::from_u32(code)?.encode_utf16(&mut units);
                for (unit, place) in units.iter().zip(bytes.chunks_mut(2)) {
                    place.copy_from_slice(&if big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() });
                }
                units.len() * 2
            }
            Form::Utf32 { big_endian } => {
                char::from_u32(code)?;
                bytes = if big_endian { code.to_be_bytes() } else { code.to_le_bytes() };
                4
            }
            _ => {
                let width = (4 - code.leading_zeros() as usize / 8).max(1);
                bytes = (code << (32 - 8 * width)).to_be_bytes();
                (self.decode(&bytes[..width]) == Decoded::Character { code, width }).then_some(width)?
            }
        };
        Some(CharacterBytes(bytes, width))
    }

    /// Whether `bytes` are all whole characters.
    pub fn accepts(self, mut bytes: &[u8]) -> bool {
        match self.form() {
            Form::Utf8 => str::from_utf8(bytes).is_ok(),
            Form::Byte | Form::Dummy => true,
            _ => {
                while let Decoded::Character { width, .. } = self.decode(bytes) {
                    bytes = &bytes[width..];
                }
                bytes.is_empty()
            }
        }
    }
}

/// A character of `width` bytes, if each after the first `fits` its position.
fn sequence(bytes: &[u8], width: usize, fits: impl Fn(usize, u8) -> bool) -> Decoded {
    match (1..width.min(bytes.len())).find(|&index| !fits(index, bytes[index])) {
        Some(index) => Decoded::Invalid(index),
        None => read_unit(bytes, width, true)
            .map_or(Decoded::Incomplete, |code| Decoded::Character { code, width }),
    }
}

fn read_unit(bytes: &[u8], width: usize, big_endian: bool) -> Option<u32> {
    let (unit, shift_in) = (bytes.get(..width)?.iter(), |code: u32, &byte: &u8| code << 8 | u32::from(byte));
    Some(if big_endian { unit.fold(0, shift_in) } else { unit.rfold(0, shift_in) })
}

fn decode_utf16(bytes: &[u8], big_endian: bool) -> Decoded {
    let unit = |offset: usize| read_unit(bytes.get(offset..)?, 2, big_endian);
    match (unit(0), unit(2)) {
        (Some(high @ 0xd800..0xdc00), Some(low @ 0xdc00..0xe000)) => {
            Decoded::Character { code: 0x10000 + ((high - 0xd800) << 10 | (low - 0xdc00)), width: 4 }
        }
        (None, _) | (Some(0xd800..0xdc00), None) => Decoded::Incomplete,
        (Some(0xd800..0xe000), _) => Decoded::Invalid(2),
        (Some(code), _) => Decoded::Character { code, width: 2 },
    }
}
