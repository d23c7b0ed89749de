//! Moves the items of a block to their new places.
//!
//! Blocks scatter to interleaved places that never coincide. Relaxed atomic stores say so in safe code, and compile
//! to plain ones.

use std::mem;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;
use throng_primitives::prefetch::prefetch_at;

use super::digits::{Digit, DigitCounters, counter};

/// A list of up to this many words stays in a core's own cache, so prefetching it would only take time.
pub(super) const NEAR_WORDS: usize = 1 << 17;

/// A scatter writes to more places than the processor can foresee, so it prefetches the cache line after each.
const WORDS_A_LINE: usize = 16;

/// `word` makes what is stored from an item's offset and the item.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
pub(super) fn scatter<F: Fn(u32, u32) -> u32>(
    items: &[u32],
    digit: Digit,
    places: &mut DigitCounters,
    target: &[AtomicU32],
    word: F,
) {
    for (offset, &item) in items.iter().enumerate() {
        let next = counter(places, digit, item);
        let place = mem::replace(next, *next + 1) as usize;
        target[place].store(word(offset as u32, item), Relaxed);
        if target.len() > NEAR_WORDS {
            prefetch_at(target, place + WORDS_A_LINE);
        }
    }
}
