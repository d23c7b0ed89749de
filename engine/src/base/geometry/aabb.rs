//! Boxes along the axes.

use serde::{Deserialize, Serialize};

use super::{Bits, Point, axes};
use crate::Rect;

/// A box along the axes, with its faces included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[Point; 2]", into = "[Point; 2]")]
pub struct Aabb {
    pub(crate) low: Bits,
    pub(crate) high: Bits,
}

impl Aabb {
    /// The box between two opposite corners, given in any order.
    pub fn new(a: impl Into<Point>, b: impl Into<Point>) -> Aabb {
        Aabb::between(a.into().bits(), b.into().bits())
    }

    /// The corner with the lowest coordinates.
    pub fn low(&self) -> Point {
        Point::from_bits(self.low)
    }

    /// The corner with the highest coordinates.
    pub fn high(&self) -> Point {
        Point::from_bits(self.high)
    }

    /// Whether the boxes have a point in common.
    #[inline]
    pub fn touches(&self, other: &Aabb) -> bool {
        (0..3).fold(true, |all, axis| all & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]))
    }

    #[inline]
    pub(crate) fn between(a: Bits, b: Bits) -> Aabb {
        Aabb { low: axes(|axis| a[axis].min(b[axis])), high: axes(|axis| a[axis].max(b[axis])) }
    }

    /// The box around the ball of `radius`.
    #[inline]
    pub(crate) fn around(centre: Bits, radius: i64) -> Aabb {
        Aabb { low: centre, high: centre }.widened(radius)
    }

    #[inline]
    pub(crate) fn widened(self, by: i64) -> Aabb {
        Aabb { low: self.low.map(|low| low - by), high: self.high.map(|high| high + by) }
    }

    /// From the box's nearest point.
    #[inline]
    pub(crate) fn distance_squared(&self, point: Bits) -> u128 {
        let gaps = axes(|axis| (self.low[axis] - point[axis]).max(point[axis] - self.high[axis]).max(0));
        gaps.into_iter().map(|gap| u128::from(gap as u64).pow(2)).sum()
    }
}

impl From<Point> for Aabb {
    fn from(point: Point) -> Aabb {
        Aabb::around(point.bits(), 0)
    }
}

/// The box between the middles of the corner tiles.
impl From<Rect> for Aabb {
    fn from(rect: Rect) -> Aabb {
        Aabb::new(rect.low(), rect.high())
    }
}

impl From<[Point; 2]> for Aabb {
    fn from([a, b]: [Point; 2]) -> Aabb {
        Aabb::new(a, b)
    }
}

impl From<Aabb> for [Point; 2] {
    fn from(aabb: Aabb) -> [Point; 2] {
        [aabb.low(), aabb.high()]
    }
}
