//! Where a ray meets a box: the slab test of Kay and Kajiya, in exact fractions.

use std::cmp::Ordering;

use super::{Aabb, Bits, axes};

/// A ray of finite length, with both ends included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub from: Bits,
    pub to: Bits,
}

/// A share of the way along a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    part: i64,
    /// Above zero.
    whole: i64,
}

impl Segment {
    /// Where it enters the box and where it leaves it.
    pub fn clip(&self, aabb: &Aabb) -> Option<(Share, Share)> {
        let (mut entry, mut exit) = (Share { part: 0, whole: 1 }, Share { part: 1, whole: 1 });
        for axis in 0..3 {
            let (low, high) = (aabb.low[axis] - self.from[axis], aabb.high[axis] - self.from[axis]);
            let (near, far, whole) = match self.to[axis] - self.from[axis] {
                0 if low <= 0 && high >= 0 => continue,
                0 => return None,
                length @ 1.. => (low, high, length),
                length => (-high, -low, -length),
            };
            (entry, exit) = (entry.max(Share { part: near, whole }), exit.min(Share { part: far, whole }));
        }
        (entry <= exit).then_some((entry, exit))
    }

    /// The point so far along, rounded towards the start.
    pub fn at(&self, share: Share) -> Bits {
        let along = |length: i64| (i128::from(length) * i128::from(share.part) / i128::from(share.whole)) as i64;
        axes(|axis| self.from[axis] + along(self.to[axis] - self.from[axis]))
    }
}

impl Ord for Share {
    fn cmp(&self, other: &Share) -> Ordering {
        (i128::from(self.part) * i128::from(other.whole)).cmp(&(i128::from(other.part) * i128::from(self.whole)))
    }
}

impl PartialOrd for Share {
    fn partial_cmp(&self, other: &Share) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Share {
    fn eq(&self, other: &Share) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Share {}
