//! The world's size, and its cut into chunks of 32×32 tiles.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use super::direction::{Dir, Moves};
use crate::{Error, Rect, Tile};

/// [`CHUNK_SIDE`] as a coordinate.
pub(crate) const SIDE: i32 = CHUNK_SIDE as i32;

/// One bit for each tile of a chunk: bit `x` of row `y`.
pub(crate) type BitRows = [u32; CHUNK_SIDE];

/// A tile inside the world, as the engine addresses it. The low ten bits are its *local* index within its chunk.
///
/// ```text
/// 31                 10 9     5 4        0
/// |        chunk       |  row  |  column  |
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct TileIndex(pub u32);

impl TileIndex {
    pub const FIRST: TileIndex = TileIndex(0);
    pub const LAST: TileIndex = TileIndex(u32::MAX);

    #[inline]
    pub const fn new(chunk: usize, local: usize) -> TileIndex {
        TileIndex((chunk * CHUNK_TILES + local) as u32)
    }

    #[inline]
    pub const fn chunk(self) -> usize {
        self.0 as usize / CHUNK_TILES
    }

    #[inline]
    pub const fn local(self) -> usize {
        self.0 as usize % CHUNK_TILES
    }

    /// The column within the chunk.
    #[inline]
    pub const fn x(self) -> usize {
        self.local() % CHUNK_SIDE
    }

    /// The row within the chunk.
    #[inline]
    pub const fn y(self) -> usize {
        self.local() / CHUNK_SIDE
    }

    #[inline]
    pub const fn is_in(self, rows: &BitRows) -> bool {
        rows[self.y()] >> self.x() & 1 != 0
    }

    /// The tile so many steps away in `dir`, which must be in the same chunk.
    #[inline(always)]
    pub const fn within_chunk(self, dir: Dir, steps: isize) -> TileIndex {
        let (dx, dy) = dir.offset();
        TileIndex(self.0.wrapping_add_signed(steps as i32 * (dx + dy * SIDE)))
    }

    /// Which edges of its chunk the tile lies on: a bit for each straight direction.
    #[inline]
    pub const fn edges(self) -> usize {
        static EDGES: [u8; CHUNK_TILES] = {
            let (mut edges, mut local, last) = ([0; CHUNK_TILES], 0, CHUNK_SIDE - 1);
            while local < CHUNK_TILES {
                let (x, y) = (local % CHUNK_SIDE, local / CHUNK_SIDE);
                edges[local] =
                    (x == last) as u8 | ((y == last) as u8) << 1 | ((x == 0) as u8) << 2 | ((y == 0) as u8) << 3;
                local += 1;
            }
            edges
        };
        EDGES[self.local()] as usize % 16
    }
}

/// A set of tiles, as bits by chunk.
#[derive(Debug, Default)]
pub(crate) struct TileSet(FxHashMap<usize, BitRows>);

impl TileSet {
    /// Says whether the tile is new.
    #[inline]
    pub fn insert(&mut self, tile_index: TileIndex) -> bool {
        let row = &mut self.0.entry(tile_index.chunk()).or_default()[tile_index.y()];
        std::mem::replace(row, *row | 1 << tile_index.x()) >> tile_index.x() & 1 == 0
    }

    #[inline]
    pub fn contains(&self, tile_index: TileIndex) -> bool {
        self.0.get(&tile_index.chunk()).is_some_and(|rows| tile_index.is_in(rows))
    }

    pub fn rows(&self, chunk: usize) -> BitRows {
        self.0.get(&chunk).copied().unwrap_or_default()
    }

    /// The chunks that have a tile in the set, in no particular order.
    pub fn chunks(&self) -> impl Iterator<Item = usize> {
        self.0.keys().copied()
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(usize, BitRows)>()
    }
}

impl Extend<TileIndex> for TileSet {
    fn extend<I: IntoIterator<Item = TileIndex>>(&mut self, tile_indices: I) {
        tile_indices.into_iter().for_each(|tile_index| _ = self.insert(tile_index));
    }
}

