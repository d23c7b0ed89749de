//! Where a jump through a chunk has to stop, in a word for each row, column and diagonal. The jump points decide which
//! of the optimal paths is found.

use super::padded_chunk::PaddedChunk;
use crate::base::direction::{Dir, Dirs, Moves, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, TileIndex, crossing};
use crate::world::nav::{Nav, NavChunk};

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

/// For a leading direction, the two in which straight jumps branch off after each step.
#[inline(always)]
pub(super) fn branches(moves: Moves, dir: Dir) -> Option<[Dir; 2]> {
    if dir.is_diagonal() {
        return Some(dir.parts());
    }
    (moves == Moves::Four && (dir == Dir::SOUTH || dir == Dir::NORTH)).then_some([Dir::EAST, Dir::WEST])
}

/// [`line_and_place`] for a leading direction. A diagonal that leaves the chunk at one side goes on from the other.
#[inline(always)]
fn leading_line_and_place(tile_index: TileIndex, dir: Dir) -> (usize, usize) {
    let ((dx, dy), x, y) = (dir.offset(), tile_index.x(), tile_index.y());
    let line = x.wrapping_add_signed(-((dx * dy) as isize) * y as isize) % CHUNK_SIDE;
    (line, if dy > 0 { y } else { CHUNK_SIDE - 1 - y })
}

#[derive(Clone, Debug, Default)]
pub(super) struct JumpTable {
    /// The jump points, where an optimal path may turn: just past a corner, and on uneven tiles.
    pub turns: LineBits,
    /// The last tiles before a wall.
    pub ends: LineBits,
    /// Link ends, and tiles on or beside an obstacle, a fence or a change of cost. A way may leave them in any direction.
    pub uneven: BitRows,
    /// By leading direction, the tiles that a jump cannot pass over: it may end there, or leaves the chunk, or a
    /// straight jump from there comes to a jump point or leaves the chunk.
    halts: [BitRows; 4],
}

impl JumpTable {
    pub fn new(nav: &Nav, chunk: usize) -> JumpTable {
        let (own, around) = (nav.chunk(chunk), PaddedChunk::new(nav, chunk));
        let mut jumps = JumpTable::default();
        for tile_index in open_tiles(own) {
            let (local, surface) = (tile_index.local(), around.at(tile_index.local()));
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
        for dir in nav.grid.moves.dirs().iter() {
            if let Some(branches) = branches(nav.grid.moves, dir) {
                jumps.find_halts(own, dir, branches);
            }
        }
        jumps
    }

    /// How many steps a leading jump that has come to this tile can go on without looking.
    #[inline(always)]
    pub fn steps_to_halt(&self, tile_index: TileIndex, dir: Dir) -> u32 {
        let (line, place) = leading_line_and_place(tile_index, dir);
        (self.halts[dir.index() % 4][line] >> place).trailing_zeros()
    }

    fn find_halts(&mut self, own: &NavChunk, dir: Dir, branches: [Dir; 2]) {
        for tile_index in open_tiles(own) {
            let is_halt = tile_index.is_in(&self.uneven)
                | !Dirs(own.ways[tile_index.local()]).has(dir)
                | (crossing(tile_index.edges(), dir).0 != (0, 0))
                | !branches.iter().all(|&branch| self.ends_at_wall(tile_index, branch));
            let (line, place) = leading_line_and_place(tile_index, dir);
            self.halts[dir.index() % 4][line] |= u32::from(is_halt) << place;
        }
    }

    /// Whether a straight jump meets a wall in this chunk before any jump point.
    #[inline]
    fn ends_at_wall(&self, from: TileIndex, dir: Dir) -> bool {
        let (line, start) = line_and_place(from, dir);
        let (turns, ends) = (self.turns.line(dir, line) >> start & !1, self.ends.line(dir, line) >> start);
        ends.trailing_zeros() < turns.trailing_zeros()
    }
}

/// As tiles of chunk 0.
fn open_tiles(chunk: &NavChunk) -> impl Iterator<Item = TileIndex> {
    let row = |y: usize| set_bits(chunk.open[y].into()).map(move |x| TileIndex::new(0, y * CHUNK_SIDE + x));
    (0..CHUNK_SIDE).flat_map(row)
}
