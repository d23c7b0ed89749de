//! Cuts the world into blocks that can be arbitrated in parallel.
//!
//! A block has one of four colours, as on a doubled chessboard. Its chains stay within a margin of just under half a
//! block, so two blocks of one colour never touch the same chunk, and neighbours run in the order of their colours. The
//! cut shifts by half a block each tick, so that no place is always at a border.

use crate::base::grid::{CHUNK_SIDE, Grid};
use crate::{Rect, Tile};

const SIDE: i32 = 2 * CHUNK_SIDE as i32;

/// How far outside its block an agent can be pushed from. It looks and steps one tile further.
pub(crate) const MARGIN: i32 = SIDE / 2 - 2;

/// The cut of one tick. Blocks are numbered by layer, then row, then column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    shift: i32,
    columns: i32,
    rows: i32,
    layers: i32,
}

impl Tiling {
    pub fn new(grid: &Grid, tick: u64) -> Tiling {
        let (shift, last) = (if tick.is_multiple_of(2) { 0 } else { SIDE / 2 }, grid.bounds.high());
        Tiling { shift, columns: (last.x + shift) / SIDE + 1, rows: (last.y + shift) / SIDE + 1, layers: last.z + 1 }
    }

    pub fn block_count(self) -> usize {
        (self.columns * self.rows * self.layers) as usize
    }

    #[inline(always)]
    pub fn block(self, tile: Tile) -> u32 {
        let along = |coordinate: i32| ((coordinate + self.shift).cast_unsigned() / SIDE as u32) as i32;
        self.block_at(Tile::new(along(tile.x), along(tile.y), tile.z)) as u32
    }

    /// Which of its block's four chunks holds a tile, by row and then column.
    #[inline(always)]
    pub fn quarter(self, x: u16, y: u16) -> u16 {
        let half = |coordinate: u16| coordinate.wrapping_add(self.shift as u16) / CHUNK_SIDE as u16 % 2;
        half(y) * 2 + half(x)
    }

    /// A block's column, row and layer.
    pub fn place(self, block: usize) -> Tile {
        let (column, line) = (block as i32 % self.columns, block as i32 / self.columns);
        Tile::new(column, line % self.rows, line / self.rows)
    }

    #[inline(always)]
    pub fn block_at(self, place: Tile) -> usize {
        ((place.z * self.rows + place.y) * self.columns + place.x) as usize
    }

    pub fn colour(place: Tile) -> usize {
        (place.y % 2 * 2 + place.x % 2) as usize
    }

    /// Puts blocks after the neighbours that they wait for, and as soon after as can be, while those are in the cache.
    pub fn sweep_order(place: Tile) -> u64 {
        let delayed = |coordinate: i32| (coordinate + coordinate % 2 * 2) as u64;
        (place.z as u64) << 32 | delayed(place.y) << 16 | delayed(place.x)
    }

    /// The blocks beside the one at `place` whose colours go first.
    pub fn earlier_neighbours(self, place: Tile) -> impl Iterator<Item = usize> {
        const AROUND: &[(i32, i32); 8] = &[(-1, -1), (0, -1), (1, -1), (-1, 1), (0, 1), (1, 1), (-1, 0), (1, 0)];
        self.beside(place, [&[], &AROUND[6..], &AROUND[..6], &AROUND[..]][Tiling::colour(place)])
    }

    pub fn neighbours(self, place: Tile) -> impl Iterator<Item = usize> {
        self.beside(place, &[(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)])
    }

    /// A block's tiles, some of which may lie outside the world.
    pub fn area(self, place: Tile) -> Rect {
        let low = Tile::new(place.x * SIDE - self.shift, place.y * SIDE - self.shift, place.z);
        Rect::new(low, low.offset(SIDE - 1, SIDE - 1))
    }

    fn beside(self, place: Tile, offsets: &'static [(i32, i32)]) -> impl Iterator<Item = usize> {
        let places = offsets.iter().map(move |&(dx, dy)| place.offset(dx, dy));
        places
            .filter(move |at| (0..self.columns).contains(&at.x) && (0..self.rows).contains(&at.y))
            .map(move |at| self.block_at(at))
    }
}
