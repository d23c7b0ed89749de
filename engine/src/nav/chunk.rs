//! One chunk of a nav.

use std::sync::{Arc, LazyLock};

use crate::grid::{BitRows, CHUNK_SIDE, CHUNK_TILES, Spot};
use crate::prefetch::prefetch;

/// The routing cost of a straight step on ground of cost 1. Every routing cost is even.
pub(crate) const STEP_COST: u16 = 24;

pub(super) const NO_REGION: u16 = u16::MAX;

/// The cost of a diagonal step where a straight one costs `straight`. 17/12 is within 0.2% of √2.
#[inline]
pub(crate) const fn diagonal_cost(straight: u32) -> u32 {
    (straight * 17 / 12) & !1
}

/// Every entry is for a body whose lowest corner is on that tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NavChunk {
    /// Where routes may lead. That includes walls to be breached, and leaves out what bars the nav's team.
    pub open: BitRows,
    /// Where the body can be, agents aside.
    pub stands: BitRows,
    /// In or beside a passage one tile wide.
    pub tight: BitRows,
    pub link_ends: BitRows,
    /// On or beside the end of a link.
    pub near_links: BitRows,
    /// The directions to open tiles. If one tile has a way to another, that one has a way back.
    pub ways: [u8; CHUNK_TILES],
    /// The directions to tiles where the body can be.
    pub steps: [u8; CHUNK_TILES],
    /// The routing cost of a straight step onto the tile.
    pub weights: [u16; CHUNK_TILES],
    /// How many times as long as usual a step onto the tile takes.
    pub slowness: [u8; CHUNK_TILES],
    /// Whether any step onto an open tile takes longer than usual.
    pub is_slow: bool,
    /// Regions are numbered from 0 in the order of their first tiles.
    pub(super) regions: [u16; CHUNK_TILES],
    pub region_count: u16,
    /// Whether doors or paint may part regions that touch.
    pub(super) has_cuts: bool,
}

impl NavChunk {
    pub(super) const CLOSED: NavChunk = NavChunk {
        open: [0; CHUNK_SIDE],
        stands: [0; CHUNK_SIDE],
        tight: [0; CHUNK_SIDE],
        link_ends: [0; CHUNK_SIDE],
        near_links: [0; CHUNK_SIDE],
        ways: [0; CHUNK_TILES],
        steps: [0; CHUNK_TILES],
        weights: [0; CHUNK_TILES],
        slowness: [0; CHUNK_TILES],
        is_slow: false,
        regions: [NO_REGION; CHUNK_TILES],
        region_count: 0,
        has_cuts: false,
    };

    /// The one copy of a chunk with nowhere to go.
    pub fn closed() -> Arc<NavChunk> {
        static SHARED: LazyLock<Arc<NavChunk>> = LazyLock::new(|| Arc::new(NavChunk::CLOSED));
        SHARED.clone()
    }

    /// Starts loading what a step from `spot` needs.
    #[inline]
    pub fn prefetch(&self, spot: Spot) {
        [&self.ways, &self.steps].into_iter().for_each(|dirs| prefetch(&dirs[spot.local()]));
        [&self.tight, &self.near_links].into_iter().for_each(|rows| prefetch(&rows[spot.y()]));
    }

    /// The number, within the chunk, of a tile's region.
    #[inline]
    pub fn region(&self, local: usize) -> Option<u16> {
        Some(self.regions[local]).filter(|&region| region != NO_REGION)
    }

    /// Whether this has the regions of `old`, but for tiles that opened or closed and carry no link.
    pub(super) fn keeps_regions_of(&self, old: &NavChunk) -> bool {
        let open_link_ends =
            |chunk: &NavChunk| -> BitRows { std::array::from_fn(|y| chunk.open[y] & chunk.link_ends[y]) };
        let agree = |(&new, &old): (&u16, &u16)| (new == old) | (new == NO_REGION) | (old == NO_REGION);
        self.region_count == old.region_count
            && open_link_ends(self) == open_link_ends(old)
            && self.regions.iter().zip(&old.regions).fold(true, |all, pair| all & agree(pair))
    }
}
