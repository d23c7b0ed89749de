//! Positions and offsets.

use std::fmt;
use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use super::{Bits, Fixed, axes};
use crate::Tile;

/// A position, or an offset between two.
///
/// Calls that take one also take `(x, y)` and `(x, y, z)`, of integers or of [`Fixed`], and a [`Tile`]. Whole
/// coordinates are the middles of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    /// Along a row.
    pub x: Fixed,
    /// Along a column.
    pub y: Fixed,
    /// Through the layers.
    pub z: Fixed,
}

impl Point {
    /// The point with these coordinates.
    #[inline]
    pub const fn new(x: Fixed, y: Fixed, z: Fixed) -> Point {
        Point { x, y, z }
    }

    /// The distance to `other`, rounded down.
    pub fn distance(self, other: impl Into<Point>) -> Fixed {
        let gaps = self.bits().into_iter().zip(other.into().bits()).map(|(own, other)| own.abs_diff(other));
        Fixed::saturating(gaps.map(|gap| u128::from(gap).pow(2)).sum::<u128>().isqrt() as i128)
    }

    /// The tile that holds the point.
    pub fn tile(self) -> Tile {
        let [x, y, z] = [self.x, self.y, self.z].map(|it| it.round().clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        Tile::new(x, y, z)
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> Bits {
        [self.x.0, self.y.0, self.z.0]
    }

    /// The bits must be those of [`Fixed`] values.
    #[inline(always)]
    pub(crate) fn from_bits([x, y, z]: Bits) -> Point {
        Point::new(Fixed(x), Fixed(y), Fixed(z))
    }
}

impl<T: Into<Fixed>> From<(T, T)> for Point {
    #[inline]
    fn from((x, y): (T, T)) -> Point {
        Point::new(x.into(), y.into(), Fixed::ZERO)
    }
}

impl<T: Into<Fixed>> From<(T, T, T)> for Point {
    #[inline]
    fn from((x, y, z): (T, T, T)) -> Point {
        Point::new(x.into(), y.into(), z.into())
    }
}

impl From<Tile> for Point {
    #[inline]
    fn from(tile: Tile) -> Point {
        (tile.x, tile.y, tile.z).into()
    }
}

impl From<&Tile> for Point {
    fn from(tile: &Tile) -> Point {
        Point::from(*tile)
    }
}

impl From<Point> for glam::DVec3 {
    fn from(point: Point) -> glam::DVec3 {
        glam::DVec3::from_array(axes(|axis| Fixed(point.bits()[axis]).to_f64()))
    }
}

impl Add for Point {
    type Output = Point;

    #[inline]
    fn add(self, other: Point) -> Point {
        Point::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Point {
    type Output = Point;

    #[inline]
    fn sub(self, other: Point) -> Point {
        Point::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<T: Into<Fixed>> Mul<T> for Point {
    type Output = Point;

    #[inline]
    fn mul(self, factor: T) -> Point {
        let factor: Fixed = factor.into();
        Point::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}
