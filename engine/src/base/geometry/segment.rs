//! Where a ray meets a box: the slab test of Kay and Kajiya, in exact fractions.

use std::cmp::Ordering;

use super::{Aabb, Bits, axes};

/// A ray of finite length, with both ends included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub from: Bits,
    pub to: Bits,
}

/// A fraction of the way along a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fraction {
    part: i64,
    /// Above zero.
    whole: i64,
}

impl Segment {
    /// Where it enters the box and where it leaves it.
    pub fn clip(&self, aabb: &Aabb) -> Option<(Fraction, Fraction)> {
        let (mut entry, mut exit) = (Fraction { part: 0, whole: 1 }, Fraction { part: 1, whole: 1 });
        for axis in 0..3 {
            let (low, high) = (aabb.low[axis] - self.from[axis], aabb.high[axis] - self.from[axis]);
            let (near, far, whole) = match self.to[axis] - self.from[axis] {
                0 if low <= 0 && high >= 0 => continue,
                0 => return None,
                length @ 1.. => (low, high, length),
                length => (-high, -low, -length),
            };
            (entry, exit) = (entry.max(Fraction { part: near, whole }), exit.min(Fraction { part: far, whole }));
        }
        (entry <= exit).then_some((entry, exit))
    }

    /// The point so far along, rounded towards the start.
    pub fn at(&self, fraction: Fraction) -> Bits {
        let along = |length: i64| (i128::from(length) * i128::from(fraction.part) / i128::from(fraction.whole)) as i64;
        axes(|axis| self.from[axis] + along(self.to[axis] - self.from[axis]))
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Fraction) -> Ordering {
        (i128::from(self.part) * i128::from(other.whole)).cmp(&(i128::from(other.part) * i128::from(self.whole)))
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Fraction) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Fraction) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Fraction {}
