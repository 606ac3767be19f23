//! Which Unicode character each character of an encoding is.

use superrb_bytecode::{Decoded, Form};
use superrb_runtime::Encoding;

/// The characters of an encoding that can be converted.
#[derive(Clone, Copy)]
pub struct Repertoire {
    encoding: Encoding,
    mapping: Mapping,
}

#[derive(Clone, Copy)]
enum Mapping {
    /// The codes up to this one are Unicode's own, and no others mean anything.
    Identity(u32),
    /// The Web's table. It fills the holes in Windows code pages with control characters.
    CodePage(&'static encoding_rs::Encoding),
    /// The Web's table of a code page that puts letters where this encoding has control characters.
    Iso(&'static encoding_rs::Encoding),
}

const CONTROLS: std::ops::Range<u32> = 0x80..0xa0;

impl Repertoire {
    /// `None` for an encoding that there is no table for.
    pub fn of(encoding: Encoding) -> Option<Self> {
        use Encoding::*;
        let web = || encoding_rs::Encoding::for_label(encoding.name().as_bytes());
        let mapping = match encoding {
            Binary | UsAscii => Mapping::Identity(0x7f),
            Iso8859_1 => Mapping::Identity(0xff),
            Utf8Mac | Gb2312 => return None,
            _ if encoding.is_unicode() => Mapping::Identity(char::MAX.into()),
            _ if encoding.form() == Form::Dummy => return None,
            _ if encoding.name().starts_with("ISO") => Mapping::Iso(web()?),
            MacRoman => Mapping::CodePage(encoding_rs::MACINTOSH),
            MacCyrillic => Mapping::CodePage(encoding_rs::X_MAC_CYRILLIC),
            Cp51932 => Mapping::CodePage(encoding_rs::EUC_JP),
            Cp949 => Mapping::CodePage(encoding_rs::EUC_KR),
            _ => Mapping::CodePage(web()?),
        };
        Some(Self { encoding, mapping })
    }

    /// The character whose bytes these are.
    pub fn read(self, bytes: &[u8]) -> Option<char> {
        let Decoded::Character { code, .. } = self.encoding.decode(bytes) else { return None };
        match self.mapping {
            Mapping::Identity(last) => char::from_u32(code).filter(|_| code <= last),
            Mapping::Iso(_) if code < CONTROLS.end => char::from_u32(code),
            Mapping::CodePage(table) | Mapping::Iso(table) => {
                let decoded = table.decode_without_bom_handling_and_without_replacement(bytes)?;
                decoded.parse().ok().filter(|&letter| !CONTROLS.contains(&u32::from(letter)))
            }
        }
    }

    /// Appends the bytes of `letter`, if the encoding has it.
    pub fn write(self, letter: char, out: &mut Vec<u8>) -> Option<()> {
        let code = u32::from(letter);
        match self.mapping {
            Mapping::Identity(last) => {
                out.extend_from_slice(&self.encoding.encode(code).filter(|_| code <= last)?)
            }
            Mapping::Iso(_) if code < CONTROLS.end => out.push(code as u8),
            Mapping::CodePage(table) | Mapping::Iso(table) => {
                let mut buffer = [0; 4];
                let (bytes, ..) = table.encode(letter.encode_utf8(&mut buffer));
                // The table substitutes for what it lacks, so only a round trip shows success.
                (self.read(&bytes)? == letter).then(|| out.extend_from_slice(&bytes))?;
            }
        }
        Some(())
    }
}
