//! One chunk of a nav.

use std::sync::{Arc, LazyLock};

use throng_shaders::distance::FloodChunk;

use crate::base::direction::Dirs;
use crate::base::grid::{BitRows, CHUNK_SIDE, CHUNK_TILES};

pub(super) const NO_REGION: u16 = u16::MAX;

/// All that an ordinary step needs to know of its tile.
///
/// ```text
///     10          9         8    7                          0
/// | not plain | near link | tight | a bit for each step's Dir |
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct TileFlags(u16);

impl TileFlags {
    pub const NONE: TileFlags = TileFlags(0);

    #[inline]
    pub(super) fn new(steps: u8, ways: u8, is_tight: bool, is_near_link: bool) -> TileFlags {
        TileFlags(
            u16::from(steps) | u16::from(is_tight) << 8 | u16::from(is_near_link) << 9 | u16::from(steps != ways) << 10,
        )
    }

    /// The directions to tiles where the body can be.
    #[inline]
    pub fn steps(self) -> Dirs {
        Dirs(self.0 as u8)
    }

    /// In or beside a passage one tile wide.
    #[inline]
    pub fn is_tight(self) -> bool {
        self.0 & 1 << 8 != 0
    }

    /// On or beside the end of a link.
    #[inline]
    pub fn is_near_link(self) -> bool {
        self.0 & 1 << 9 != 0
    }

    /// Whether routes may lead exactly where the body can step.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.0 & 1 << 10 == 0
    }
}

/// 32×32 tiles of a view. Every entry is for a body whose *anchor*, its lowest corner, is on that tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NavChunk {
    /// Where routes may lead. That includes walls to be breached, and leaves out what bars the nav's team.
    pub open: BitRows,
    /// Where the body can be, agents aside.
    pub stands: BitRows,
    pub link_ends: BitRows,
    /// The directions to open tiles. If one tile has a way to another, that one has a way back.
    pub ways: [u8; CHUNK_TILES],
    pub tile_flags: [TileFlags; CHUNK_TILES],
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

impl FloodChunk for NavChunk {
    #[inline]
    fn ways(&self) -> &[u8; CHUNK_TILES] {
        &self.ways
    }

    #[inline]
    fn weights(&self) -> &[u16; CHUNK_TILES] {
        &self.weights
    }
}

impl NavChunk {
    pub(super) const CLOSED: NavChunk = NavChunk {
        open: [0; CHUNK_SIDE],
        stands: [0; CHUNK_SIDE],
        link_ends: [0; CHUNK_SIDE],
        ways: [0; CHUNK_TILES],
        tile_flags: [TileFlags::NONE; CHUNK_TILES],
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