/// Where a step in `dir` from a tile on these [`TileIndex::edges`] leads: the change of chunk column and row, and of the
/// index within the chunk.
#[inline(always)]
pub(crate) fn crossing(edges: usize, dir: Dir) -> ((i32, i32), i32) {
    let (dx, dy) = dir.offset();
    let leaves = |delta: i32, axis: usize| delta != 0 && edges >> (axis + if delta < 0 { 2 } else { 0 }) & 1 != 0;
    let (chunk_dx, chunk_dy) = (dx * i32::from(leaves(dx, 0)), dy * i32::from(leaves(dy, 1)));
    ((chunk_dx, chunk_dy), dx - chunk_dx * SIDE + (dy - chunk_dy * SIDE) * SIDE)
}

/// The geometry of a world. Chunks are numbered by layer, then row, then column.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub bounds: Rect,
    pub moves: Moves,
    /// Chunks in a row, and rows in a layer.
    pub chunks_x: usize,
    pub chunks_y: usize,
    /// What a step adds to a tile index, by [`TileIndex::edges`] and direction.
    deltas: [[i32; 8]; 16],
    origins: Arc<[Tile]>,
}

impl Grid {
    /// The size must have passed [`check_size`](super::map::check_size).
    pub fn new(width: u32, height: u32, layers: u32, moves: Moves) -> Grid {
        let bounds = Rect::new((0, 0, 0), (width as i32 - 1, height as i32 - 1, layers as i32 - 1));
        let last_chunk = chunk_position(bounds.high());
        let origins = Rect::new((0, 0, 0), last_chunk).tiles().map(|at| Tile::new(at.x * SIDE, at.y * SIDE, at.z));
        let deltas = std::array::from_fn(|edges| {
            std::array::from_fn(|dir| {
                let ((chunk_dx, chunk_dy), local) = crossing(edges, Dir::new(dir as u8));
                (chunk_dx + chunk_dy * (last_chunk.x + 1)) * CHUNK_TILES as i32 + local
            })
        });
        let (chunks_x, chunks_y) = (last_chunk.x as usize + 1, last_chunk.y as usize + 1);
        Grid { bounds, moves, chunks_x, chunks_y, deltas, origins: origins.collect() }
    }

    /// How many chunks a grid of this size would have.
    pub fn count_chunks(width: u32, height: u32, layers: u32) -> usize {
        (width.div_ceil(SIDE as u32) * height.div_ceil(SIDE as u32) * layers) as usize
    }

    pub fn chunk_count(&self) -> usize {
        self.origins.len()
    }

    /// A chunk's first tile.
    #[inline]
    pub fn origin(&self, chunk: usize) -> Tile {
        self.origins[chunk]
    }

    /// A chunk's tiles, as far as they are in the world.
    pub fn chunk_bounds(&self, chunk: usize) -> Rect {
        Rect::new(self.origin(chunk), self.origin(chunk).offset(SIDE - 1, SIDE - 1)).clamped(self.bounds)
    }

    #[inline]
    pub fn tile(&self, tile_index: TileIndex) -> Tile {
        let origin = self.origin(tile_index.chunk());
        Tile::new(origin.x + tile_index.x() as i32, origin.y + tile_index.y() as i32, origin.z)
    }

    #[inline]
    pub fn index_of(&self, tile: Tile) -> Option<TileIndex> {
        let local = (tile.y % SIDE * SIDE + tile.x % SIDE) as usize;
        self.bounds.contains(tile).then(|| TileIndex::new(self.chunk_at(chunk_position(tile)), local))
    }

    /// Whether an index that was read from a file is a tile of this world.
    pub fn has(&self, tile_index: TileIndex) -> bool {
        tile_index.chunk() < self.chunk_count() && self.bounds.contains(self.tile(tile_index))
    }

    /// Whether all of `area` is in the world.
    pub fn holds(&self, area: Rect) -> bool {
        area.clamped(self.bounds) == area
    }

    /// The index of a tile that a caller gave.
    pub fn checked_index(&self, tile: impl Into<Tile>) -> Result<TileIndex, Error> {
        let tile = tile.into();
        self.index_of(tile).ok_or(Error::OutOfBounds { tile, last: self.bounds.high() })
    }

