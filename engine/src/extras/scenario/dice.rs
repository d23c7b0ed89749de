//! Random numbers that are a pure function of a seed, a subject and a tick.

use crate::base::hash;

/// What numbers are drawn for. Each purpose has a stream of its own.
#[derive(Clone, Copy, Debug)]
pub(super) enum Purpose {
    City,
    Start,
    Square,
    Goal,
}

/// A short stream of Steele, Lea and Flood's SplitMix64. It lives for one decision, so no run has to save it.
#[derive(Debug)]
pub(super) struct Dice(u64);

impl Dice {
    pub fn new(seed: u64, purpose: Purpose, subject: u32, tick: u64) -> Dice {
        let words = [(purpose as u64) << 32 | u64::from(subject), tick];
        words.into_iter().fold(Dice(seed), |mut dice, word| Dice(dice.roll() ^ word))
    }

    /// A number below `bound`, uniform to one part in 2³².
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.roll()) * u128::from(bound)) >> 64) as u32
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below(high.abs_diff(low) + 1) as i32
    }

    fn roll(&mut self) -> u64 {
        let rolled = hash::mix(self.0);
        self.0 = self.0.wrapping_add(hash::GOLDEN_GAMMA);
        rolled
    }
}
