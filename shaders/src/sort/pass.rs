//! What one pass of the twin's sort does with a block: count its digits, and scatter it.
//!
//! What moves is one word a key: its index, with the *next* pass's digit in the bits above. That is half the traffic
//! of key and index pairs, and a sort of two passes, the usual kind, reads the keys only in order. The last pass has
//! no next digit, so it leaves the bare indices.
//!
//! Blocks scatter to interleaved places that never coincide. Relaxed atomic stores say so in safe code, and compile
//! to plain ones.

use std::mem;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;
use throng_primitives::prefetch::prefetch_at;

use super::digits::Digit;

/// Keeps a block's counters, and the cache lines that it scatters to, close to the core.
pub(super) const MAX_DIGIT_BITS: u32 = 12;
pub(super) const MAX_DIGIT_VALUES: usize = 1 << MAX_DIGIT_BITS;

/// A core's own cache holds a list of so many words, and asking for them ahead would only take time.
const NEAR_WORDS: usize = 1 << 17;

/// A scatter writes to more places than the processor can foresee, so it asks for the cache line after each.
const WORDS_A_LINE: usize = 16;

/// How many keys ahead a pass that looks keys up asks for them.
const LOOK_AHEAD: usize = 32;

/// For each value of a digit: first how many of a block's keys have it, then where the next of them goes.
pub(super) type Counters = [u32; MAX_DIGIT_VALUES];

/// One pass over all keys, or over a bucket of them.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    keys: &'a [u32],
    /// What the pass before has left. The first reads the keys instead.
    words: Option<&'a [u32]>,
    pub digit: Digit,
    next_digit: Option<Digit>,
    index_bits: u32,
}

impl<'a> Pass<'a> {
    /// The pass by the first of `digits`.
    pub fn new(keys: &'a [u32], words: Option<&'a [u32]>, digits: &[Digit]) -> Self {
        Self { keys, words, digit: digits[0], next_digit: digits.get(1).copied(), index_bits: index_bits(keys) }
    }

    pub fn count(self, block: Range<usize>, counts: &mut Counters) {
        let (items, digit) = self.items(block);
        count(items, digit, counts);
    }

    pub fn scatter(self, block: Range<usize>, places: &mut Counters, target: &[AtomicU32]) {
        let (Pass { keys, index_bits, .. }, first_index) = (self, block.start as u32);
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

/// Gives out places by digit value and then by block, which keeps the sort stable.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn counts_to_places(blocks: &mut [Counters], digit: Digit) {
    let value_count = digit.value_count();
    if let [counts] = blocks {
        return sum_lower(&mut counts[..value_count]);
    }
    let next_places = &mut [0; MAX_DIGIT_VALUES][..value_count];
    for counts in blocks.iter() {
        for (total, count) in next_places.iter_mut().zip(counts) {
            *total += count;
        }
    }
    sum_lower(next_places);
    for counts in blocks {
        for (place, count) in next_places.iter_mut().zip(counts) {
            *place += mem::replace(count, *place);
        }
    }
}

/// Replaces each count with the sum of those before it.
fn sum_lower(counts: &mut [u32]) {
    let mut sum = 0;
    for count in counts {
        sum += mem::replace(count, sum);
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn count(items: &[u32], digit: Digit, counts: &mut Counters) {
    counts[..digit.value_count()].fill(0);
    for &item in items {
        *counter(counts, digit, item) += 1;
    }
}

/// `word` makes what is stored from an item's offset and the item.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn scatter<F: Fn(u32, u32) -> u32>(items: &[u32], digit: Digit, places: &mut Counters, target: &[AtomicU32], word: F) {
    for (offset, &item) in items.iter().enumerate() {
        let next = counter(places, digit, item);
        let place = mem::replace(next, *next + 1) as usize;
        target[place].store(word(offset as u32, item), Relaxed);
        if target.len() > NEAR_WORDS {
            prefetch_at(target, place + WORDS_A_LINE);
        }
    }
}

#[inline(always)]
fn counter(counters: &mut Counters, digit: Digit, item: u32) -> &mut u32 {
    // The remainder changes nothing, and spares a bounds check.
    &mut counters[digit.of(item) as usize % MAX_DIGIT_VALUES]
}
