//! `Time`: a moment, and the offset that it is shown at. Reading arguments is left to `ruby/time/`.

mod calendar;
pub(crate) mod date;
mod strftime;

use std::cmp::Ordering;

use calendar::Civil;
use dashu_int::IBig;
use jiff::tz::TimeZone;
use strftime::Fields;
use superrb_runtime::{
    Block, ClassId, Encoding, FromValue, IntoValue, Keywords, Module, Native, NativeData, Rest, Result, Str,
    Symbol, Tracer, Value, Vm, error, raise, sym, symbol,
};

const SECOND: i128 = 1_000_000_000;
/// Times lie within this many nanoseconds of the epoch, which is more than 10^20 years.
const LIMIT: i128 = 1 << 124;

#[derive(Clone, Copy, Default)]
enum Zone {
    #[default]
    Uninitialized,
    Utc,
    Local {
        abbreviation: &'static [u8],
        is_summer: bool,
    },
    /// An offset, with nil or with the object that stands for its zone.
    Fixed(Value),
}

#[derive(Clone, Copy, Default)]
struct Moment {
    nanoseconds: i128,
    /// A `Rational` part of a nanosecond, or nil for none.
    excess: Value,
    offset: i32,
    zone: Zone,
}

type Time = Native<Moment>;

impl NativeData for Moment {
    fn type_name() -> &'static str {
        "time"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.excess);
        if let Zone::Fixed(object) = self.zone {
            tracer.mark(object);
        }
    }
}

impl FromValue for Moment {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let moment = *vm.convert::<Time>(value)?.get(vm);
        if matches!(moment.zone, Zone::Uninitialized) {
            raise!(vm, TYPE_ERROR, "uninitialized Time");
        }
        Ok(moment)
    }
}

/// A count of nanoseconds, seconds or years that a time can hold.
struct Wide(i128);

impl FromValue for Wide {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let number =
            i128::try_from(vm.convert::<IBig>(value)?).ok().filter(|number| (-LIMIT..LIMIT).contains(number));
        number.map(Self).ok_or_else(|| error!(vm, RANGE_ERROR, "out of Time range"))
    }
}

#[derive(Default)]
struct LocalZone {
    rules: Option<TimeZone>,
    /// The last abbreviation, kept so that it need not be interned again.
    abbreviation: &'static [u8],
}

impl NativeData for LocalZone {
    fn type_name() -> &'static str {
        "zone"
    }

    fn trace(&self, _: &mut Tracer) {}
}

impl LocalZone {
    fn of(vm: &mut Vm) -> &mut Self {
        vm.state::<Self>().get_mut(vm)
    }

    /// The zone that `TZ` names, or else the system's.
    fn rules(&mut self) -> &TimeZone {
        self.rules.get_or_insert_with(|| {
            // `jiff` keeps its own answer for minutes, and a program may set `TZ` at any time.
            let zone = match std::env::var("TZ") {
                Ok(name) => {
                    TimeZone::posix(&name).or_else(|_| TimeZone::get(name.trim_start_matches(':'))).ok()
                }
                Err(_) => std::fs::read("/etc/localtime")
                    .ok()
                    .and_then(|rules| TimeZone::tzif("Local", &rules).ok()),
            };
            zone.unwrap_or(TimeZone::UTC)
        })
    }
}

pub(crate) fn forget_local_zone(vm: &mut Vm) {
    LocalZone::of(vm).rules = None;
}

pub(crate) fn local_time(vm: &mut Vm, seconds: i64, nanoseconds: i64) -> Value {
    let moment = Moment::local(vm, i128::from(seconds) * SECOND + i128::from(nanoseconds), Value::NIL);
    *Native::new(vm, vm.class(ClassId::TIME), moment)
}

/// The whole seconds and the nanoseconds after them. Division is far quicker in one word.
fn split(nanoseconds: i128) -> (i128, i64) {
    match i64::try_from(nanoseconds) {
        Ok(near) => (near.div_euclid(SECOND as i64).into(), near.rem_euclid(SECOND as i64)),
        Err(_) => (nanoseconds.div_euclid(SECOND), nanoseconds.rem_euclid(SECOND) as i64),
    }
}

impl Moment {
    fn local(vm: &mut Vm, nanoseconds: i128, excess: Value) -> Self {
        let local = LocalZone::of(vm);
        let mut abbreviation = local.abbreviation;
        let rule = local.rules().to_offset_info(calendar::nearby(split(nanoseconds).0).0);
        if rule.abbreviation().as_bytes() != abbreviation {
            abbreviation = Symbol::new(rule.abbreviation()).bytes();
        }
        let (offset, is_summer) = (rule.offset().seconds(), rule.dst().is_dst());
        local.abbreviation = abbreviation;
        Self { nanoseconds, excess, offset, zone: Zone::Local { abbreviation, is_summer } }
    }

    fn now(vm: &mut Vm) -> Self {
        Self::local(vm, jiff::Timestamp::now().as_nanosecond(), Value::NIL)
    }

    fn seconds(self) -> i128 {
        split(self.nanoseconds).0
    }

