//! One chunk of a nav.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;
use throng_shaders::distance::FloodChunk;

use super::fences::ChunkFences;
use crate::base::STEP_COST;
use crate::base::direction::{Dir, Dirs, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, CHUNK_TILES, TileIndex};
use crate::base::strong_components::strong_components;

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

    /// A tile with one-way steps is not plain.
    pub(super) fn with_one_way_steps(self, has_any: bool) -> TileFlags {
        TileFlags(self.0 | u16::from(has_any) << 10)
    }

    /// The directions to tiles where the body can be, but for those with a fence against the step or the step back.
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
    /// The directions to open tiles. If one tile has a way to another, only a fence keeps that one from having a way back.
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
    /// Whether doors, paint or fences may part regions that touch.
    pub(super) has_cuts: bool,
    pub(super) fences: Option<Box<ChunkFences>>,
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
    fn ways_in(&self) -> Option<&[u8; CHUNK_TILES]> {
        self.fences.as_deref().map(|fences| &fences.ways_in)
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
            fences: None,
        }
    }

    /// The one copy of a chunk with nowhere to go.
    pub fn closed() -> Arc<NavChunk> {
        static SHARED: LazyLock<Arc<NavChunk>> = LazyLock::new(|| Arc::new(NavChunk::new_closed()));
        SHARED.clone()
    }

    /// False only if no fence matters to it.
    #[inline]
    pub fn has_fences(&self) -> bool {
        self.fences.is_some()
    }

    /// By tile, where the neighbours lie from which routes may lead onto it.
    #[inline]
    pub fn ways_in(&self) -> &[u8; CHUNK_TILES] {
        self.fences.as_deref().map_or(&self.ways, |fences| &fences.ways_in)
    }

    /// The steps from a tile that a fence bars the body from taking back.
    #[inline]
    pub fn one_way_steps(&self, local: usize) -> Dirs {
        Dirs(self.fences.as_deref().map_or(0, |fences| fences.one_way_steps[local]))
    }

    /// The directions in which routes would lead from a tile and back, but for a fence.
    #[inline]
    pub fn fenced(&self, local: usize) -> Dirs {
        Dirs(self.fences.as_deref().map_or(0, |fences| fences.fenced[local]))
    }

    /// The tiles from which a body can step in one direction, and back.
    pub fn rows_with_step(&self, dir: Dir) -> BitRows {
        let rows = self.tile_flags.as_chunks::<CHUNK_SIDE>().0;
        std::array::from_fn(|y| (0..CHUNK_SIDE).fold(0, |row, x| row | u32::from(rows[y][x].steps().has(dir)) << x))
    }

    /// The stretches of one side, from north or west on, where routes cross the border in either direction. Within one,
    /// all tiles are crossed alike, and reach each other on both sides. The chunk beyond has the same stretches.
    pub fn openings(&self, side: Dir) -> impl Iterator<Item = Range<usize>> + use<> {
        let is_open = |along: usize| {
            let local = NavChunk::border_tile(side, along);
            Dirs(self.ways[local] | self.ways_in()[local]).has(side)
        };
        let open = (0..CHUNK_SIDE).fold(0, |open, along| open | u64::from(is_open(along)) << along);
        let cuts = u64::from(self.fences.as_deref().map_or(0, |fences| fences.border_cuts[side.index()]));
        let goes_on = open & open << 1 & !cuts;
        set_bits(open & !goes_on).map(move |start| start..start + 1 + (goes_on >> (start + 1)).trailing_ones() as usize)
    }

    /// The index of the tile that lies so far along one side.
    #[inline]
    pub fn border_tile(side: Dir, along: usize) -> usize {
        let last = CHUNK_SIDE - 1;
        let (x, y) = [(last, along), (along, last), (0, along), (along, 0)][side.index()];
        y * CHUNK_SIDE + x
    }

    /// Whether routes may cross the edge on one side of an open tile outwards, and inwards, if the tile beyond is open.
    #[inline]
    pub(super) fn crossings(&self, local: usize, side: Dir) -> [bool; 2] {
        self.fences
            .as_deref()
            .map_or([true; 2], |it| [self.ways[local], it.ways_in[local]].map(|it| Dirs(it).has(side)))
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

    /// The pairs of open tiles side by side whose regions differ, and the side of the first on which the second lies.
    pub(super) fn cuts(&self) -> impl Iterator<Item = (usize, usize, Dir)> {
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
                let pairs = move |bits: u32, step: usize, side: Dir| {
                    set_bits(bits.into()).map(move |x| (y * CHUNK_SIDE + x, y * CHUNK_SIDE + x + step, side))
                };
                pairs(across, 1, Dir::EAST).chain(pairs(down, CHUNK_SIDE, Dir::SOUTH))
            })
        })
    }

    /// By region, the lowest one to which a walk within the chunk leads from there, and back.
    pub fn joined_regions(&self) -> SmallVec<[u16; 8]> {
        if !self.has_cuts {
            return (0..self.region_count).collect();
        }
        let mut steps = Vec::new();
        for (local, beside, side) in self.cuts() {
            let Some((a, b)) = self.region(local).zip(self.region(beside)) else { continue };
            let both_ways = [(a.into(), b.into()), (b.into(), a.into())].into_iter().zip(self.crossings(local, side));
            steps.extend(both_ways.filter_map(|(step, is_open)| is_open.then_some(step)));
        }
        strong_components(self.region_count.into(), &steps).into_iter().map(|region| region as u16).collect()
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
