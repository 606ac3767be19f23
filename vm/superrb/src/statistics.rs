//! The figures that `--stats` prints.

use superrb_runtime::Vm;

pub fn report(vm: &Vm) -> String {
    let (engine, heap) = (vm.engine.statistics(), vm.heap_statistics());
    format!(
        "dispatches: {}\nshare fused: {:.3}\nside exits: {}\nfloat boxes: {}\nallocations: {}\ncollections: {}\n",
        engine.dispatches,
        engine.fused_share(),
        engine.side_exits,
        heap.float_boxes,
        heap.allocations,
        heap.minor_collections + heap.full_collections,
    )
}