    fn nanosecond(self) -> i64 {
        split(self.nanoseconds).1
    }

    fn civil(self) -> Civil {
        Civil::at(self.seconds() + i128::from(self.offset))
    }

    fn zone_name(self, vm: &Vm) -> Value {
        match self.zone {
            Zone::Fixed(object) => object,
            Zone::Local { abbreviation, .. } => *Str::encoded(vm, abbreviation, Encoding::UsAscii),
            _ => *Str::encoded(vm, b"UTC", Encoding::UsAscii),
        }
    }
}

pub(crate) fn install(vm: &mut Vm) {
    macro_rules! fields {
        ($class:expr, |$near:ident| $($names:literal => $field:expr,)*) => {
            $class$(.method($names, |_: &mut Vm, this: Moment| { let $near = this.civil().near; i32::from($field) }))*
        };
    }
    fields! { vm.builtins(ClassId::TIME), |near|
        "month mon" => near.month(),
        "day mday" => near.day(),
        "hour" => near.hour(),
        "min" => near.minute(),
        "sec" => near.second(),
        "wday" => near.weekday().to_sunday_zero_offset(),
        "yday" => near.day_of_year(),
    }
    .allocator(|vm, class| *Native::new(vm, class, Moment::default()))
    .include(ClassId::COMPARABLE)
    .singleton("now", now)
    .singleton("at", at)
    .method("year", |_: &mut Vm, this: Moment| this.civil().year())
    .method("to_i tv_sec", |_: &mut Vm, this: Moment| this.seconds())
    .method("to_f", |_: &mut Vm, this: Moment| to_seconds(this.nanoseconds))
    .method("nsec tv_nsec", |_: &mut Vm, this: Moment| this.nanosecond())
    .method("usec tv_usec", |_: &mut Vm, this: Moment| this.nanosecond() / 1000)
    .method("utc_offset gmt_offset gmtoff", |_: &mut Vm, this: Moment| this.offset)
    .method("utc? gmt?", |_: &mut Vm, this: Moment| matches!(this.zone, Zone::Utc))
    .method("zone", |vm: &mut Vm, this: Moment| this.zone_name(vm))
    .method("hash", |vm: &mut Vm, this: Moment| {
        vm.hash_code_value(vm.hash_bytes(&this.nanoseconds.to_le_bytes()))
    })
    .method("<=>", compare)
    .method("+", |vm: &mut Vm, this: Time, other: Value| {
        shifted(vm, this, other, 1).map_or_else(|| vm.call(*this, symbol!("__add"), &[other]), Ok)
    })
    .method("-", subtract)
    .method("strftime", format)
    .private("initialize_copy", |vm: &mut Vm, this: Time, other: Moment| {
        vm.check_frozen(*this).map(|()| *this.get_mut(vm) = other)
    })
    .private("__summer?", |_: &mut Vm, this: Moment| matches!(this.zone, Zone::Local { is_summer: true, .. }))
    .private("__local?", |_: &mut Vm, this: Moment| matches!(this.zone, Zone::Local { .. }))
    .private("__nanoseconds", |vm: &mut Vm, this: Moment| {
        let whole = this.nanoseconds.into_value(vm);
        this.excess.non_nil().map_or(Ok(whole), |excess| vm.call(excess, sym::PLUS, &[whole]))
    })
    .private("__set", |vm: &mut Vm, this: Time, Wide(nanoseconds): Wide, excess: Value| {
        *this.get_mut(vm) = Moment { nanoseconds, excess, offset: 0, zone: Zone::Utc };
        this
    })
    .private("__show_locally", |vm: &mut Vm, this: Time| {
        let Moment { nanoseconds, excess, .. } = *this.get(vm);
        *this.get_mut(vm) = Moment::local(vm, nanoseconds, excess);
        this
    })
    .private("__show_at", |vm: &mut Vm, this: Time, offset: i64, zone: Value| {
        let moment = this.get_mut(vm);
        (moment.offset, moment.zone) =
            (offset as i32, if zone == symbol!("utc").into() { Zone::Utc } else { Zone::Fixed(zone) });
        this
    })
    .on_singleton()
    .private("__start_of_month", |vm: &mut Vm, _: Value, Wide(year): Wide, month: i64| {
        calendar::start_of_month(year, month as i8)
            .ok_or_else(|| error!(vm, RANGE_ERROR, "out of Time range"))
    })
    .private("__local_offset", |vm: &mut Vm, _: Value, Wide(seconds): Wide, later: bool| {
        calendar::offset_for(LocalZone::of(vm).rules(), seconds, later)
    });
}

fn now(vm: &mut Vm, class: Module, keywords: Keywords) -> Result {
    let [zone] = if keywords.0.is_some() { keywords.only(vm, ["in"])? } else { [None] };
    let moment = Moment::now(vm);
    let time = *Native::new(vm, class, moment);
    zone.and_then(Value::non_nil).map_or(Ok(time), |zone| vm.call(time, symbol!("__show_in"), &[zone]))
}

