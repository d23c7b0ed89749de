//! The box of chunks that a field or a table covers.

use crate::base::grid::{Grid, SIDE, chunk_position};
use crate::{Rect, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChunkWindow {
    /// The first chunk's column, row and layer, and how many there are of each.
    pub low: [u16; 3],
    pub size: [u16; 3],
}

impl ChunkWindow {
    pub fn whole(grid: &Grid) -> ChunkWindow {
        ChunkWindow::around(grid, grid.bounds, 0)
    }

    /// The chunks that hold `area`, and `radius` more in every direction, layers included.
    pub fn around(grid: &Grid, area: Rect, radius: u32) -> ChunkWindow {
        let grow = |tile: Tile, by: i32| Tile::new(tile.x + by * SIDE, tile.y + by * SIDE, tile.z + by);
        let area = Rect::new(grow(area.low(), -(radius as i32)), grow(area.high(), radius as i32)).clamped(grid.bounds);
        let [low, high] = [area.low(), area.high()].map(chunk_position).map(|at| [at.x, at.y, at.z].map(|n| n as u16));
        ChunkWindow { low, size: std::array::from_fn(|axis| high[axis] - low[axis] + 1) }
    }

    /// Whether a window that was read from a file lies in the world.
    pub fn is_in(&self, grid: &Grid) -> bool {
        let world = ChunkWindow::whole(grid).size;
        (0..3).all(|axis| self.size[axis] > 0 && self.size[axis] <= world[axis].saturating_sub(self.low[axis]))
    }

    pub fn len(&self) -> usize {
        self.size.into_iter().map(usize::from).product()
    }

    /// The chunks along its longer side.
    pub fn side(&self) -> u32 {
        self.size[0].max(self.size[1]).into()
    }

    /// The least window that holds both.
    pub fn joined(self, other: ChunkWindow) -> ChunkWindow {
        let low = std::array::from_fn(|axis| self.low[axis].min(other.low[axis]));
        let end = |axis: usize| (self.low[axis] + self.size[axis]).max(other.low[axis] + other.size[axis]);
        ChunkWindow { low, size: std::array::from_fn(|axis| end(axis) - low[axis]) }
    }

    pub fn holds(self, other: ChunkWindow) -> bool {
        self.joined(other) == self
    }

    /// The window's tiles. Where the world ends within a chunk, they go beyond it.
    pub fn area(&self) -> Rect {
        let ([x, y, z], [width, height, depth]) = (self.low.map(i32::from), self.size.map(i32::from));
        Rect::new((x * SIDE, y * SIDE, z), ((x + width) * SIDE - 1, (y + height) * SIDE - 1, z + depth - 1))
    }

    /// The window's chunks, in the order of [`ChunkWindow::index`].
    pub fn chunks(&self, grid: &Grid) -> impl Iterator<Item = usize> + Clone {
        grid.chunks_in(self.area())
    }

    /// The number within the window of the chunk that holds `tile`.
    #[inline]
    pub fn index(&self, tile: Tile) -> Option<usize> {
        let at = chunk_position(tile);
        let [x, y, z] = [(at.x, 0), (at.y, 1), (at.z, 2)].map(|(n, axis)| (n - i32::from(self.low[axis])) as usize);
        let [width, height, depth] = self.size.map(usize::from);
        ((x < width) & (y < height) & (z < depth)).then(|| (z * height + y) * width + x)
    }
}
