//! A safe wrapper of Oniguruma. The `onig` crate's own allocates on every search, and lacks most encodings.

use std::ffi::{c_int, c_ulong, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;

use onig_sys as sys;
use superrb_runtime::Encoding;

use super::Groups;

/// Where a search looks, from its starting point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    Forward,
    Backward,
    Anchored,
}

pub enum Outcome {
    Found,
    NotFound,
    /// It backtracked more often than it was allowed to.
    Exhausted,
    Failed(String),
}

/// A group's name, with the numbers of the groups that have it.
pub type Name = (Box<[u8]>, Box<[usize]>);

/// A pattern compiled for text in one encoding, with the storage that its searches reuse.
pub struct Program {
    regex: NonNull<sys::OnigRegexType>,
    region: NonNull<sys::OnigRegion>,
    limits: NonNull<sys::OnigMatchParam>,
}

/// Oniguruma's tables for `encoding`.
fn tables(encoding: Encoding) -> Option<sys::OnigEncoding> {
    macro_rules! tables {
        ($($($encoding:ident)|+ => $table:ident,)*) => {
            match encoding {
                $($(Encoding::$encoding)|+ => Some(&raw mut sys::$table),)*
                _ => None,
            }
        };
    }
    tables! {
        Binary | UsAscii | Ibm437 | Ibm775 | Cp850 | Ibm866 | MacRoman | MacCyrillic | Windows874 | Windows1258 => OnigEncodingASCII,
        Utf8 | Utf8Mac => OnigEncodingUTF8,
        EucJp | EucJpMs | Cp51932 => OnigEncodingEUC_JP,
        ShiftJis | Windows31J => OnigEncodingSJIS,
        EucKr | Gb2312 => OnigEncodingEUC_KR,
        Gb18030 | Gbk => OnigEncodingGB18030,
        Big5 => OnigEncodingBIG5,
        Koi8R => OnigEncodingKOI8_R,
        Windows1251 => OnigEncodingCP1251,
        Iso8859_1 => OnigEncodingISO_8859_1,
        Iso8859_2 => OnigEncodingISO_8859_2,
        Iso8859_3 => OnigEncodingISO_8859_3,
        Iso8859_4 => OnigEncodingISO_8859_4,
        Iso8859_5 => OnigEncodingISO_8859_5,
        Iso8859_6 => OnigEncodingISO_8859_6,
        Iso8859_7 => OnigEncodingISO_8859_7,
        Iso8859_8 => OnigEncodingISO_8859_8,
        Iso8859_9 => OnigEncodingISO_8859_9,
        Iso8859_10 => OnigEncodingISO_8859_10,
        Iso8859_11 | Tis620 => OnigEncodingISO_8859_11,
        Iso8859_13 => OnigEncodingISO_8859_13,
        Iso8859_14 => OnigEncodingISO_8859_14,
        Iso8859_15 => OnigEncodingISO_8859_15,
        Iso8859_16 => OnigEncodingISO_8859_16,
    }
}

pub fn has_tables(encoding: Encoding) -> bool {
    tables(encoding).is_some()
}

/// Oniguruma's Ruby syntax, adjusted to what [`dialect`](super::dialect) writes.
fn syntax() -> *mut sys::OnigSyntaxType {
    const OPTION_LETTERS: u32 = 1 << 30;
    const BRACED_NUMBERS: u32 = 1 << 30 | 1 << 31;
    static SYNTAX: OnceLock<sys::OnigSyntaxType> = OnceLock::new();
    let syntax = SYNTAX.get_or_init(|| {
        // SAFETY: this runs once, before any other use of the library, and nothing writes to that syntax.
        let ruby = unsafe {
            sys::onig_initialize(null_mut(), 0);
            sys::OnigSyntaxRuby
        };
        sys::OnigSyntaxType { op: ruby.op & !BRACED_NUMBERS, op2: ruby.op2 | OPTION_LETTERS, ..ruby }
    });
    // Oniguruma only reads it.
    std::ptr::from_ref(syntax).cast_mut()
}

fn describe(code: c_int, mut detail: sys::OnigErrorInfo) -> String {
    // Oniguruma's messages have at most 90 bytes.
    let mut buffer = [0; 128];
    // SAFETY: the buffer is large enough, and the detail is empty or points into a live pattern.
    let length = unsafe { sys::onig_error_code_to_str(buffer.as_mut_ptr(), code, &raw mut detail) };
    String::from_utf8_lossy(&buffer[..length as usize]).into_owned()
}

