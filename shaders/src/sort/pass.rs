//! What one pass of the CPU's sort does with a block: count its digits, and scatter it.
//!
//! What moves is one word a key:
//!
//! ```text
//!  31                 index_bits                 0
//! | the key's digit for the NEXT pass | its index |
//! ```
//!
//! That is half the traffic of key and index pairs, and a sort of two passes, the usual kind, reads the keys only in
//! order. The last pass has no next digit, so it leaves the bare indices.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use throng_primitives::prefetch::prefetch_at;

use super::count::count;
use super::digits::{Digit, DigitCounters};
use super::scatter::{NEAR_WORDS, scatter};

/// A pass that has to look keys up prefetches the key this many items ahead.
const LOOK_AHEAD: usize = 32;

/// One pass over all keys, or over a bucket of them.
#[derive(Clone, Copy)]
pub(super) struct RadixPass<'a> {
    keys: &'a [u32],
    /// What the pass before has left. The first reads the keys instead.
    words: Option<&'a [u32]>,
    pub digit: Digit,
    next_digit: Option<Digit>,
    index_bits: u32,
}

impl<'a> RadixPass<'a> {
    /// The pass by the first of `digits`.
    pub fn new(keys: &'a [u32], words: Option<&'a [u32]>, digits: &[Digit]) -> Self {
        Self { keys, words, digit: digits[0], next_digit: digits.get(1).copied(), index_bits: index_bits(keys) }
    }

    pub fn count(self, block: Range<usize>, counts: &mut DigitCounters) {
        let (items, digit) = self.items(block);
        count(items, digit, counts);
    }

    pub fn scatter(self, block: Range<usize>, places: &mut DigitCounters, target: &[AtomicU32]) {
        let (RadixPass { keys, index_bits, .. }, first_index) = (self, block.start as u32);
        let ((items, digit), index_mask) = (self.items(block), (1 << index_bits) - 1);
        let word = move |next: Digit, key, index| next.of(key) << index_bits | index;
        match (self.words, self.next_digit) {
            (None, next) => {
                let next = next.unwrap_or_default();
                scatter(items, digit, places, target, move |offset, key| word(next, key, first_index + offset));
            }
            (Some(_), Some(next)) => scatter(items, digit, places, target, move |offset, item| {
                if keys.len() > NEAR_WORDS
                    && let Some(later) = items.get(offset as usize + LOOK_AHEAD)
                {
                    prefetch_at(keys, (later & index_mask) as usize);
                }
                word(next, keys[(item & index_mask) as usize], item & index_mask)
            }),
            (Some(_), None) => scatter(items, digit, places, target, move |_, item| item & index_mask),
        }
    }

    /// What the pass reads of a block, and where its digit is in that.
    fn items(&self, block: Range<usize>) -> (&[u32], Digit) {
        match self.words {
            None => (&self.keys[block], self.digit),
            Some(words) => (&words[block], Digit { shift: self.index_bits, ..self.digit }),
        }
    }
}

/// The low bits of a word, which hold the index of a key.
pub(super) fn index_bits(keys: &[u32]) -> u32 {
    keys.len().next_power_of_two().ilog2()
}
