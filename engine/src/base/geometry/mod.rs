//! Tiles, numbers, points and shapes. All of it is integer arithmetic, so every machine finds the same.

mod aabb;
mod fixed;
mod frustum;
mod point;
mod segment;
mod tile;

pub use aabb::Aabb;
pub use fixed::Fixed;
pub use frustum::{Frustum, Plane};
pub use point::Point;
pub(crate) use segment::Segment;
pub use tile::{Rect, Tile};

/// The bits of a point's coordinates. Sums of a few of them cannot overflow, nor can products in 128 bits.
pub(crate) type Bits = [i64; 3];

/// A value for each axis.
#[inline(always)]
pub(crate) fn axes<T>(mut value: impl FnMut(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}
