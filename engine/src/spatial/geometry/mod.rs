//! Numbers, points and shapes. All of it is integer arithmetic, so every machine finds the same.

mod aabb;
mod fixed;
mod frustum;
mod grid;
mod point;
mod segment;

pub use aabb::Aabb;
pub use fixed::Fixed;
pub use frustum::{Frustum, Plane};
pub use grid::CellGrid;
pub(super) use grid::Cells;
pub use point::Point;
pub(super) use segment::Segment;

/// The bits of a point's coordinates. Sums of a few of them cannot overflow, nor can products in 128 bits.
pub(super) type Bits = [i64; 3];

/// A value for each axis.
#[inline(always)]
pub(super) fn axes<T>(mut value: impl FnMut(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}
