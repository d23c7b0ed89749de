//! Turns the blocks' counts into the places at which their items go.

use std::mem;

use multiversion::multiversion;

use super::digits::{Digit, DigitCounters, MAX_DIGIT_VALUES};

/// Gives out places by digit value and then by block, which keeps the sort stable.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn counts_to_places(blocks: &mut [DigitCounters], digit: Digit) {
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
