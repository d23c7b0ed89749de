//! Sets of tiles around one chunk, a row in 128 bits, and the breadth-first search over them.

use smallvec::SmallVec;

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{BitRows, CHUNK_SIDE, Grid, SIDE};
use crate::{Rect, Tile};

/// A window reaches no further than this beyond its chunk.
pub(super) const MOST_MARGIN: i32 = (u128::BITS as i32 - SIDE) / 2;

/// A set of tiles of a [`BitWindow`].
pub(super) type WideRows = SmallVec<[u128; 3 * CHUNK_SIDE]>;

/// The tiles within some margin of a part of a chunk.
#[derive(Clone, Copy)]
pub(super) struct BitWindow {
    area: Rect,
}

impl BitWindow {
    /// `core` lies within one chunk.
    pub fn around(core: Rect, margin: i32) -> BitWindow {
        BitWindow { area: core.widened(margin.min(MOST_MARGIN)) }
    }

    pub fn chunks(self, grid: &Grid) -> impl Iterator<Item = usize> {
        grid.chunks_in(self.area)
    }

    /// The set of the tiles that `rows_of` gives for each chunk.
    pub fn gather(self, grid: &Grid, rows_of: impl Fn(usize) -> BitRows) -> WideRows {
        let (low, high) = (self.area.low(), self.area.high());
        let mut all: WideRows = smallvec::smallvec![0; (high.y - low.y + 1) as usize];
        for chunk in self.chunks(grid) {
            let (origin, rows) = (grid.origin(chunk), rows_of(chunk));
            let (left, right) = ((origin.x - low.x).max(0), (low.x - origin.x).max(0));
            for y in origin.y.max(low.y)..=(origin.y + SIDE - 1).min(high.y) {
                all[(y - low.y) as usize] |= u128::from(rows[(y - origin.y) as usize] >> right) << left;
            }
        }
        all
    }

    /// The row and the bit of a tile in the window.
    fn place(self, tile: Tile) -> (usize, u32) {
        ((tile.y - self.area.low().y) as usize, (tile.x - self.area.low().x) as u32)
    }

    pub fn has(self, rows: &[u128], tile: Tile) -> bool {
        let (row, bit) = self.place(tile);
        rows[row] >> bit & 1 != 0
    }

    /// The tiles of a set that lie in `area`, in order.
    pub fn tiles_in(self, rows: &[u128], area: Rect) -> impl Iterator<Item = Tile> {
        let area = area.clamped(self.area);
        let ((top, left), (bottom, right)) = (self.place(area.low()), self.place(area.high()));
        (top..=bottom).flat_map(move |row| {
            let bits = rows[row] & u128::MAX << left & u128::MAX >> (u128::BITS - 1 - right);
            let rest = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0)
                .map(move |bits| self.area.low().offset(bits.trailing_zeros() as i32, row as i32))
        })
    }

    /// Searches outwards from `sources` until it has reached all of `ends`, or gone `most_steps`. `exits` are the tiles
    /// from which a straight step in each direction may be taken.
    pub fn waves(self, sources: &[u128], exits: &[WideRows; 4], ends: &[Tile], most_steps: usize) -> Waves {
        let height = sources.len();
        let mut pending: WideRows = smallvec::smallvec![0; height];
        ends.iter().map(|&end| self.place(end)).for_each(|(row, bit)| pending[row] |= 1 << bit);
        let mut reached = Vec::with_capacity((most_steps + 1) * height);
        reached.extend_from_slice(sources);
        let [east, south, west, north] = exits.each_ref().map(|rows| &rows[..height]);
        for _ in 0..most_steps {
            let start = reached.len() - height;
            if pending.iter().zip(&reached[start..]).all(|(pending, reached)| pending & !reached == 0) {
                break;
            }
            reached.extend_from_within(start..);
            let (last, next) = reached[start..].split_at_mut(height);
            let mut news = 0;
            for row in 0..height {
                let (above, below) = (last[row.saturating_sub(1)], last[(row + 1).min(height - 1)]);
                next[row] |=
                    last[row] >> 1 & east[row] | below & south[row] | last[row] << 1 & west[row] | above & north[row];
                news |= next[row] ^ last[row];
            }
            if news == 0 {
                break;
            }
        }
        Waves { window: self, height, reached }
    }
}

/// For each number of steps, the tiles that are no further than that from a source.
pub(super) struct Waves {
    window: BitWindow,
    height: usize,
    reached: Vec<u128>,
}

impl Waves {
    /// Those of `steps` that get nearer to a source, unless the search did not reach the tile.
    pub fn nearer(&self, tile: Tile, steps: Dirs) -> Option<Dirs> {
        let mut waves = self.reached.chunks_exact(self.height);
        waves.clone().next_back().filter(|last| self.window.has(last, tile))?;
        let Some(before) = waves.by_ref().take_while(|wave| !self.window.has(wave, tile)).last() else {
            return Some(Dirs::NONE);
        };
        let is_nearer = |dir: Dir| self.window.has(before, tile.offset(dir.offset().0, dir.offset().1));
        // A diagonal counts if both of its parts do.
        Some(steps.iter().filter(|dir| is_nearer(*dir) && dir.parts().into_iter().all(is_nearer)).collect())
    }
}

/// The anchors of the bodies of this size that cover a tile of the set.
pub(super) fn covering(mut rows: WideRows, size: u8) -> WideRows {
    for _ in 1..size {
        for row in 0..rows.len() {
            let both = rows[row] | rows.get(row + 1).unwrap_or(&0);
            rows[row] = both | both >> 1;
        }
    }
    rows
}

/// The tiles within `range` of the set, in a straight line rounded to whole tiles.
pub(super) fn within(rows: &[u128], range: u8) -> WideRows {
    let (range, height) = (usize::from(range), rows.len());
    let mut all: WideRows = smallvec::smallvec![0; height];
    for (row, &bits) in rows.iter().enumerate().filter(|&(_, &bits)| bits != 0) {
        let (mut wide, mut width) = (bits, 0);
        for rise in (0..=range).rev() {
            while (width + 1) * (width + 1) + rise * rise <= range * range + range {
                (wide, width) = (wide | wide << 1 | wide >> 1, width + 1);
            }
            all[row.saturating_sub(rise)] |= wide;
            all[(row + rise).min(height - 1)] |= wide;
        }
    }
    all
}
