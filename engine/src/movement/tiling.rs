//! Cuts the world into blocks of 2×2 chunks that can be arbitrated in parallel.
//!
//! ```text
//! +---+---+---+---+
//! | 0 | 1 | 0 | 1 |    Each block has one of four colours. Its chains stay within a margin of just under half a
//! +---+---+---+---+    block, so two blocks of one colour never touch the same chunk, and can run at once.
//! | 2 | 3 | 2 | 3 |    Neighbours run in the order of their colours.
//! +---+---+---+---+
//! ```
//!
//! In odd ticks the cut is shifted by half a block, so that no place is always at a border.
//!
//! The cut and the order of the colours decide results: across a border, the lower colour moves first, whatever the
//! agents' ranks. The [sweep order](Tiling::sweep_order) only speeds things up.

use crate::base::grid::{CHUNK_SIDE, Grid};
use crate::{Rect, Tile};

const BLOCK_SIDE: i32 = 2 * CHUNK_SIDE as i32;

/// The widest margin that keeps blocks of one colour apart. An agent on its edge looks and steps one tile further.
pub(super) const MAX_MARGIN_TILES: i32 = BLOCK_SIDE / 2 - 2;

pub(super) const COLOURS: usize = 4;

/// The cut of one tick. Blocks are numbered by layer, then row, then column. A block's *position* is those three.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    shift: i32,
    columns: i32,
    rows: i32,
    layers: i32,
}

impl Tiling {
    pub fn new(grid: &Grid, tick: u64) -> Tiling {
        let (shift, last) = (if tick.is_multiple_of(2) { 0 } else { BLOCK_SIDE / 2 }, grid.bounds.high());
        let count = |last: i32| (last + shift) / BLOCK_SIDE + 1;
        Tiling { shift, columns: count(last.x), rows: count(last.y), layers: last.z + 1 }
    }

    pub fn block_count(self) -> usize {
        (self.columns * self.rows * self.layers) as usize
    }

    /// The block that holds `tile`.
    #[inline(always)]
    pub fn block(self, tile: Tile) -> u32 {
        let along = |coordinate: i32| ((coordinate + self.shift).cast_unsigned() / BLOCK_SIDE as u32) as i32;
        self.block_at(Tile::new(along(tile.x), along(tile.y), tile.z)) as u32
    }

    /// Which of its block's four chunks holds a tile, by row and then column.
    #[inline(always)]
    pub fn quarter(self, x: u16, y: u16) -> u16 {
        let half = |coordinate: u16| coordinate.wrapping_add(self.shift as u16) / CHUNK_SIDE as u16 % 2;
        half(y) * 2 + half(x)
    }

    pub fn position(self, block: usize) -> Tile {
        let (column, line) = (block as i32 % self.columns, block as i32 / self.columns);
        Tile::new(column, line % self.rows, line / self.rows)
    }

    #[inline(always)]
    fn block_at(self, position: Tile) -> usize {
        ((position.z * self.rows + position.y) * self.columns + position.x) as usize
    }

    pub fn colour(position: Tile) -> usize {
        (position.y % 2 * 2 + position.x % 2) as usize
    }

    /// A key that sorts each block after its earlier neighbours, and soon after, while their memory is in the cache.
    pub fn sweep_order(position: Tile) -> u64 {
        let delayed = |coordinate: i32| (coordinate + coordinate % 2 * 2) as u64;
        (position.z as u64) << 32 | delayed(position.y) << 16 | delayed(position.x)
    }

    /// The blocks beside the one at `position` whose colours go first.
    pub fn earlier_neighbours(self, position: Tile) -> impl Iterator<Item = usize> {
        // The rows above and below, and then the block's own row.
        const AROUND: &[(i32, i32); 8] = &[(-1, -1), (0, -1), (1, -1), (-1, 1), (0, 1), (1, 1), (-1, 0), (1, 0)];
        self.beside(position, [&[], &AROUND[6..], &AROUND[..6], &AROUND[..]][Tiling::colour(position)])
    }

    pub fn neighbours(self, position: Tile) -> impl Iterator<Item = usize> {
        self.beside(position, &[(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)])
    }

    /// A block's tiles, some of which may lie outside the world.
    pub fn area(self, position: Tile) -> Rect {
        let low = Tile::new(position.x * BLOCK_SIDE - self.shift, position.y * BLOCK_SIDE - self.shift, position.z);
        Rect::new(low, low.offset(BLOCK_SIDE - 1, BLOCK_SIDE - 1))
    }

    fn beside(self, position: Tile, offsets: &'static [(i32, i32)]) -> impl Iterator<Item = usize> {
        let positions = offsets.iter().map(move |&(dx, dy)| position.offset(dx, dy));
        positions
            .filter(move |at| (0..self.columns).contains(&at.x) && (0..self.rows).contains(&at.y))
            .map(move |at| self.block_at(at))
    }
}
