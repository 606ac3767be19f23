//! Numbers that do not fit in a word.

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use superrb_bytecode::tag_float;

use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{ClassId, Value, Vm};

#[repr(C)]
pub struct HeapFloat {
    header: Header,
    pub value: f64,
}

#[repr(C)]
pub(crate) struct BigIntBody {
    header: Header,
    value: IBig,
}

impl BigIntBody {
    pub(crate) fn external_size(&self) -> usize {
        self.value.bit_len() / 8
    }
}

handle! {
    /// An integer outside the range of fixnums.
    pub BigInt(BigIntBody) = BigInt
}

impl BigInt {
    #[inline]
    pub fn get(self, _vm: &Vm) -> &IBig {
        &self.body().value
    }
}

impl Vm {
    #[inline(always)]
    pub fn float(&self, x: f64) -> Value {
        tag_float(x).map_or_else(|| self.heap_float(x), Value::tagged)
    }

    #[inline]
    pub(crate) fn heap_float(&self, value: f64) -> Value {
        self.heap.statistics.borrow_mut().float_boxes += 1;
        let header = Header::with(Header::FROZEN, 0, Kind::Float as u16, ClassId::FLOAT);
        // SAFETY: this is the body of that kind.
        unsafe { self.allocate_body(HeapFloat { header, value }) }
    }

    #[inline(always)]
    pub fn integer(&self, n: i64) -> Value {
        Value::try_fixnum(n).unwrap_or_else(|| self.big_integer(n.into()))
    }

    /// The integer `value`: a fixnum where it fits.
    pub fn big_integer(&self, value: IBig) -> Value {
        if let Some(fixnum) = i64::try_from(&value).ok().and_then(Value::try_fixnum) {
            return fixnum;
        }
        let header = Header::with(Header::FROZEN, 0, Kind::BigInt as u16, ClassId::INTEGER);
        let body = BigIntBody { header, value };
        self.account(body.external_size());
        // SAFETY: this is the body of that kind.
        unsafe { self.allocate_body(body) }
    }
}
