//! A place in a list of clusters.

use super::simd::LANES;

/// Where an agent or an entity is stored. It changes with a re-sort, and when a member of the same cluster leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

impl Slot {
    #[inline]
    pub const fn new(cluster: usize, lane: usize) -> Slot {
        Slot((cluster * LANES + lane) as u32)
    }

    #[inline]
    pub const fn cluster(self) -> usize {
        self.0 as usize / LANES
    }

    #[inline]
    pub const fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}