const NO_DETAIL: sys::OnigErrorInfo =
    sys::OnigErrorInfo { enc: null_mut(), par: null_mut(), par_end: null_mut() };

impl Program {
    /// The `options` are Ruby's three lowest bits, which Oniguruma shares.
    pub fn new(pattern: &[u8], options: u8, encoding: Encoding) -> Result<Self, String> {
        let tables = tables(encoding)
            .ok_or_else(|| format!("matching text in {} is not supported", encoding.name()))?;
        let (syntax, pattern, mut regex, mut detail) =
            (syntax(), pattern.as_ptr_range(), null_mut(), NO_DETAIL);
        // SAFETY: the pattern is a live slice, and the tables and the syntax are static.
        let (code, region, limits) = unsafe {
            sys::onig_initialize_encoding(tables);
            match sys::onig_new(
                &raw mut regex,
                pattern.start,
                pattern.end,
                options.into(),
                tables,
                syntax,
                &raw mut detail,
            ) {
                0 => (0, sys::onig_region_new(), sys::onig_new_match_param()),
                code => (code, null_mut(), null_mut()),
            }
        };
        match (NonNull::new(regex), NonNull::new(region), NonNull::new(limits)) {
            (Some(regex), Some(region), Some(limits)) => Ok(Self { regex, region, limits }),
            _ => Err(describe(code, detail)),
        }
    }

    /// Searches `text`, which must be valid in the program's encoding. `from` must start a character.
    #[inline]
    pub fn search(&self, text: &[u8], from: usize, scan: Scan, backtracks: c_ulong) -> Outcome {
        const MISMATCH: c_int = -1;
        const RETRY_LIMIT_IN_SEARCH_OVER: c_int = -18;
        let (whole, at) = (text.as_ptr_range(), text[from..].as_ptr());
        let (regex, region, limits) = (self.regex.as_ptr(), self.region.as_ptr(), self.limits.as_ptr());
        // SAFETY: the pointers lie within `text`, and no other search is using the region or the limits.
        let code = unsafe {
            sys::onig_set_retry_limit_in_match_of_match_param(limits, 0);
            sys::onig_set_retry_limit_in_search_of_match_param(limits, backtracks);
            let last = if scan == Scan::Backward { whole.start } else { whole.end };
            match scan {
                Scan::Anchored => {
                    sys::onig_match_with_param(regex, whole.start, whole.end, at, region, 0, limits)
                }
                _ => sys::onig_search_with_param(regex, whole.start, whole.end, at, last, region, 0, limits),
            }
        };
        match code {
            0.. => Outcome::Found,
            MISMATCH => Outcome::NotFound,
            RETRY_LIMIT_IN_SEARCH_OVER => Outcome::Exhausted,
            _ => Outcome::Failed(describe(code, NO_DETAIL)),
        }
    }

    /// The groups of the last search.
    #[inline]
    pub fn groups(&self) -> Groups {
        // SAFETY: the region is live, and holds `num_regs` offsets of each kind.
        unsafe {
            let region = self.region.as_ref();
            (0..region.num_regs as usize)
                .map(|index| (*region.beg.add(index), *region.end.add(index)))
                .collect()
        }
    }

    /// The names, in the order in which they first appear.
    pub fn names(&self) -> Box<[Name]> {
        unsafe extern "C" fn add(
            start: *const u8,
            end: *const u8,
            count: c_int,
            numbers: *mut c_int,
            _: sys::OnigRegex,
            names: *mut c_void,
        ) -> c_int {
            // SAFETY: Oniguruma passes a name, its numbers, and the vector that it was given.
            unsafe {
                let name = std::slice::from_raw_parts(start, end.offset_from_unsigned(start));
                let numbers =
                    std::slice::from_raw_parts(numbers, count as usize).iter().map(|&number| number as usize);
                (*names.cast::<Vec<Name>>()).push((name.into(), numbers.collect()));
            }
            0
        }
        let mut names = Vec::<Name>::new();
        // SAFETY: the regex is live, and `add` expects this vector.
        unsafe { sys::onig_foreach_name(self.regex.as_ptr(), Some(add), (&raw mut names).cast()) };
        names.sort_by_key(|(_, numbers)| numbers.first().copied());
        names.into()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program owns all three.
        unsafe {
            sys::onig_free(self.regex.as_ptr());
            sys::onig_region_free(self.region.as_ptr(), 1);
            sys::onig_free_match_param(self.limits.as_ptr());
        }
    }
}
