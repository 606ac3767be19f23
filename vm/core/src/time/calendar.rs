//! Dates and zones for any year. `jiff` covers ten thousand years each way, and the Gregorian calendar
//! repeats every four hundred, so a far date is worked out in a nearer cycle.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

const CYCLE_YEARS: i128 = 400;
const CYCLE_SECONDS: i128 = 146_097 * DAY;
const DAY: i128 = 86_400;
/// Within this many cycles of the epoch, nothing is shifted.
const NEAR_CYCLES: i128 = 15;

/// A moment that `jiff` can hold, and how many cycles later `seconds` is.
pub(super) fn nearby(seconds: i128) -> (Timestamp, i128) {
    let near = NEAR_CYCLES * CYCLE_SECONDS;
    let cycles = if seconds.abs() < near { 0 } else { (seconds - near * seconds.signum()) / CYCLE_SECONDS };
    (Timestamp::from_second((seconds - cycles * CYCLE_SECONDS) as i64).expect("it is within range"), cycles)
}

/// What a calendar and a clock show.
#[derive(Clone, Copy)]
pub(crate) struct Civil {
    /// The same date in a near cycle, which has the same weekday.
    pub near: DateTime,
    years_later: i128,
}

impl Civil {
    /// At `seconds` after the start of 1970 on that clock.
    pub fn at(seconds: i128) -> Self {
        let (moment, cycles) = nearby(seconds);
        Self { near: Offset::UTC.to_datetime(moment), years_later: cycles * CYCLE_YEARS }
    }

    pub fn year(self) -> i128 {
        i128::from(self.near.year()) + self.years_later
    }

    /// The year and week of ISO 8601.
    pub fn commercial_week(self) -> (i128, i8) {
        let week = self.near.date().iso_week_date();
        (i128::from(week.year()) + self.years_later, week.week())
    }
}

/// The seconds from the start of 1970 to the start of `month`, which is from 1 to 12.
pub(super) fn start_of_month(year: i128, month: i8) -> Option<i128> {
    let first = Date::new(year.rem_euclid(CYCLE_YEARS) as i16, month, 1).ok()?;
    let since: SignedDuration = first.duration_since(jiff::civil::date(1970, 1, 1));
    year.div_euclid(CYCLE_YEARS).checked_mul(CYCLE_SECONDS)?.checked_add(since.as_secs().into())
}

/// The offset at which `zone`'s clocks show `seconds`. Where they do so twice, it is the first unless `later`.
pub(super) fn offset_for(zone: &TimeZone, seconds: i128, later: bool) -> i32 {
    match zone.to_ambiguous_timestamp(Civil::at(seconds).near).offset() {
        jiff::tz::AmbiguousOffset::Unambiguous { offset } => offset,
        jiff::tz::AmbiguousOffset::Fold { after, .. } if later => after,
        jiff::tz::AmbiguousOffset::Fold { before, .. } | jiff::tz::AmbiguousOffset::Gap { before, .. } => {
            before
        }
    }
    .seconds()
}