/// The nearest float, which one division gives only while the count is exact as a float.
fn to_seconds(nanoseconds: i128) -> f64 {
    if nanoseconds.unsigned_abs() < 1 << f64::MANTISSA_DIGITS {
        nanoseconds as f64 / SECOND as f64
    } else {
        (nanoseconds / SECOND) as f64 + (nanoseconds % SECOND) as f64 / SECOND as f64
    }
}

fn compare(vm: &mut Vm, this: Time, other: Value) -> Result {
    let Some(other) = other.cast::<Time>() else {
        let reversed =
            vm.guard_recursion(sym::COMPARE, *this, other, |vm| vm.call(other, sym::COMPARE, &[*this]))?;
        let Some(reversed) = reversed.and_then(Value::non_nil) else { return Ok(Value::NIL) };
        let is_greater = vm.call(reversed, sym::GREATER, &[0.into()])?.truthy();
        return Ok(
            if is_greater { -1 } else { vm.call(reversed, sym::LESS, &[0.into()])?.truthy().into() }.into()
        );
    };
    let (this, other) = (*this.get(vm), *other.get(vm));
    match this.nanoseconds.cmp(&other.nanoseconds) {
        Ordering::Equal if this.excess != other.excess => {
            let [own, theirs] =
                [this.excess, other.excess].map(|excess| excess.non_nil().unwrap_or(0.into()));
            vm.call(own, sym::COMPARE, &[theirs])
        }
        order => Ok(order.into_value(vm)),
    }
}

/// `seconds` in nanoseconds, if that is a whole number which takes no `Rational` to work out.
fn whole_nanoseconds(seconds: Value) -> Option<i128> {
    /// The greatest power of two that divides a second.
    const PARTS: i128 = 512;
    let of_float = || {
        let parts = seconds.as_float()? * PARTS as f64;
        (parts.fract() == 0.0 && parts.abs() < 1e18).then(|| parts as i128 * (SECOND / PARTS))
    };
    seconds.as_fixnum().map(|seconds| i128::from(seconds) * SECOND).or_else(of_float)
}

fn at(vm: &mut Vm, class: Module, arguments: Rest) -> Result {
    if let [seconds] = *arguments
        && let Some(nanoseconds) = whole_nanoseconds(seconds)
    {
        let moment = Moment::local(vm, nanoseconds, Value::NIL);
        return Ok(*Native::new(vm, class, moment));
    }
    vm.call_with(*class, symbol!("__at"), arguments.forwarded(), Block::NONE)
}

/// The time `seconds` on in a `direction`, unless that needs exact arithmetic or a zone object.
fn shifted(vm: &mut Vm, this: Time, seconds: Value, direction: i128) -> Option<Value> {
    let this = *this.get(vm);
    let nanoseconds =
        Some(this.nanoseconds + direction * whole_nanoseconds(seconds)?).filter(|sum| sum.abs() < LIMIT)?;
    let moment = match this.zone {
        Zone::Local { .. } => Moment::local(vm, nanoseconds, this.excess),
        Zone::Utc | Zone::Fixed(Value::NIL) => Moment { nanoseconds, ..this },
        _ => return None,
    };
    Some(*Native::new(vm, vm.class(ClassId::TIME), moment))
}

fn subtract(vm: &mut Vm, this: Time, other: Value) -> Result {
    match other.cast::<Time>().map(|other| (this.get(vm), other.get(vm))) {
        Some((this, other)) if this.excess == other.excess => {
            Ok(vm.float(to_seconds(this.nanoseconds - other.nanoseconds)))
        }
        _ => shifted(vm, this, other, -1).map_or_else(|| vm.call(*this, symbol!("__subtract"), &[other]), Ok),
    }
}

fn format(vm: &mut Vm, time: Value, template: Str) -> Result<Str> {
    let this: Moment = vm.convert(time)?;
    let mut ask = |name| {
        vm.call(time, name, &[]).and_then(|text| vm.to_s(text)).map(|text| text.lossy(vm).into_owned())
    };
    let finer_digits = if this.excess.is_nil() { String::new() } else { ask(symbol!("__excess_digits"))? };
    let zone = match this.zone {
        Zone::Fixed(Value::NIL) => b"".into(),
        Zone::Fixed(_) => ask(symbol!("__abbreviation"))?.into_bytes().into(),
        Zone::Local { abbreviation, .. } => abbreviation.into(),
        _ => b"UTC".into(),
    };
    let civil = this.civil();
    let ((commercial_year, commercial_week), near) = (civil.commercial_week(), civil.near);
    let fields = Fields {
        year: civil.year(),
        month: near.month().into(),
        day: near.day().into(),
        day_of_year: near.day_of_year().into(),
        weekday: near.weekday().to_sunday_zero_offset().into(),
        commercial_year,
        commercial_week: commercial_week.into(),
        second_of_day: i64::from(near.hour()) * 3600
            + i64::from(near.minute()) * 60
            + i64::from(near.second()),
        nanosecond: this.nanosecond(),
        finer_digits,
        epoch_seconds: this.seconds(),
        offset: this.offset.into(),
        zone,
        is_utc: matches!(this.zone, Zone::Utc),
        is_date: false,
    };
    fields.format(vm, template)
}
