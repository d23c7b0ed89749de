//! Seeded random numbers, the same on every platform.
//!
//! These streams decide results: state hashes, tie-breaks, and the cities and crowds of scenarios. None may change.

/// What SplitMix64 adds to its state for each number: 2⁶⁴ divided by the golden ratio.
const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// A stateless hash of one word: the first number of the [`Rng`] with this seed.
#[inline]
pub const fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(GOLDEN_GAMMA);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// The random number generator: Steele, Lea and Flood's SplitMix64.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// The stream of this seed.
    pub const fn new(seed: u64) -> Rng {
        Rng(seed)
    }

    /// A stream of its own for each `key`, such as an id or a tick.
    #[must_use]
    pub const fn keyed(self, key: u64) -> Rng {
        Rng(mix(self.0) ^ key)
    }

    /// 64 random bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        let bits = mix(self.0);
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        bits
    }

    /// 32 random bits.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    /// A number below `bound`, uniform to one part in 2³².
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u32
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below(high.abs_diff(low) + 1) as i32
    }

    /// Puts fewer than 2³² items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        shuffle(items, |bound| self.below(bound as u32) as usize);
    }
}

/// Knuth's 64-bit linear congruential generator, read from its high bits.
///
/// The pinned test games and the benchmarks' workloads were recorded with its streams. Anything new takes [`Rng`].
#[derive(Clone, Debug)]
pub struct Lcg(u64);

impl Lcg {
    /// The stream that starts from this state.
    pub const fn new(state: u64) -> Lcg {
        Lcg(state)
    }

    /// A stream that is unlike those of neighbouring seeds from its first number on.
    pub const fn scrambled(seed: u64) -> Lcg {
        Lcg((seed + 1).wrapping_mul(GOLDEN_GAMMA))
    }

    /// 32 random bits.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 32) as u32
    }

    /// A number below `bound`, which is at most 2³².
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.next_u32()) * bound as u64) >> 32) as usize
    }

    /// A number from 0 to just under 1.
    pub fn unit(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        shuffle(items, |bound| self.below(bound));
    }
}

/// Fisher and Yates's shuffle.
fn shuffle<T>(items: &mut [T], mut below: impl FnMut(usize) -> usize) {
    (1..items.len()).rev().for_each(|last| items.swap(last, below(last + 1)));
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_streams_never_change() {
        let mut rng = Rng::new(0);
        assert_eq!([rng.next_u64(), rng.next_u64()], [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
        let mut lcg = Lcg::new(0);
        assert_eq!([lcg.next_u32(), lcg.next_u32()], [0x1405_7B7E, 0x1A08_EE11]);
    }

    #[test]
    fn a_shuffle_reaches_every_order() {
        let mut rng = Rng::new(1);
        let shuffled = |_| {
            let mut items = [0, 1, 2, 3];
            rng.shuffle(&mut items);
            items
        };
        assert_eq!((0..500).map(shuffled).collect::<HashSet<_>>().len(), 24);
    }
}