    /// The next tile in `dir`, which must be in the world.
    #[inline]
    pub fn step(&self, tile_index: TileIndex, dir: Dir) -> TileIndex {
        TileIndex(tile_index.0.wrapping_add_signed(self.deltas[tile_index.edges()][dir.index()]))
    }

    /// [`step`](Self::step) without a table, for vector lanes. An offset of zero stays.
    #[inline(always)]
    pub fn offset(&self, tile_index: TileIndex, (dx, dy): (i32, i32)) -> TileIndex {
        let (chunk_dx, chunk_dy) =
            ((tile_index.x() as i32 + dx).div_euclid(SIDE), (tile_index.y() as i32 + dy).div_euclid(SIDE));
        let within = dx - chunk_dx * SIDE + (dy - chunk_dy * SIDE) * SIDE;
        TileIndex(
            tile_index
                .0
                .wrapping_add_signed(within + (chunk_dx + chunk_dy * self.chunks_x as i32) * CHUNK_TILES as i32),
        )
    }

    /// The next chunk in `dir`, if the world has one.
    pub fn chunk_beside(&self, chunk: usize, dir: Dir) -> Option<usize> {
        let (dx, dy) = dir.offset();
        self.index_of(self.origin(chunk).offset(dx * SIDE, dy * SIDE)).map(TileIndex::chunk)
    }

    /// The chunks that hold the part of `area` inside the world, in order. An area outside it is pressed in.
    pub fn chunks_in(&self, area: Rect) -> impl Iterator<Item = usize> + Clone {
        let area = area.clamped(self.bounds);
        Rect::new(chunk_position(area.low()), chunk_position(area.high())).tiles().map(|at| self.chunk_at(at))
    }

    /// The tiles in the world that a body of `size` covers when its lowest corner is on `anchor`.
    pub fn body(&self, anchor: TileIndex, size: u8) -> impl Iterator<Item = TileIndex> + Clone {
        body_bounds(self.tile(anchor), size).tiles().filter_map(|tile| self.index_of(tile))
    }

    /// The tiles that a body comes to cover by a step in `dir`, which must stay in the world.
    #[inline]
    pub fn leading_edge(&self, anchor: TileIndex, size: u8, dir: Dir) -> impl Iterator<Item = TileIndex> + Clone {
        let (size, (dx, dy)) = (i32::from(size), dir.offset());
        let beyond = move |towards: i32| if towards > 0 { size } else { -1 };
        let (in_column, in_row) = (dx.abs() * size, dy.abs() * (size - dx.abs()));
        (0..in_column + in_row).map(move |index| {
            let in_row = (index - in_column + dx.max(0), beyond(dy));
            self.offset(anchor, if index < in_column { (beyond(dx), index + dy) } else { in_row })
        })
    }

    #[inline]
    fn chunk_at(&self, position: Tile) -> usize {
        (position.z as usize * self.chunks_y + position.y as usize) * self.chunks_x + position.x as usize
    }
}

/// The column, row and layer of the chunk that holds `tile`.
#[inline]
pub(crate) fn chunk_position(tile: Tile) -> Tile {
    Tile::new(tile.x.div_euclid(SIDE), tile.y.div_euclid(SIDE), tile.z)
}

/// The square that a body of `size` covers from `anchor`.
pub(crate) fn body_bounds(anchor: Tile, size: u8) -> Rect {
    Rect::new(anchor, anchor.offset(i32::from(size) - 1, i32::from(size) - 1))
}

impl PartialEq for Grid {
    fn eq(&self, other: &Grid) -> bool {
        (self.bounds, self.moves) == (other.bounds, other.moves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_between_tile_indices_match_steps_between_tiles() {
        let grid = Grid::new(70, 65, 2, Moves::Eight);
        for tile in grid.bounds.tiles() {
            let tile_index = grid.index_of(tile).unwrap();
            assert_eq!(grid.tile(tile_index), tile);
            for dir in grid.moves.dirs().iter() {
                let (dx, dy) = dir.offset();
                if let Some(next) = grid.index_of(tile.offset(dx, dy)) {
                    assert_eq!([grid.step(tile_index, dir), grid.offset(tile_index, (dx, dy))], [next; 2]);
                }
            }
        }
    }
}
