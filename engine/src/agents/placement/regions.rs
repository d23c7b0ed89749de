//! Keeps the regions of [windows](super::window) for later searches, and skips radii that must fail. This only speeds
//! things up.
//!
//! A region holds those of all smaller radii, so none of them has a nearer free tile than it has. A search therefore
//! asks first at the radius where the last one ended. In a crowd, that leaves few others to try.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::candidates::{Candidates, FreeAnchors, gap_to_chunk};
use super::vicinity::Vicinity;
use super::window::{ChunkFloor, Window, radius_for};
use crate::Tile;
use crate::base::direction::set_bits;
use crate::base::grid::{BitRows, TileIndex};
use crate::rules::WindowRules;

/// The regions that have been flooded for one kind of body, among one set of walls.
#[derive(Debug, Default)]
pub(super) struct Regions {
    /// By chunk.
    floors: FxHashMap<usize, ChunkFloor>,
    /// By window, and the chunk in which their floods started.
    by_window: FxHashMap<(Window, usize), Vec<Region>>,
    /// Where the last search found its tile.
    pub last_radius: u32,
    flooded_chunks: usize,
}

#[derive(Debug)]
struct Region {
    /// Its tiles in the chunk where its flood started.
    starts: BitRows,
    /// Its tiles in each chunk where some may still be free, nearest first.
    chunks: Vec<(usize, BitRows)>,
}

impl Regions {
    /// The nearest free tile for floods from `start`. It must be known that none is nearer than `least_distance`.
    pub fn nearest(
        &mut self,
        vicinity: Vicinity<'_>,
        start: Tile,
        least_distance: u32,
        candidates: &mut Candidates,
        free: &impl FreeAnchors,
        rules: &WindowRules,
    ) -> Option<Tile> {
        let (grid, origin) = (&vicinity.world.grid, vicinity.origin);
        let (start_index, longest) = (grid.index_of(start)?, grid.bounds.low().manhattan(grid.bounds.high()));
        // No radius below the least has a free tile.
        let mut least_radius = radius_for(least_distance.max(start.manhattan(origin)), rules);
        let mut radius = least_radius.max(self.last_radius);
        while least_radius <= radius_for(longest, rules) {
            let mut best = None;
            self.region(vicinity, Window::new(vicinity, radius, rules), start_index).chunks.retain(|(chunk, rows)| {
                let limit = best.map_or(radius, |(distance, _)| radius.min(distance));
                gap_to_chunk(grid.origin(*chunk), origin) > limit
                    || candidates.improve(&mut best, grid, origin, (*chunk, rows), free)
            });
            let best = best.filter(|&(distance, _)| distance <= radius);
            least_radius = least_radius.max(radius_for(best.map_or(radius + 1, |(distance, _)| distance), rules));
            if least_radius == radius {
                self.last_radius = radius;
                return best.map(|(_, tile)| tile);
            }
            radius = least_radius;
        }
        None
    }

    /// The tiles that later searches from the same origin give, so long as one of them is free. The next comes last.
    /// This must follow a [search](Self::nearest) that has found a tile.
    pub fn runners_up(&mut self, vicinity: Vicinity<'_>, start: TileIndex, rules: &WindowRules) -> Vec<Tile> {
        let (grid, origin, radius) = (&vicinity.world.grid, vicinity.origin, self.last_radius);
        let mut tiles = Vec::new();
        for (chunk, rows) in &self.region(vicinity, Window::new(vicinity, radius, rules), start).chunks {
            for (y, &row) in (0..).zip(rows) {
                let row = set_bits(row.into()).map(|x| grid.origin(*chunk).offset(x as i32, y));
                tiles.extend(row.filter(|tile| tile.manhattan(origin) <= radius));
            }
        }
        tiles.sort_by_cached_key(|&tile| Reverse((tile.manhattan(origin), tile)));
        tiles
    }

    /// About how much memory it has taken.
    pub fn bytes(&self) -> usize {
        (self.floors.len() + self.flooded_chunks) * size_of::<(usize, BitRows)>()
    }

    fn region(&mut self, vicinity: Vicinity<'_>, window: Window, start: TileIndex) -> &mut Region {
        let regions = self.by_window.entry((window, start.chunk())).or_default();
        let index = regions.iter().position(|region| start.is_in(&region.starts)).unwrap_or_else(|| {
            let grid = &vicinity.world.grid;
            let new_floor = |chunk| ChunkFloor {
                open: vicinity.candidates(chunk),
                fenced: vicinity.fenced_rows(chunk).map(Into::into),
            };
            let floor = |chunk| self.floors.entry(chunk).or_insert_with(|| new_floor(chunk)).clone();
            let mut chunks: Vec<_> = window.flood(grid, start, floor).collect();
            chunks.sort_by_cached_key(|&(chunk, _)| gap_to_chunk(grid.origin(chunk), grid.tile(start)));
            self.flooded_chunks += chunks.len() + 1;
            regions.push(Region { starts: chunks[0].1, chunks });
            regions.len() - 1
        });
        &mut regions[index]
    }
}
