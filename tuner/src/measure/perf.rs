//! Counts a child process with `perf_event_open(2)`.
//!
//! The counters are opened on this thread, disabled, with `inherit` and `enable_on_exec`. The child gets
//! copies that start at its `execve`, and the kernel adds their counts to ours. This thread never calls
//! `execve`, so nothing of the tuner is counted.

use std::collections::BTreeMap;
use std::io;

use perf_event::events::{self, Cache, CacheOp, CacheResult, Hardware, Software, WhichCache};
use perf_event::{Builder, CountAndTime, Counter};

use super::counters::{Counters, Event};

/// Counters waiting for the next child of this thread. Each is independent, so each may be absent.
pub struct Session(Vec<(Event, io::Result<Counter>)>);

impl Session {
    pub fn open() -> Self {
        let open = |event| {
            // A builder starts disabled, and without the kernel and the hypervisor.
            let mut builder = Builder::new().kind(kind(event));
            builder.inherit(true).enable_on_exec(true);
            (event, builder.build())
        };
        Self(Event::ALL.into_iter().map(open).collect())
    }

    /// Reads the counts, once the child has ended.
    pub fn finish(self) -> Counters {
        let mut counters = Counters::default();
        let mut absent = BTreeMap::<String, Vec<&str>>::new();
        for (event, counter) in self.0 {
            let reason = match counter.and_then(|mut counter| counter.read_count_and_time()) {
                Ok(CountAndTime { time_running: 0, .. }) => {
                    "the kernel never scheduled the counter; stop other profilers".to_owned()
                }
                Ok(CountAndTime { count, time_enabled, time_running }) => {
                    let scaled = u128::from(count) * u128::from(time_enabled) / u128::from(time_running);
                    counters.values.insert(event, u64::try_from(scaled).unwrap_or(u64::MAX));
                    continue;
                }
                // Cycles come first, and every PMU counts them.
                Err(error) => explain(&error, counters.values.contains_key(&Event::Cycles)),
            };
            absent.entry(reason).or_default().push(event.title());
        }
        counters.unavailable =
            absent.iter().map(|(reason, events)| format!("no {}: {reason}", events.join(", "))).collect();
        counters
    }
}

fn explain(error: &io::Error, has_pmu: bool) -> String {
    match error.raw_os_error() {
        Some(libc::EACCES | libc::EPERM) => {
            "not permitted; run `sysctl kernel.perf_event_paranoid=2` as root, \
             give a container CAP_PERFMON, or pass --simulate"
                .to_owned()
        }
        Some(libc::ENOENT | libc::ENODEV | libc::EOPNOTSUPP | libc::EINVAL) if has_pmu => {
            "this processor does not count that".to_owned()
        }
        Some(libc::ENOENT | libc::ENODEV | libc::EOPNOTSUPP) => {
            "this machine has no PMU; enable the virtual machine's, or pass --simulate".to_owned()
        }
        Some(libc::ENOSYS) => "this kernel has no perf events; pass --simulate".to_owned(),
        _ => error.to_string(),
    }
}

fn kind(event: Event) -> events::Event {
    match event {
        Event::Cycles => Hardware::CPU_CYCLES.into(),
        Event::Instructions => Hardware::INSTRUCTIONS.into(),
        Event::Branches => Hardware::BRANCH_INSTRUCTIONS.into(),
        Event::BranchMisses => Hardware::BRANCH_MISSES.into(),
        Event::L1InstructionMisses => {
            Cache { which: WhichCache::L1I, operation: CacheOp::READ, result: CacheResult::MISS }.into()
        }
        Event::TaskClock => Software::TASK_CLOCK.into(),
        Event::PageFaults => Software::PAGE_FAULTS.into(),
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::{c_int, c_ulong};
    use std::io::{Seek, Write};
    use std::os::fd::IntoRawFd;

    use perf_event::hooks::sys::bindings::{PERF_TYPE_HW_CACHE, PERF_TYPE_SOFTWARE, perf_event_attr};
    use perf_event::hooks::{Hooks, clear_thread_hooks, set_thread_hooks};

    use super::*;

    /// Answers each event type with a count, time enabled and time running, or with an error number.
    struct Kernel(fn(u32) -> Result<[u64; 3], c_int>);

    impl Hooks for Kernel {
        unsafe fn perf_event_open(
            &mut self,
            attrs: *mut perf_event_attr,
            pid: c_int,
            cpu: c_int,
            _: c_int,
            _: c_ulong,
        ) -> c_int {
            // SAFETY: the builder passes its own attributes.
            let attrs = unsafe { &*attrs };
            assert_eq!((pid, cpu), (0, -1));
            assert_eq!(
                [attrs.disabled(), attrs.inherit(), attrs.enable_on_exec(), attrs.exclude_kernel()],
                [1; 4]
            );
            match (self.0)(attrs.type_) {
                Ok(reading) => {
                    let mut file = tempfile::tempfile().unwrap();
                    file.write_all(reading.map(u64::to_ne_bytes).as_flattened()).unwrap();
                    file.rewind().unwrap();
                    file.into_raw_fd()
                }
                Err(number) => {
                    // SAFETY: this is the calling thread's own `errno`.
                    unsafe { *libc::__errno_location() = number };
                    -1
                }
            }
        }

        unsafe fn ID(&mut self, _: c_int, _: *mut u64) -> c_int {
            0
        }
    }

    fn count_on(kernel: Kernel) -> Counters {
        // SAFETY: the hooks hand out only descriptors that nothing else owns, and only to this reader.
        unsafe {
            set_thread_hooks(Box::new(kernel));
            let counters = Session::open().finish();
            clear_thread_hooks();
            counters
        }
    }

    #[test]
    fn multiplexed_counts_are_scaled() {
        let counters = count_on(Kernel(|_| Ok([1 << 40, 3 << 40, 1 << 40])));
        assert_eq!(counters.values, Event::ALL.map(|event| (event, 3 << 40)).into());
        assert!(counters.unavailable.is_empty());
    }

    #[test]
    fn a_counter_that_never_ran_gives_no_number() {
        let counters = count_on(Kernel(|_| Ok([0, 100, 0])));
        assert!(counters.values.is_empty());
        assert!(counters.unavailable[0].contains("never scheduled"));
    }

    #[test]
    fn without_a_pmu_software_events_remain() {
        let counters =
            count_on(Kernel(
                |kind| if kind == PERF_TYPE_SOFTWARE { Ok([7, 1, 1]) } else { Err(libc::ENOENT) },
            ));
        assert_eq!(counters.values, [(Event::TaskClock, 7), (Event::PageFaults, 7)].into());
        assert!(counters.unavailable[0].contains("no PMU"));
    }

    #[test]
    fn one_unsupported_event_is_not_blamed_on_the_pmu() {
        let counters =
            count_on(Kernel(
                |kind| if kind == PERF_TYPE_HW_CACHE { Err(libc::ENOENT) } else { Ok([7, 1, 1]) },
            ));
        assert_eq!(counters.unavailable, ["no L1 instruction misses: this processor does not count that"]);
    }

    #[test]
    fn a_refusal_names_the_setting() {
        assert!(count_on(Kernel(|_| Err(libc::EACCES))).unavailable[0].contains("perf_event_paranoid"));
    }
}
