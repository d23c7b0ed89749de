//! Plans the passes of a radix sort, leaving out the bits in which all keys agree.

/// The bits of a key that one pass sorts by. The default is the digit that is always zero.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Digit {
    pub shift: u32,
    pub mask: u32,
}

impl Digit {
    pub fn of(self, key: u32) -> u32 {
        (key >> self.shift) & self.mask
    }

    pub fn value_count(self) -> usize {
        self.mask as usize + 1
    }
}

/// Equally wide digits, lowest first, that cover the bits in which some two keys differ. There is one at least.
pub(super) fn plan(keys: &[u32], max_digit_bits: u32) -> Vec<Digit> {
    let mut varying = keys.first().map_or(0, |first| keys.iter().fold(0, |varying, key| varying | (key ^ first)));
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
