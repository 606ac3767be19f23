//! The mail encodings: Base64, uuencoding and quoted-printable. Ruby reads them all leniently.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// The bytes that one line of Base64 or uuencoding holds, unless a count says otherwise.
const LINE: usize = 45;

fn line_length(count: usize) -> usize {
    if count < 3 { LINE } else { count / 3 * 3 }
}

/// With a `count` of zero, there are no line breaks.
pub fn to_base64(bytes: &[u8], count: usize) -> Vec<u8> {
    match count {
        0 => STANDARD.encode(bytes).into(),
        _ => bytes
            .chunks(line_length(count))
            .flat_map(|line| (STANDARD.encode(line) + "\n").into_bytes())
            .collect(),
    }
}

pub fn from_strict_base64(text: &[u8]) -> Option<Vec<u8>> {
    STANDARD.decode(text).ok()
}

/// The whole bytes that some six-bit digits make.
fn from_sextets(sextets: impl Iterator<Item = u8>) -> impl Iterator<Item = u8> {
    let (mut pending, mut bits) = (0_u16, 0);
    sextets.filter_map(move |sextet| {
        (pending, bits) = (pending << 6 | u16::from(sextet), bits + 6);
        (bits >= 8).then(|| {
            bits -= 8;
            (pending >> bits) as u8
        })
    })
}

/// Skips what is not Base64, and stops at the first `=` that could be padding.
pub fn from_base64(text: &[u8]) -> Vec<u8> {
    let mut count = 0;
    let sextets = text.iter().map_while(|&byte| {
        let sextet = match byte {
            b'A'..=b'Z' => Some(byte - b'A'),
            b'a'..=b'z' => Some(byte - b'a' + 26),
            b'0'..=b'9' => Some(byte - b'0' + 52),
            b'+' => Some(62),
            b'/' => Some(63),
            _ => None,
        };
        count += usize::from(sextet.is_some());
        (byte != b'=' || count % 4 < 2).then_some(sextet)
    });
    from_sextets(sextets.flatten()).collect()
}

pub fn to_uuencoded(bytes: &[u8], count: usize) -> Vec<u8> {
    let digit = |sextet: u32| if sextet == 0 { b'`' } else { b' ' + sextet as u8 };
    let mut out = Vec::new();
    for line in bytes.chunks(line_length(count).min(63)) {
        out.push(b' ' + line.len() as u8);
        for triple in line.chunks(3) {
            let bits = (0..3).fold(0, |bits, index| bits << 8 | u32::from(*triple.get(index).unwrap_or(&0)));
            out.extend([18, 12, 6, 0].map(|shift| digit(bits >> shift & 63)));
        }
        out.push(b'\n');
    }
    out
}

/// The bytes, and how much of `text` held them.
pub fn from_uuencoded(text: &[u8]) -> (Vec<u8>, usize) {
    let (mut out, mut taken) = (Vec::new(), 0);
    let sextet = |byte: &u8| byte.wrapping_sub(b' ') & 63;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let [length @ b'!'..=b'`', digits @ ..] = line else { break };
        let digits = digits.iter().take_while(|byte| (b' '..=b'`').contains(byte)).map(sextet);
        out.extend(from_sextets(digits.chain(std::iter::repeat(0))).take(sextet(length).into()));
        taken += line.len();
    }
    (out, taken)
}

pub fn to_quoted_printable(bytes: &[u8], count: usize) -> Vec<u8> {
    let longest = if count < 2 { 72 } else { count };
    let (mut out, mut line_start) = (Vec::new(), 0);
    for &byte in bytes {
        match byte {
            b'\n' if matches!(out.last(), Some(b' ' | b'\t')) => out.extend(b"=\n\n"),
            b'\n' | b'\t' | b' '..=b'<' | b'>'..=b'~' => out.push(byte),
            _ => out.extend(format!("={byte:02X}").bytes()),
        }
        if byte != b'\n' && out.len() - line_start > longest {
            out.extend(b"=\n");
        }
        if out.ends_with(b"\n") {
            line_start = out.len();
        }
    }
    if out.len() > line_start {
        out.extend(b"=\n");
    }
    out
}

/// From the first malformed escape on, the text is taken as it is.
pub fn from_quoted_printable(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    loop {
        text = match text {
            [b'=', b'\n', rest @ ..] | [b'=', b'\r', b'\n', rest @ ..] => rest,
            [b'=', high, low, rest @ ..]
                if let (Some(high), Some(low)) =
                    (char::from(*high).to_digit(16), char::from(*low).to_digit(16)) =>
            {
                out.push((high << 4 | low) as u8);
                rest
            }
            [] | [b'=', ..] => return [&out, text].concat(),
            [byte, rest @ ..] => {
                out.push(*byte);
                rest
            }
        };
    }
}
