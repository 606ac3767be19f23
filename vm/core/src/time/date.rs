//! Lends `strftime` to `lib/date.rb`, which has a calendar of its own.

use superrb_runtime::{Array, ClassId, Result, Str, Value, Vm};

use super::Wide;
use super::strftime::Fields;

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    let object = vm.class(ClassId::OBJECT);
    vm.builtins_of(vm.define_class(object, "Date", object)).private("format_fields", format);
    Ok(())
}

fn format(vm: &mut Vm, _: Value, template: Str, numbers: Array, finer_digits: Str, zone: Str) -> Result<Str> {
    let mut numbers = numbers
        .iter()
        .map(|number| vm.convert(number).map(|Wide(number)| number))
        .collect::<Result<Vec<_>>>()?
        .into_iter();
    let mut next = || numbers.next().unwrap_or_default();
    let fields = Fields {
        year: next(),
        month: (next() as u8).into(),
        day: (next() as u8).into(),
        day_of_year: (next() as u16).into(),
        weekday: (next() as u8).into(),
        commercial_year: next(),
        commercial_week: (next() as u8).into(),
        second_of_day: (next() as u32).into(),
        epoch_seconds: next(),
        offset: (next() as i32).into(),
        nanosecond: (next() as u32).into(),
        finer_digits: finer_digits.lossy(vm).into_owned(),
        zone: zone.bytes(vm).to_vec().into(),
        is_utc: false,
        is_date: true,
    };
    fields.format(vm, template)
}
