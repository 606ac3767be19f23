//! `strftime`, for `Time` and for `Date`.

use std::borrow::Cow;

use superrb_runtime::{Result, Str, Vm};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const WIDEST: usize = 1 << 20;

/// Everything that a format can show.
pub(crate) struct Fields {
    pub year: i128,
    /// From 1 to 12.
    pub month: i64,
    pub day: i64,
    pub day_of_year: i64,
    /// From 0 for Sunday.
    pub weekday: i64,
    pub commercial_year: i128,
    pub commercial_week: i64,
    pub second_of_day: i64,
    pub nanosecond: i64,
    /// The decimal digits of any part of a nanosecond.
    pub finer_digits: String,
    pub epoch_seconds: i128,
    pub offset: i64,
    pub zone: Cow<'static, [u8]>,
    pub is_utc: bool,
    /// Whether `%Q` and `%+` are known, as they are to `Date`.
    pub is_date: bool,
}

#[derive(Default)]
struct Flags {
    padding: Option<u8>,
    unpadded: bool,
    upper: bool,
    swap_case: bool,
    width: Option<usize>,
    colons: usize,
}

/// What a directive stands for, before its flags apply.
enum Piece<'a> {
    /// With its usual width and padding.
    Number(i128, usize, u8),
    Text(&'a [u8]),
    Composite(&'static str),
    /// With its usual number of digits.
    Fraction(usize),
    /// The sign, the hours, and what follows them.
    Offset(&'static str, i64, String),
}

/// Zeroes go after the sign, and spaces before it.
fn write_padded(output: &mut Vec<u8>, sign: &str, text: &[u8], width: usize, padding: u8) {
    let (before, after) = if padding == b'0' { (sign, "") } else { ("", sign) };
    output.extend(before.bytes());
    output.extend(std::iter::repeat_n(padding, width.saturating_sub(sign.len() + text.len())));
    output.extend(after.bytes());
    output.extend_from_slice(text);
}

impl Flags {
    /// Pads and recases the text that `output` has from `start` on.
    fn adjust_text(&self, output: &mut Vec<u8>, start: usize) {
        let text = &mut output[start..];
        if self.swap_case && !text.iter().any(u8::is_ascii_lowercase) {
            text.make_ascii_lowercase();
        } else if self.upper || self.swap_case {
            text.make_ascii_uppercase();
        }
        if let Some(missing) =
            self.width.filter(|_| !self.unpadded).and_then(|width| width.checked_sub(text.len()))
        {
            output.splice(start..start, std::iter::repeat_n(self.padding.unwrap_or(b' '), missing));
        }
    }
}

impl Fields {
    pub fn format(&self, vm: &Vm, template: Str) -> Result<Str> {
        let mut output = Vec::with_capacity(64);
        match self.expand(&mut output, template.bytes(vm)) {
            Some(()) => Ok(Str::encoded(vm, &output, template.encoding())),
            None => Err(crate::io::errno(vm, libc::ERANGE, &template.lossy(vm))),
        }
    }

    /// `None` if a width is too great.
    fn expand(&self, output: &mut Vec<u8>, mut template: &[u8]) -> Option<()> {
        while let Some(start) = template.iter().position(|&byte| byte == b'%') {
            output.extend_from_slice(&template[..start]);
            let (mut flags, mut rest) = (Flags::default(), &template[start + 1..]);
            while let [byte, after @ ..] = rest {
                match byte {
                    b'0'..=b'9' if *byte != b'0' || flags.width.is_some() => {
                        flags.width = Some(
                            Some(flags.width.unwrap_or(0) * 10 + usize::from(byte - b'0'))
                                .filter(|&width| width <= WIDEST)?,
                        );
                    }
                    b'0' => flags.padding = Some(b'0'),
                    b'_' => flags.padding = Some(b' '),
                    b'-' => flags.unpadded = true,
                    b'^' => flags.upper = true,
                    b'#' => flags.swap_case = true,
                    b':' => flags.colons += 1,
                    b'E' if after.first().is_some_and(|next| b"cCxXyY".contains(next)) => {}
                    b'O' if after.first().is_some_and(|next| b"deHkIlmMSuUVwWy".contains(next)) => {}
                    _ => break,
                }
                rest = after;
            }
            if let Some(piece) = rest.first().and_then(|&conversion| self.piece(conversion, &flags)) {
                self.write(output, piece, flags)?;
                template = &rest[1..];
            } else {
                output.push(b'%');
                template = &template[start + 1..];
            }
        }
        output.extend_from_slice(template);
        Some(())
    }

    fn write(&self, output: &mut Vec<u8>, piece: Piece, flags: Flags) -> Option<()> {
        let start = output.len();
        match piece {
            Piece::Number(number, width, padding) => {
                let width = if flags.unpadded { 0 } else { flags.width.unwrap_or(width) };
                let (size, mut buffer) = (number.unsigned_abs(), itoa::Buffer::new());
                let digits = if let Ok(small) = u32::try_from(size) {
                    buffer.format(small)
                } else {
                    buffer.format(size)
                };
                write_padded(
                    output,
                    if number < 0 { "-" } else { "" },
                    digits.as_bytes(),
                    width,
                    flags.padding.unwrap_or(padding),
                );
            }
            Piece::Text(text) => {
                output.extend_from_slice(text);
                flags.adjust_text(output, start);
            }
            Piece::Composite(template) => {
                self.expand(output, template.as_bytes())?;
                Flags { swap_case: false, unpadded: false, ..flags }.adjust_text(output, start);
            }
            Piece::Fraction(count) => {
                write_padded(output, "", itoa::Buffer::new().format(self.nanosecond).as_bytes(), 9, b'0');
                output.extend(self.finer_digits.bytes());
                output.resize(start + flags.width.unwrap_or(count), b'0');
            }
            Piece::Offset(sign, hours, tail) => {
                let width = flags.width.unwrap_or(0).max(tail.len() + 3);
                write_padded(
                    output,
                    sign,
                    format!("{hours}{tail}").as_bytes(),
                    width,
                    flags.padding.unwrap_or(b'0'),
                );
            }
        }
        Some(())
    }

    fn piece(&self, conversion: u8, flags: &Flags) -> Option<Piece<'_>> {
        use Piece::{Composite, Fraction, Number, Text};
        let hour = self.second_of_day / 3600;
        let month = || MONTHS.get((self.month - 1) as usize).map(|name| name.as_bytes());
        let weekday = || WEEKDAYS.get(self.weekday as usize).map(|name| name.as_bytes());
        let two_digits = |number: i64| Number(number.into(), 2, b'0');
        let spaced = |number: i64| Number(number.into(), 2, b' ');
        let year = |year: i128| Number(year, 4 + usize::from(year < 0), b'0');
        let week = |first_weekday: i64| {
            two_digits((self.day_of_year + 6 - (self.weekday - first_weekday).rem_euclid(7)) / 7)
        };
        Some(match conversion {
            b'z' => self.zone_offset(flags)?,
            _ if flags.colons > 0 => return None,
            b'c' => Composite("%a %b %e %H:%M:%S %Y"),
            b'D' | b'x' => Composite("%m/%d/%y"),
            b'F' => Composite("%Y-%m-%d"),
            b'T' | b'X' => Composite("%H:%M:%S"),
            b'R' => Composite("%H:%M"),
            b'r' => Composite("%I:%M:%S %p"),
            b'v' => Composite("%e-%^b-%Y"),
            b'+' if self.is_date => Composite("%a %b %e %H:%M:%S %Z %Y"),
            b'Y' => year(self.year),
            b'G' => year(self.commercial_year),
            b'C' => Number(self.year.div_euclid(100), 2, b'0'),
            b'y' => Number(self.year.rem_euclid(100), 2, b'0'),
            b'g' => Number(self.commercial_year.rem_euclid(100), 2, b'0'),
            b'm' => two_digits(self.month),
            b'B' => Text(month()?),
            b'b' | b'h' => Text(&month()?[..3]),
            b'd' => two_digits(self.day),
            b'e' => spaced(self.day),
            b'j' => Number(self.day_of_year.into(), 3, b'0'),
            b'H' => two_digits(hour),
            b'k' => spaced(hour),
            b'I' => two_digits((hour + 11) % 12 + 1),
            b'l' => spaced((hour + 11) % 12 + 1),
            b'p' => Text(if hour < 12 { b"AM" } else { b"PM" }),
            b'P' => Text(if hour < 12 { b"am" } else { b"pm" }),
            b'M' => two_digits(self.second_of_day / 60 % 60),
            b'S' => two_digits(self.second_of_day % 60),
            b'L' => Fraction(3),
            b'N' => Fraction(9),
            b's' => Number(self.epoch_seconds, 1, b'0'),
            b'Q' if self.is_date => Number(
                self.epoch_seconds.checked_mul(1000)? + i128::from(self.nanosecond / 1_000_000),
                1,
                b'0',
            ),
            b'A' => Text(weekday()?),
            b'a' => Text(&weekday()?[..3]),
            b'u' => Number(((self.weekday + 6) % 7 + 1).into(), 1, b'0'),
            b'w' => Number(self.weekday.into(), 1, b'0'),
            b'U' => week(0),
            b'W' => week(1),
            b'V' => two_digits(self.commercial_week),
            b'Z' => Text(&self.zone),
            b'n' => Text(b"\n"),
            b't' => Text(b"\t"),
            b'%' => Text(b"%"),
            _ => return None,
        })
    }

    fn zone_offset(&self, flags: &Flags) -> Option<Piece<'_>> {
        let size = self.offset.abs();
        let (minutes, seconds) = (size / 60 % 60, size % 60);
        let tail = match flags.colons {
            0 => format!("{minutes:02}"),
            3 if size % 3600 == 0 => String::new(),
            3 if seconds == 0 => format!(":{minutes:02}"),
            1 => format!(":{minutes:02}"),
            2 | 3 => format!(":{minutes:02}:{seconds:02}"),
            _ => return None,
        };
        let sign = if self.offset < 0 || self.is_utc && flags.unpadded { "-" } else { "+" };
        Some(Piece::Offset(sign, size / 3600, tail))
    }
}
