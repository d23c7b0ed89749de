//! Tile addresses, as a game writes them.

use std::fmt;

use serde::{Deserialize, Serialize};
use throng_primitives::Dir;

/// The address of a tile. `(0, 0)` is the first character of a map's first row, and `z` is the layer.
///
/// Calls that take a tile also take `(x, y)`, `(x, y, z)`, arrays and glam's integer vectors.
/// Tiles are ordered by layer, then row, then column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tile {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
    /// The layer.
    pub z: i32,
}

impl Tile {
    /// The tile in column `x` and row `y` of layer `z`. On layer 0, `Tile::from((x, y))` does too.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Tile {
        Tile { x, y, z }
    }

    /// The tile `dx` columns and `dy` rows away, on the same layer.
    #[must_use]
    pub const fn offset(self, dx: i32, dy: i32) -> Tile {
        Tile::new(self.x.saturating_add(dx), self.y.saturating_add(dy), self.z)
    }

    /// The neighbour in a direction.
    #[inline]
    pub(crate) fn beside(self, dir: Dir) -> Tile {
        self.offset(dir.offset().0, dir.offset().1)
    }

    pub(crate) fn manhattan(self, other: Tile) -> u32 {
        self.x.abs_diff(other.x) + self.y.abs_diff(other.y) + self.z.abs_diff(other.z)
    }

    pub(crate) fn distance_squared(self, other: Tile) -> u64 {
        let square = |a: i32, b: i32| u64::from(a.abs_diff(b)).pow(2);
        square(self.x, other.x) + square(self.y, other.y) + square(self.z, other.z)
    }
}

impl Ord for Tile {
    fn cmp(&self, other: &Tile) -> std::cmp::Ordering {
        (self.z, self.y, self.x).cmp(&(other.z, other.y, other.x))
    }
}

impl PartialOrd for Tile {
    fn partial_cmp(&self, other: &Tile) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.z {
            0 => write!(f, "({}, {})", self.x, self.y),
            z => write!(f, "({}, {}, {z})", self.x, self.y),
        }
    }
}

macro_rules! tile_from {
    ($($source:ty: |$value:pat_param| $tile:expr;)*) => {$(
        impl From<$source> for Tile {
            fn from($value: $source) -> Tile {
                $tile
            }
        }
    )*};
}

tile_from! {
    (i32, i32): |(x, y)| Tile::new(x, y, 0);
    (i32, i32, i32): |(x, y, z)| Tile::new(x, y, z);
    [i32; 2]: |[x, y]| Tile::new(x, y, 0);
    [i32; 3]: |[x, y, z]| Tile::new(x, y, z);
    glam::IVec2: |v| Tile::new(v.x, v.y, 0);
    glam::IVec3: |v| Tile::new(v.x, v.y, v.z);
    &Tile: |tile| *tile;
}

impl From<Tile> for [i32; 3] {
    fn from(tile: Tile) -> [i32; 3] {
        [tile.x, tile.y, tile.z]
    }
}

impl From<Tile> for glam::IVec3 {
    fn from(tile: Tile) -> glam::IVec3 {
        glam::IVec3::new(tile.x, tile.y, tile.z)
    }
}

/// A box of tiles with both corners included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "[Tile; 2]", into = "[Tile; 2]")]
pub struct Rect {
    low: Tile,
    high: Tile,
}

impl Rect {
    /// The box between two opposite corners, given in any order.
    pub fn new(a: impl Into<Tile>, b: impl Into<Tile>) -> Rect {
        let (a, b) = (a.into(), b.into());
        Rect {
            low: Tile::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z)),
            high: Tile::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z)),
        }
    }

    /// The corner with the lowest coordinates.
    pub const fn low(&self) -> Tile {
        self.low
    }

    /// The corner with the highest coordinates.
    pub const fn high(&self) -> Tile {
        self.high
    }

    /// Whether the box includes `tile`.
    pub fn contains(&self, tile: impl Into<Tile>) -> bool {
        let tile = tile.into();
        self.nearest_to(tile) == tile
    }

    /// The box's tiles, in order.
    pub fn tiles(self) -> impl Iterator<Item = Tile> + Clone {
        let Rect { low, high } = self;
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| (low.x..=high.x).map(move |x| Tile::new(x, y, z)))
    }

    /// The greater of the distances from `tile` along the rows and along the columns.
    pub(crate) fn steps_from(self, tile: Tile) -> i32 {
        let nearest = self.nearest_to(tile);
        (nearest.x - tile.x).abs().max((nearest.y - tile.y).abs())
    }

    /// The smallest box that holds this one and `tile`.
    pub(crate) fn including(self, tile: Tile) -> Rect {
        Rect { low: Rect::new(self.low, tile).low, high: Rect::new(self.high, tile).high }
    }

    pub(crate) fn overlaps(self, other: Rect) -> bool {
        self.contains(other.nearest_to(self.low))
    }

    /// The box widened on its four sides.
    pub(crate) fn widened(self, by: i32) -> Rect {
        Rect { low: self.low.offset(-by, -by), high: self.high.offset(by, by) }
    }

    /// The box pressed into `bounds`.
    pub(crate) fn clamped(self, bounds: Rect) -> Rect {
        Rect { low: bounds.nearest_to(self.low), high: bounds.nearest_to(self.high) }
    }

    #[inline]
    pub(crate) fn nearest_to(&self, tile: Tile) -> Tile {
        let Rect { low, high } = self;
        Tile::new(tile.x.max(low.x).min(high.x), tile.y.max(low.y).min(high.y), tile.z.max(low.z).min(high.z))
    }
}

impl From<[Tile; 2]> for Rect {
    fn from([a, b]: [Tile; 2]) -> Rect {
        Rect::new(a, b)
    }
}

impl From<Rect> for [Tile; 2] {
    fn from(rect: Rect) -> [Tile; 2] {
        [rect.low, rect.high]
    }
}
