//! One chunk of a nav.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;
use throng_shaders::distance::FloodChunk;

use crate::base::STEP_COST;
use crate::base::direction::{Dirs, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, CHUNK_TILES, TileIndex};
use crate::base::union_find::UnionFind;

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
    /// Chunks of usual ground share one.
    pub(super) costs: Arc<TileCosts>,
    /// Where the body would cover any ground. Elsewhere the costs mean nothing.
    pub(super) has_ground: BitRows,
    /// Whether any step onto an open tile takes longer than usual.
    pub is_slow: bool,
    /// Regions are numbered from 0 in the order of their first tiles. None if the open tiles are all one.
    pub(super) regions: Option<Box<[u16; CHUNK_TILES]>>,
    pub region_count: u16,
    /// Whether doors or paint may part regions that touch.
    pub(super) has_cuts: bool,
}

/// What it costs to step onto each tile of a chunk.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct TileCosts {
    /// The routing cost of a straight step.
    pub weights: [u16; CHUNK_TILES],
    /// How many times as long as usual the step takes.
    pub slowness: [u8; CHUNK_TILES],
}

static USUAL_COSTS: LazyLock<Arc<TileCosts>> =
    LazyLock::new(|| Arc::new(TileCosts { weights: [STEP_COST; _], slowness: [1; _] }));

impl FloodChunk for NavChunk {
    #[inline]
    fn ways(&self) -> &[u8; CHUNK_TILES] {
        &self.ways
    }

    #[inline]
    fn weights(&self) -> &[u16; CHUNK_TILES] {
        &self.costs.weights
    }
}

impl NavChunk {
    pub(super) fn new_closed() -> NavChunk {
        NavChunk {
            open: [0; CHUNK_SIDE],
            stands: [0; CHUNK_SIDE],
            link_ends: [0; CHUNK_SIDE],
            ways: [0; CHUNK_TILES],
            tile_flags: [TileFlags::NONE; CHUNK_TILES],
            costs: USUAL_COSTS.clone(),
            has_ground: [0; CHUNK_SIDE],
            is_slow: false,
            regions: None,
            region_count: 0,
            has_cuts: false,
        }
    }

    /// The one copy of a chunk with nowhere to go.
    pub fn closed() -> Arc<NavChunk> {
        static SHARED: LazyLock<Arc<NavChunk>> = LazyLock::new(|| Arc::new(NavChunk::new_closed()));
        SHARED.clone()
    }

    /// The routing cost of a straight step onto a tile.
    #[inline]
    pub fn weight(&self, local: usize) -> u16 {
        self.costs.weights[local]
    }

    /// How many times as long as usual a step onto a tile takes.
    #[inline]
    pub fn slowness(&self, local: usize) -> u8 {
        self.costs.slowness[local]
    }

    /// Whether it has no slow ground, danger or lure.
    #[inline]
    pub fn has_usual_costs(&self) -> bool {
        Arc::ptr_eq(&self.costs, &USUAL_COSTS)
    }

    /// Takes costs whose slowness is 0 where there is no ground.
    pub(super) fn set_costs(&mut self, costs: TileCosts) {
        let rows = costs.slowness.as_chunks::<CHUNK_SIDE>().0;
        self.has_ground =
            std::array::from_fn(|y| (0..CHUNK_SIDE).fold(0, |row, x| row | u32::from(rows[y][x] != 0) << x));
        let is_usual =
            |(&weight, &slowness): (&u16, &u8)| (slowness <= 1) & (weight == u16::from(slowness) * STEP_COST);
        let are_usual = costs.weights.iter().zip(&costs.slowness).fold(true, |all, tile| all & is_usual(tile));
        self.costs = if are_usual { USUAL_COSTS.clone() } else { Arc::new(costs) };
    }

    /// What [`set_costs`](Self::set_costs) was given.
    pub(super) fn given_costs(&self) -> TileCosts {
        if !self.has_usual_costs() {
            return TileCosts { ..*self.costs };
        }
        let slowness = std::array::from_fn(|local| u8::from(TileIndex::new(0, local).is_in(&self.has_ground)));
        TileCosts { weights: slowness.map(|slowness| u16::from(slowness) * STEP_COST), slowness }
    }

    /// The number, within the chunk, of a tile's region.
    #[inline]
    pub fn region(&self, local: usize) -> Option<u16> {
        match &self.regions {
            Some(regions) => Some(regions[local]).filter(|&region| region != NO_REGION),
            None => TileIndex::new(0, local).is_in(&self.open).then_some(0),
        }
    }

    /// Each tile's region, or [`NO_REGION`].
    pub(super) fn all_regions(&self) -> [u16; CHUNK_TILES] {
        std::array::from_fn(|local| self.region(local).unwrap_or(NO_REGION))
    }

    /// The pairs of open tiles side by side whose regions differ.
    pub(super) fn cuts(&self) -> impl Iterator<Item = (usize, usize)> {
        let regions = self.regions.as_deref().filter(|_| self.has_cuts);
        regions.into_iter().flat_map(move |regions| {
            let rows = regions.as_chunks::<CHUNK_SIDE>().0;
            let differ = |a: &[u16], b: &[u16]| {
                (0..).zip(a.iter().zip(b)).fold(0, |bits, (x, (a, b))| bits | u32::from(a != b) << x)
            };
            (0..CHUNK_SIDE).flat_map(move |y| {
                let (open, below) = (self.open[y], (y + 1).min(CHUNK_SIDE - 1));
                let across = differ(&rows[y], &rows[y][1..]) & open & open >> 1;
                let down = differ(&rows[y], &rows[below]) & open & self.open[below];
                let pairs = move |bits: u32, step: usize| {
                    set_bits(bits.into()).map(move |x| (y * CHUNK_SIDE + x, y * CHUNK_SIDE + x + step))
                };
                pairs(across, 1).chain(pairs(down, CHUNK_SIDE))
            })
        })
    }

    /// By region, the lowest one to which a walk within the chunk leads from there.
    pub fn joined_regions(&self) -> SmallVec<[u16; 8]> {
        if !self.has_cuts {
            return (0..self.region_count).collect();
        }
        let mut forest = UnionFind::new(self.region_count.into());
        let touching = self.cuts().filter_map(|(a, b)| self.region(a).zip(self.region(b)));
        touching.for_each(|(a, b)| forest.unite(a.into(), b.into()));
        (0..self.region_count).map(|region| forest.root(region.into()) as u16).collect()
    }

    /// Whether this has the regions of `old`, but for tiles that opened or closed and carry no link.
    pub(super) fn keeps_regions_of(&self, old: &NavChunk) -> bool {
        let open_link_ends =
            |chunk: &NavChunk| -> BitRows { std::array::from_fn(|y| chunk.open[y] & chunk.link_ends[y]) };
        let agree = |(&new, &old): (&u16, &u16)| (new == old) | (new == NO_REGION) | (old == NO_REGION);
        let both = self.regions.as_deref().zip(old.regions.as_deref());
        self.region_count == old.region_count
            && open_link_ends(self) == open_link_ends(old)
            && both.is_none_or(|(new, old)| new.iter().zip(old).fold(true, |all, pair| all & agree(pair)))
    }
}
