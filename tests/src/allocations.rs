//! Counts heap allocations, for the tests that promise a warm call makes none.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What the current thread asked of the allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Allocations and reallocations.
    pub calls: usize,
    /// Bytes taken, less bytes given back.
    pub retained_bytes: isize,
    /// The most that `retained_bytes` was at any time.
    pub peak_bytes: isize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { calls: 0, retained_bytes: 0, peak_bytes: 0 }) };
}

/// Runs `work` and reports what it allocated on this thread.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    let before = USAGE.get();
    USAGE.set(Usage { peak_bytes: before.retained_bytes, ..before });
    let result = work();
    let after = USAGE.get();
    let [retained_bytes, peak_bytes] = [after.retained_bytes, after.peak_bytes].map(|it| it - before.retained_bytes);
    (result, Usage { calls: after.calls - before.calls, retained_bytes, peak_bytes })
}

fn record(calls: usize, bytes: isize) {
    let usage = USAGE.get();
    let retained_bytes = usage.retained_bytes + bytes;
    USAGE.set(Usage { calls: usage.calls + calls, retained_bytes, peak_bytes: usage.peak_bytes.max(retained_bytes) });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(1, layout.size() as isize);
        // SAFETY: the caller upholds `alloc`'s contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record(0, -(layout.size() as isize));
        // SAFETY: the caller upholds `dealloc`'s contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}
