//! The slow paths of allocation, polling, `case`, and leaving a frame.

use supergen::Pc;
use superrb_bytecode::{CaseId, Throw};

use super::{Frame, Run, cache_of};
use crate::execution::case_table::CaseTargets;
use crate::{Error, Result, Value, Vm};

pub fn heap_float(vm: &mut Vm, x: f64) -> Value {
    vm.heap_float(x)
}

pub fn refill_run(vm: &mut Vm, run: *mut Run) -> usize {
    let index = (run as usize - vm.runs.as_ptr() as usize) / size_of::<Run>();
    vm.refill(&vm.runs[index])
}

pub fn remember(vm: &mut Vm, object: Value) {
    vm.remember(object);
}

pub fn serve_requests(vm: &mut Vm) -> Result<()> {
    vm.poll()
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct CaseCache {
    pub targets: *const Pc,
    pub lowest: i64,
    pub count: u64,
    pub table: *const u8,
}

pub fn resolve_case(vm: &mut Vm, cache: *mut CaseCache, table: CaseId) {
    let table = vm.running_iseq().case_targets(vm, table);
    let (targets, count) = (table.dense.as_ptr(), table.dense.len() as u64);
    *cache_of(cache) =
        CaseCache { targets, lowest: table.lowest, count, table: std::ptr::from_ref(table).cast() };
}

pub fn case_target(vm: &mut Vm, table: *mut u8, key: Value, undecided: Pc) -> Pc {
    // SAFETY: `resolve_case` stored this pointer, to a table that lives as long as the code.
    unsafe { &*table.cast::<CaseTargets>() }.target(vm, key).unwrap_or(undecided)
}

pub fn close_env(vm: &mut Vm, frame: *mut Frame) {
    // SAFETY: it is the running frame.
    unsafe { &*frame }.env.get().inspect(|env| env.close(vm));
}

pub fn throw_value(vm: &mut Vm, kind: Throw, value: Value) {
    vm.unwind(vm.thrown(kind, value));
}

pub fn set_handled_error(vm: &mut Vm, error: Value) {
    vm.handled_error = Error(error).exception().unwrap_or(vm.handled_error);
}
