//! Where a straight run through a chunk has to stop, in a word for each row and column.

use super::surroundings::Surroundings;
use crate::base::direction::{Dir, Dirs, Moves, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, TileIndex};
use crate::world::nav::Nav;

/// A bit for each tile and straight heading, laid out so that a run moves towards a word's higher bits.
#[derive(Clone, Debug, Default)]
pub(super) struct LaneBits([BitRows; 4]);

impl LaneBits {
    #[inline]
    pub fn lane(&self, dir: Dir, lane: usize) -> u32 {
        self.0[dir.index() % 4][lane % CHUNK_SIDE]
    }

    #[inline]
    pub fn insert(&mut self, tile_index: TileIndex, dir: Dir) {
        let (lane, place) = lane_and_place(tile_index, dir);
        self.0[dir.index() % 4][lane] |= 1 << place;
    }

    /// Whether the tile is in for the heading east.
    #[inline]
    pub fn has(&self, tile_index: TileIndex) -> bool {
        tile_index.is_in(&self.0[Dir::EAST.index()])
    }
}

/// The row or column that a run in `dir` follows, and how far along it the tile lies.
#[inline]
pub(super) fn lane_and_place(tile_index: TileIndex, dir: Dir) -> (usize, usize) {
    let (lane, along) = if dir == Dir::EAST || dir == Dir::WEST {
        (tile_index.y(), tile_index.x())
    } else {
        (tile_index.x(), tile_index.y())
    };
    (lane, if dir == Dir::EAST || dir == Dir::SOUTH { along } else { CHUNK_SIDE - 1 - along })
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lanes {
    /// Where an optimal way may turn: just past a corner, and on uneven tiles.
    pub turns: LaneBits,
    /// The last tiles before a wall.
    pub ends: LaneBits,
    /// Link ends, and tiles on or beside an obstacle or a change of cost. A way may leave them in any direction.
    pub uneven: BitRows,
}

impl Lanes {
    pub fn new(nav: &Nav, chunk: usize) -> Lanes {
        let (own, around) = (nav.chunk(chunk), Surroundings::new(nav, chunk));
        let mut lanes = Lanes::default();
        for local in (0..CHUNK_SIDE).flat_map(|y| set_bits(own.open[y].into()).map(move |x| y * CHUNK_SIDE + x)) {
            let (tile_index, surface) = (TileIndex::new(chunk, local), around.at(local));
            let (mut open, mut is_uneven) = (Dirs::NONE, surface.is_obstacle || tile_index.is_in(&own.link_ends));
            for dir in (0..8).map(Dir::new) {
                let beside = around.beside(local, dir);
                open.0 |= u8::from(beside.is_open()) << dir.index();
                is_uneven |= beside.is_open() & (beside != surface);
            }
            if open == Moves::Eight.dirs() && !is_uneven {
                continue;
            }
            lanes.uneven[tile_index.y()] |= u32::from(is_uneven) << tile_index.x();
            for dir in Dirs::STRAIGHT.iter() {
                let is_past_corner = |side: Dir| open.has(side) && !open.has(Dir::between(dir.opposite(), side));
                if is_uneven || Dirs::across(dir).iter().any(is_past_corner) {
                    lanes.turns.insert(tile_index, dir);
                }
                if !open.has(dir) {
                    lanes.ends.insert(tile_index, dir);
                }
            }
        }
        lanes
    }
}
