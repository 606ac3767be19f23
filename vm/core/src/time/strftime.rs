//! `strftime`, for `Time` and for `Date`.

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
    /// The decimal digits of the fraction of a second, as many as are known.
    pub fraction: String,
    pub epoch_seconds: i128,
    pub offset: i64,
    pub zone: String,
    pub is_utc: bool,
    /// Whether `%Q` and `%+` are known, as they are to `Date`.
    pub is_date: bool,
}

#[derive(Default)]
struct Flags {
    padding: Option<char>,
    unpadded: bool,
    upper: bool,
    swap_case: bool,
    width: Option<usize>,
    colons: usize,
}

impl Flags {
    fn number(&self, number: impl Into<i128>, width: usize, padding: char) -> String {
        let (number, width) = (number.into(), if self.unpadded { 0 } else { self.width.unwrap_or(width) });
        let digits = number.unsigned_abs().to_string();
        signed(if number < 0 { "-" } else { "" }, &digits, width, self.padding.unwrap_or(padding))
    }

    fn text(&self, text: &str) -> String {
        let text = match (self.swap_case, text.bytes().any(|byte| byte.is_ascii_lowercase())) {
            (true, false) => text.to_lowercase(),
            _ if self.upper || self.swap_case => text.to_uppercase(),
            _ => text.to_owned(),
        };
        signed("", &text, self.width.filter(|_| !self.unpadded).unwrap_or(0), self.padding.unwrap_or(' '))
    }
}

/// Zeroes go after the sign, and spaces before it.
fn signed(sign: &str, text: &str, width: usize, padding: char) -> String {
    let fill = padding.to_string().repeat(width.saturating_sub(sign.len() + text.len()));
    if padding == '0' { [sign, &fill, text] } else { [&fill, sign, text] }.concat()
}

impl Fields {
    pub fn format(&self, vm: &mut Vm, template: Str) -> Result<Str> {
        match self.expand(template.bytes(vm)) {
            Some(text) => Ok(Str::encoded(vm, &text, template.encoding())),
            None => Err(crate::io::errno(vm, libc::ERANGE, &template.lossy(vm).into_owned())),
        }
    }

    /// `None` if a width is too great.
    fn expand(&self, mut template: &[u8]) -> Option<Vec<u8>> {
        let mut output = Vec::with_capacity(2 * template.len() + 16);
        while let Some(start) = memchr::memchr(b'%', template) {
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
                    b'0' => flags.padding = Some('0'),
                    b'_' => flags.padding = Some(' '),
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
            let text = rest.first().and_then(|&conversion| self.convert(conversion, flags));
            output.extend_from_slice(text.as_deref().unwrap_or("%").as_bytes());
            template = if text.is_some() { &rest[1..] } else { &template[start + 1..] };
        }
        output.extend_from_slice(template);
        Some(output)
    }

    fn convert(&self, conversion: u8, mut flags: Flags) -> Option<String> {
        let (hour, month, weekday) = (
            self.second_of_day / 3600,
            MONTHS.get((self.month - 1) as usize)?,
            WEEKDAYS.get(self.weekday as usize)?,
        );
        let two_digits = |number: i64| flags.number(number, 2, '0');
        let year = |year: i128| flags.number(year, 4 + usize::from(year < 0), '0');
        let week = |first_weekday: i64| {
            two_digits((self.day_of_year + 6 - (self.weekday - first_weekday).rem_euclid(7)) / 7)
        };
        let composite = match conversion {
            b'z' => return self.zone_offset(&flags),
            _ if flags.colons > 0 => return None,
            b'c' => "%a %b %e %H:%M:%S %Y",
            b'D' | b'x' => "%m/%d/%y",
            b'F' => "%Y-%m-%d",
            b'T' | b'X' => "%H:%M:%S",
            b'R' => "%H:%M",
            b'r' => "%I:%M:%S %p",
            b'v' => "%e-%^b-%Y",
            b'+' if self.is_date => "%a %b %e %H:%M:%S %Z %Y",
            _ => "",
        };
        Some(match conversion {
            _ if !composite.is_empty() => {
                (flags.swap_case, flags.unpadded) = (false, false);
                flags.text(&String::from_utf8_lossy(&self.expand(composite.as_bytes())?))
            }
            b'Y' => year(self.year),
            b'G' => year(self.commercial_year),
            b'C' => flags.number(self.year.div_euclid(100), 2, '0'),
            b'y' => two_digits(self.year.rem_euclid(100) as i64),
            b'g' => two_digits(self.commercial_year.rem_euclid(100) as i64),
            b'm' => two_digits(self.month),
            b'B' => flags.text(month),
            b'b' | b'h' => flags.text(&month[..3]),
            b'd' => two_digits(self.day),
            b'e' => flags.number(self.day, 2, ' '),
            b'j' => flags.number(self.day_of_year, 3, '0'),
            b'H' => two_digits(hour),
            b'k' => flags.number(hour, 2, ' '),
            b'I' => two_digits((hour + 11) % 12 + 1),
            b'l' => flags.number((hour + 11) % 12 + 1, 2, ' '),
            b'p' => flags.text(if hour < 12 { "AM" } else { "PM" }),
            b'P' => flags.text(if hour < 12 { "am" } else { "pm" }),
            b'M' => two_digits(self.second_of_day / 60 % 60),
            b'S' => two_digits(self.second_of_day % 60),
            b'L' => self.digits(flags.width.unwrap_or(3)),
            b'N' => self.digits(flags.width.unwrap_or(9)),
            b's' => flags.number(self.epoch_seconds, 1, '0'),
            b'Q' if self.is_date => flags.number(
                self.epoch_seconds.checked_mul(1000)? + self.digits(3).parse::<i128>().ok()?,
                1,
                '0',
            ),
            b'A' => flags.text(weekday),
            b'a' => flags.text(&weekday[..3]),
            b'u' => flags.number((self.weekday + 6) % 7 + 1, 1, '0'),
            b'w' => flags.number(self.weekday, 1, '0'),
            b'U' => week(0),
            b'W' => week(1),
            b'V' => two_digits(self.commercial_week),
            b'Z' => flags.text(&self.zone),
            b'n' => flags.text("\n"),
            b't' => flags.text("\t"),
            b'%' => flags.text("%"),
            _ => return None,
        })
    }

    fn digits(&self, count: usize) -> String {
        self.fraction.chars().chain(std::iter::repeat('0')).take(count).collect()
    }

    fn zone_offset(&self, flags: &Flags) -> Option<String> {
        let size = self.offset.abs();
        let (hours, minutes, seconds) = (size / 3600, size / 60 % 60, size % 60);
        let tail = match flags.colons {
            0 => format!("{minutes:02}"),
            3 if size % 3600 == 0 => String::new(),
            3 if seconds == 0 => format!(":{minutes:02}"),
            1 => format!(":{minutes:02}"),
            2 | 3 => format!(":{minutes:02}:{seconds:02}"),
            _ => return None,
        };
        let sign = if self.offset < 0 || self.is_utc && flags.unpadded { "-" } else { "+" };
        let width = flags.width.unwrap_or(0).max(tail.len() + 3);
        Some(signed(sign, &format!("{hours}{tail}"), width, flags.padding.unwrap_or('0')))
    }
}
