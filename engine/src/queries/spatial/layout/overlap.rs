//! Overlap tests over all lanes of a cluster at once. Each gives a bit for each lane that passes. They are exact, and
//! decide the hits of single queries.

use multiversion::multiversion;

use super::{SpatialCluster, Tag};
use crate::base::geometry::{Aabb, Bits, Plane, axes};
use crate::base::simd::{LANES, lanes_where, select};

impl SpatialCluster {
    /// The lanes whose boxes touch `area`.
    pub fn touching(&self, area: &Aabb) -> u64 {
        let narrow = |bits: Bits| self.relative(bits).map(|it| it.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        touching(self, narrow(area.low), narrow(area.high)) & self.live()
    }

    /// The lanes whose boxes come within `radius` of `centre`.
    pub fn within(&self, centre: Bits, radius: i64) -> u64 {
        let relative = self.relative(centre);
        self.live()
            & match (relative.map(i32::try_from), i32::try_from(radius)) {
                ([Ok(x), Ok(y), Ok(z)], Ok(radius)) => within(self, [x, y, z], radius as u32),
                _ => lanes_where(|lane| {
                    lane < self.len() && self.bounds_of(lane).distance_squared(centre) <= (radius as u128).pow(2)
                }),
            }
    }

    /// The lanes whose boxes, widened by `skin`, are not wholly outside `plane`.
    pub fn facing(&self, plane: &Plane, skin: i64) -> u64 {
        let skin = plane.normal.iter().map(|&it| i128::from(it).abs() * i128::from(skin)).sum::<i128>();
        let least = (-plane.height(self.origin) - skin).clamp(i64::MIN.into(), i64::MAX.into());
        facing(self, plane.normal, least as i64) & self.live()
    }

    /// The lanes whose centres are not in the box between these offsets.
    pub fn outside(&self, low: [i32; 3], high: [i32; 3]) -> u64 {
        outside(self, low, high) & self.live()
    }

    /// The lanes whose tags differ from that of the first.
    pub fn unlike_first(&self) -> u64 {
        unlike_first(&self.tags) & self.live()
    }

    /// The lanes whose centres differ from these.
    pub fn moved_since(&self, before: &[[i32; LANES]; 3]) -> u64 {
        differing(&self.at, before) & self.live()
    }

    /// The two ends of a lane's box on one axis. The sums wrap, since a lane that is not in use may hold anything.
    #[inline(always)]
    fn span(&self, half: &[[i32; LANES]; 3], axis: usize, lane: usize) -> (i32, i32) {
        (self.at[axis][lane].wrapping_sub(half[axis][lane]), self.at[axis][lane].wrapping_add(half[axis][lane]))
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn touching(cluster: &SpatialCluster, low: [i32; 3], high: [i32; 3]) -> u64 {
    let half = cluster.half();
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| {
            let (from, to) = cluster.span(half, axis, lane);
            (from <= high[axis]) & (to >= low[axis])
        });
        x & y & z
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn within(cluster: &SpatialCluster, centre: [i32; 3], radius: u32) -> u64 {
    let half = cluster.half();
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| {
            let gap = cluster.at[axis][lane].abs_diff(centre[axis]).saturating_sub(half[axis][lane] as u32);
            // A gap of 2³¹ is beyond any radius, and the sum of three such squares fits 64 bits.
            u64::from(gap.min(1 << 31))
        });
        x * x + y * y + z * z <= u64::from(radius) * u64::from(radius)
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn facing(cluster: &SpatialCluster, normal: [i32; 3], least: i64) -> u64 {
    let half = cluster.half();
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| {
            let (from, to) = cluster.span(half, axis, lane);
            i64::from(normal[axis]) * i64::from(select(normal[axis] < 0, from, to))
        });
        x.wrapping_add(y).wrapping_add(z) >= least
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn outside(cluster: &SpatialCluster, low: [i32; 3], high: [i32; 3]) -> u64 {
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| (cluster.at[axis][lane] < low[axis]) | (cluster.at[axis][lane] > high[axis]));
        x | y | z
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn differing(at: &[[i32; LANES]; 3], other: &[[i32; LANES]; 3]) -> u64 {
    let [x, y, z] = at;
    lanes_where(|lane| (x[lane] != other[0][lane]) | (y[lane] != other[1][lane]) | (z[lane] != other[2][lane]))
}

#[multiversion(targets("x86_64+avx2"))]
fn unlike_first(tags: &[Tag; LANES]) -> u64 {
    lanes_where(|lane| tags[lane].0 != tags[0].0)
}
