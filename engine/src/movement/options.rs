//! The steps that an agent has yet to try, best first.

use crate::direction::{Dir, Dirs};

/// Sets of steps, to be tried from the lowest byte up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Options(u64);

impl Options {
    /// A step counts in the first tier that has it.
    #[inline(always)]
    pub fn new<const TIERS: usize>(tiers: [Dirs; TIERS]) -> Options {
        Options(tiers.into_iter().rev().fold(0, |options, tier| options << 8 | u64::from(tier.0)))
    }

    /// The best tier left.
    #[inline(always)]
    pub fn best(self) -> Option<Dirs> {
        (!self.is_empty()).then(|| Dirs((self.0 >> (self.0.trailing_zeros() & !7)) as u8))
    }

    #[inline(always)]
    pub fn remove(&mut self, dir: Dir) {
        self.0 &= !(u64::from_le_bytes([1; 8]) << dir.index());
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}
