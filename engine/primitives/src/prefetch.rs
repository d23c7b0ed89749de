//! Asks the processor for memory ahead of its use. This only speeds things up.
//!
//! A crowd's data is far larger than the caches, and the branches that follow each load keep the processor from
//! running ahead by itself. Announcing a cluster's loads first lets their waits overlap.

const LINE_BYTES: usize = 64;

/// Starts loading the first cache line of `value`.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    fetch(std::ptr::from_ref(value).cast());
}

/// Starts loading all of `value`.
#[inline(always)]
pub fn prefetch_all<T>(value: &T) {
    prefetch_part(value, 0..size_of::<T>());
}

/// Starts loading these bytes of `value`.
#[inline(always)]
pub fn prefetch_part<T>(value: &T, bytes: std::ops::Range<usize>) {
    let start: *const u8 = std::ptr::from_ref(value).cast();
    for line in 0..bytes.len().div_ceil(LINE_BYTES) {
        fetch(start.wrapping_add(bytes.start + line * LINE_BYTES));
    }
}

/// Starts loading the first and the last of a few `items`.
#[inline(always)]
pub fn prefetch_ends<T>(items: &[T]) {
    prefetch_at(items, 0);
    prefetch_at(items, items.len().saturating_sub(1));
}

/// Starts loading the place of `items[index]`, which may lie past the end.
#[inline(always)]
pub fn prefetch_at<T>(items: &[T], index: usize) {
    fetch(items.as_ptr().wrapping_add(index).cast());
}

/// Loads into the second-level cache, which can have more loads under way than the first.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn fetch(address: *const u8) {
    // SAFETY: every x86-64 has SSE, and a prefetch neither faults nor changes anything.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    // SAFETY: the instruction is in the base set, and neither faults nor changes anything.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
