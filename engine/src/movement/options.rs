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

    /// Takes the step that `pick` chooses from the best tier left.
    #[inline(always)]
    pub fn take(&mut self, pick: impl FnOnce(Dirs) -> Dir) -> Option<Dir> {
        if self.is_empty() {
            return None;
        }
        self.0 >>= self.0.trailing_zeros() & !7;
        let dir = pick(Dirs(self.0 as u8));
        self.0 &= !(u64::from_le_bytes([1; 8]) << dir.index());
        Some(dir)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}
