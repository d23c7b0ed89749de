//! Plans the passes of a radix sort, leaving out the bits in which all keys agree.

use multiversion::multiversion;

/// The widest digit on the CPU. It keeps a block's counters, and the cache lines that it scatters to, close to the
/// core.
pub(super) const MAX_DIGIT_BITS: u32 = 12;
pub(super) const MAX_DIGIT_VALUES: usize = 1 << MAX_DIGIT_BITS;

/// For each value of a digit: first how many of a block's keys have it, then where the next of them goes.
pub(super) type DigitCounters = [u32; MAX_DIGIT_VALUES];

/// The bits of a key that one pass sorts by. The default is the digit that is always zero.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Digit {
    pub shift: u32,
    pub mask: u32,
}

impl Digit {
    #[inline(always)]
    pub fn of(self, key: u32) -> u32 {
        (key >> self.shift) & self.mask
    }

    pub fn value_count(self) -> usize {
        self.mask as usize + 1
    }
}

/// The counter for an item's digit.
#[inline(always)]
pub(super) fn counter(counters: &mut DigitCounters, digit: Digit, item: u32) -> &mut u32 {
    // The remainder changes nothing, and spares a bounds check.
    &mut counters[digit.of(item) as usize % MAX_DIGIT_VALUES]
}

/// Equally wide digits, lowest first, that cover the `varying` bits. There is one at least.
pub(super) fn plan(mut varying: u32, max_digit_bits: u32) -> Vec<Digit> {
    if varying == 0 {
        return vec![Digit::default()];
    }
    let span_bits = u32::BITS - varying.leading_zeros() - varying.trailing_zeros();
    let mask = (1 << span_bits.div_ceil(span_bits.div_ceil(max_digit_bits))) - 1;
    let mut digits = Vec::new();
    while varying != 0 {
        let shift = varying.trailing_zeros();
        digits.push(Digit { shift, mask });
        varying &= !(mask << shift);
    }
    digits
}

/// The bits in which some two keys differ.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn varying_bits(keys: &[u32]) -> u32 {
    let (first, mut varying) = (keys.first().copied().unwrap_or_default(), 0);
    for key in keys {
        varying |= key ^ first;
    }
    varying
}
