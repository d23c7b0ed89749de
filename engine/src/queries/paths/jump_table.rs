//! Where a straight jump through a chunk has to stop, in a word for each row and column. The jump points decide which
//! of the optimal paths is found.

use super::padded_chunk::PaddedChunk;
use crate::base::direction::{Dir, Dirs, Moves, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, TileIndex};
use crate::world::nav::Nav;

/// A bit for each tile and straight heading. A word is one *line*, a row or a column, and a jump along it always moves
/// towards the higher bits, so that `trailing_zeros` finds where it stops.
///
/// | Heading | Word | Bit |
/// |---|---|---|
/// | East | `y` | `x` |
/// | South | `x` | `y` |
/// | West | `y` | `31 - x` |
/// | North | `x` | `31 - y` |
#[derive(Clone, Debug, Default)]
pub(super) struct LineBits([BitRows; 4]);

impl LineBits {
    #[inline]
    pub fn line(&self, dir: Dir, line: usize) -> u32 {
        self.0[dir.index() % 4][line % CHUNK_SIDE]
    }

    #[inline]
    pub fn insert(&mut self, tile_index: TileIndex, dir: Dir) {
        let (line, place) = line_and_place(tile_index, dir);
        self.0[dir.index() % 4][line] |= 1 << place;
    }

    /// Whether the tile is in a set whose headings all hold the same tiles.
    #[inline]
    pub fn has(&self, tile_index: TileIndex) -> bool {
        tile_index.is_in(&self.0[Dir::EAST.index()])
    }
}

/// The row or column that a jump in `dir` follows, and how far along it the tile lies.
#[inline]
pub(super) fn line_and_place(tile_index: TileIndex, dir: Dir) -> (usize, usize) {
    let (line, along) = if dir == Dir::EAST || dir == Dir::WEST {
        (tile_index.y(), tile_index.x())
    } else {
        (tile_index.x(), tile_index.y())
    };
    (line, if dir == Dir::EAST || dir == Dir::SOUTH { along } else { CHUNK_SIDE - 1 - along })
}

#[derive(Clone, Debug, Default)]
pub(super) struct JumpTable {
    /// The jump points, where an optimal path may turn: just past a corner, and on uneven tiles.
    pub turns: LineBits,
    /// The last tiles before a wall.
    pub ends: LineBits,
    /// Link ends, and tiles on or beside an obstacle, a fence or a change of cost. A way may leave them in any direction.
    pub uneven: BitRows,
}

impl JumpTable {
    pub fn new(nav: &Nav, chunk: usize) -> JumpTable {
        let (own, around) = (nav.chunk(chunk), PaddedChunk::new(nav, chunk));
        let mut jumps = JumpTable::default();
        for local in (0..CHUNK_SIDE).flat_map(|y| set_bits(own.open[y].into()).map(move |x| y * CHUNK_SIDE + x)) {
            let (tile_index, surface) = (TileIndex::new(chunk, local), around.at(local));
            let mut is_uneven = surface.is_obstacle || surface.is_fenced || tile_index.is_in(&own.link_ends);
            let mut open = Dirs::NONE;
            for dir in (0..8).map(Dir::new) {
                let beside = around.beside(local, dir);
                open.0 |= u8::from(beside.is_open()) << dir.index();
                is_uneven |= beside.is_open() & (beside != surface);
            }
            if open == Moves::Eight.dirs() && !is_uneven {
                continue;
            }
            jumps.uneven[tile_index.y()] |= u32::from(is_uneven) << tile_index.x();
            for dir in Dirs::STRAIGHT.iter() {
                let is_past_corner = |side: Dir| open.has(side) && !open.has(Dir::between(dir.opposite(), side));
                if is_uneven || Dirs::across(dir).iter().any(is_past_corner) {
                    jumps.turns.insert(tile_index, dir);
                }
                if !open.has(dir) {
                    jumps.ends.insert(tile_index, dir);
                }
            }
        }
        jumps
    }
}
