//! Convex volumes, such as what a camera sees.

use std::sync::Arc;

use glam::{DMat4, DVec4};

use super::{Aabb, Bits, Fixed, Point};

/// One side of a [`Frustum`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plane {
    pub(crate) normal: [i32; 3],
    /// The least product with the normal that a point on the inside has.
    offset: i128,
}

impl Plane {
    /// The plane through a point. `normal` points to the inside, and its length does not matter.
    pub fn new(through: impl Into<Point>, normal: [i32; 3]) -> Plane {
        Plane { normal, offset: Plane { normal, offset: 0 }.height(through.into().bits()) }
    }

    /// How far a point is inside, times the length of the normal.
    pub(crate) fn height(&self, point: Bits) -> i128 {
        (0..3).map(|axis| i128::from(self.normal[axis]) * i128::from(point[axis])).sum::<i128>() - self.offset
    }

    /// The points whose product with `row`, as homogeneous coordinates, is not negative.
    fn from_row(row: DVec4) -> Plane {
        let scale = f64::from(1 << 30) / row.truncate().abs().max_element().max(f64::MIN_POSITIVE.sqrt());
        let offset = (-row.w * scale * Fixed::ONE.0 as f64) as i128;
        let normal = (row.truncate() * scale).round().as_ivec3().to_array();
        Plane { normal, offset: offset.clamp(-1 << 100, 1 << 100) }
    }
}

/// The volume on the inside of some planes.
///
/// A box counts as in it unless it lies wholly outside one plane. That is exact for points. As is usual in culling, it
/// also takes in some boxes just off an edge.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frustum {
    pub(crate) planes: Arc<[Plane]>,
}

impl Frustum {
    /// The volume within any number of planes. It may be open.
    pub fn new(planes: impl IntoIterator<Item = Plane>) -> Frustum {
        Frustum { planes: planes.into_iter().collect() }
    }

    /// What a camera sees, given its projection times its view, with depths from 0 to 1 in either direction.
    ///
    /// The matrix is given column by column, as `to_cols_array` does in glam.
    ///
    /// The planes are found as by Gribb and Hartmann. Peers stay in step only if they convert the same matrix.
    pub fn from_camera(view_projection: &[f64; 16]) -> Frustum {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| DMat4::from_cols_array(view_projection).row(row));
        Frustum::new([w + x, w - x, w + y, w - y, z, w - z].map(Plane::from_row))
    }

    pub(crate) fn touches(&self, aabb: &Aabb) -> bool {
        self.planes.iter().all(|plane| {
            plane.height(super::axes(|axis| if plane.normal[axis] < 0 { aabb.low[axis] } else { aabb.high[axis] })) >= 0
        })
    }
}
