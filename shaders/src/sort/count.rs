//! Counts how many items of a block have each value of the digit.

use multiversion::multiversion;

use super::digits::{Digit, DigitCounters, counter};

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
pub(super) fn count(items: &[u32], digit: Digit, counts: &mut DigitCounters) {
    counts[..digit.value_count()].fill(0);
    for &item in items {
        *counter(counts, digit, item) += 1;
    }
}
