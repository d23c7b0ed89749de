//! Defines "the nearest free tile" so that neighbouring origins can share their floods. This decides results.
//!
//! A search tries ever larger *radii*. For each, the world is divided into square *cells*, a fraction of the radius
//! wide. The *window* is all that lies within the radius's [horizon](Vicinity::horizon) of the origin's cell, and the
//! *region* is what a flood from the origin reaches in the window. The first region that has a free tile within its
//! radius of the origin gives the nearest of them.
//!
//! Cells grow with the radius, up to a chunk, so a crowd needs far fewer floods than it has agents, and each takes a
//! row of tiles at a time. The price is that the detour which a way may take grows with the distance too.
//!
//! An origin within a wall keeps its cell and its distances, but its floods start on the nearest open tile.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::vicinity::Vicinity;
use crate::Rect;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{BitRows, CHUNK_SIDE, Grid, SIDE, TileIndex};
use crate::rules::WindowRules;

/// The least radius that is at least `distance`.
pub(super) fn radius_for(distance: u32, rules: &WindowRules) -> u32 {
    distance.max(1).next_multiple_of(fraction_of(distance, rules.radii_per_doubling))
}

/// A power of two, so that each cell lies in one of the next radius, and each window too.
fn fraction_of(length: u32, parts: u32) -> u32 {
    1 << (length / parts).max(1).ilog2()
}

/// The tiles within `reach` of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Window {
    cell: Rect,
    reach: u32,
}

impl Window {
    pub fn new(vicinity: Vicinity<'_>, radius: u32, rules: &WindowRules) -> Window {
        let (side, origin) = (SIDE.min(fraction_of(radius, rules.cells_per_radius) as i32), vicinity.origin);
        let low = origin.offset(-(origin.x % side), -(origin.y % side));
        Window { cell: Rect::new(low, low.offset(side - 1, side - 1)), reach: vicinity.horizon(radius) }
    }

    /// By chunk, the tiles that a flood from `start` reaches. `floor` gives what it finds in a chunk.
    pub fn flood(
        &self,
        grid: &Grid,
        start: TileIndex,
        mut floor: impl FnMut(usize) -> ChunkFloor,
    ) -> impl Iterator<Item = (usize, BitRows)> {
        let mut chunks: FxHashMap<usize, ChunkFlood> = FxHashMap::default();
        let mut pending = vec![(start.chunk(), std::array::from_fn(|y| u32::from(y == start.y()) << start.x()))];
        while let Some((chunk, seeds)) = pending.pop() {
            let flood = chunks.entry(chunk).or_insert_with(|| {
                let ChunkFloor { open, fenced } = floor(chunk);
                ChunkFlood { unreached: self.clip(open, grid.chunk_bounds(chunk)), reached: BitRows::default(), fenced }
            });
            let Some(gained) = flood.spread(&seeds) else { continue };
            let onward = Dirs::STRAIGHT
                .iter()
                .map(|dir| (dir, across_border(&std::array::from_fn(|y| gained[y] & flood.unfenced(dir, y)), dir)));
            let onward = onward.filter(|(_, seeds)| *seeds != BitRows::default());
            pending.extend(onward.filter_map(|(dir, seeds)| Some((grid.chunk_beside(chunk, dir)?, seeds))));
        }
        chunks.into_iter().map(|(chunk, flood)| (chunk, flood.reached))
    }

    /// Those of a chunk's tiles that lie in the window.
    fn clip(&self, rows: BitRows, bounds: Rect) -> BitRows {
        let corner = bounds.low();
        let west_of = |x: i32| !u32::MAX.unbounded_shl((x - corner.x).clamp(0, SIDE) as u32);
        std::array::from_fn(|row| {
            let y = corner.y + row as i32;
            let slack = self.reach as i32 - (y - y.clamp(self.cell.low().y, self.cell.high().y)).abs();
            let (first, last) = (self.cell.low().x - slack, bounds.high().x.min(self.cell.high().x + slack));
            if slack < 0 || y > bounds.high().y { 0 } else { rows[row] & west_of(last + 1) & !west_of(first) }
        })
    }
}

/// One chunk, as a flood finds it.
#[derive(Clone, Debug)]
pub(super) struct ChunkFloor {
    /// The anchors that are no walls.
    pub open: BitRows,
    /// See [`Vicinity::fenced_rows`].
    pub fenced: Option<Arc<[BitRows; 4]>>,
}

/// The open tiles of one chunk of a window.
struct ChunkFlood {
    unreached: BitRows,
    reached: BitRows,
    fenced: Option<Arc<[BitRows; 4]>>,
}

impl ChunkFlood {
    /// The tiles of a row with no fence on one side.
    #[inline]
    fn unfenced(&self, side: Dir, y: usize) -> u32 {
        self.fenced.as_deref().map_or(u32::MAX, |fenced| !fenced[side.index()][y])
    }

    /// Floods from these tiles, a row at a time. Returns the tiles gained, if there are any.
    fn spread(&mut self, seeds: &BitRows) -> Option<BitRows> {
        let mut gained: BitRows = std::array::from_fn(|y| seeds[y] & self.unreached[y]);
        let mut dirty_rows = (0..CHUNK_SIDE).fold(0, |rows, y| rows | u32::from(gained[y] != 0) << y);
        if dirty_rows == 0 {
            return None;
        }
        while dirty_rows != 0 {
            let y = dirty_rows.trailing_zeros() as usize;
            dirty_rows &= dirty_rows - 1;
            let runs = runs_holding(gained[y] & self.unreached[y], self.unreached[y], self.unfenced(Dir::EAST, y));
            gained[y] |= runs;
            self.reached[y] |= runs;
            self.unreached[y] &= !runs;
            let beside = [(y.wrapping_sub(1), Dir::NORTH), (y + 1, Dir::SOUTH)];
            for (next, side) in beside.into_iter().filter(|&(next, _)| next < CHUNK_SIDE) {
                let touched = runs & self.unreached[next] & self.unfenced(side, y);
                gained[next] |= touched;
                dirty_rows |= u32::from(touched != 0) << next;
            }
        }
        Some(gained)
    }
}

/// The runs of set bits in `row` that hold one of its `seeds`. A run goes on past a bit only where `joins` has that.
fn runs_holding(seeds: u32, row: u32, joins: u32) -> u32 {
    // Adding a seed carries through the rest of its run, and changes each bit that it comes to.
    let upwards = |seeds: u32, carries: u32| carries.wrapping_add(seeds & carries) ^ carries | seeds;
    let carries = row & row >> 1 & joins;
    upwards(seeds, carries) | upwards(seeds.reverse_bits(), (carries << 1).reverse_bits()).reverse_bits()
}

/// The tiles of the next chunk that a straight step from these leads to.
fn across_border(rows: &BitRows, dir: Dir) -> BitRows {
    const LAST: usize = CHUNK_SIDE - 1;
    match dir.offset() {
        (1, _) => rows.map(|row| row >> LAST),
        (-1, _) => rows.map(|row| row << LAST),
        (_, 1) => std::array::from_fn(|y| if y == 0 { rows[LAST] } else { 0 }),
        _ => std::array::from_fn(|y| if y == LAST { rows[0] } else { 0 }),
    }
}
