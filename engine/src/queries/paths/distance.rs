//! Lengths in integers, with a √2 that is right to ten digits. They decide results, and are the same under all rules.

use std::fmt;

use crate::base::direction::{Dir, Moves};

use crate::base::STEP_COST;
use crate::{Error, Rect, Tile};

/// What one unit of routing weight costs on a straight step and on a diagonal. Their ratio is a convergent of √2.
const STRAIGHT: u64 = 80_782;
const DIAGONAL: u64 = 114_243;

/// A straight step on ground of cost 1. The costliest step is below 2³⁰, so no way over 2³² tiles overflows.
pub(super) const STEP: u64 = STRAIGHT * STEP_COST as u64;

/// The cost of a path. It is an integer inside, so distances compare alike on every machine.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias("cost", "length"))]
pub struct Distance(pub(super) u64);

impl Distance {
    /// The distance in straight steps on ground of cost 1. A diagonal is √2.
    pub fn steps(self) -> f64 {
        self.0 as f64 / STEP as f64
    }

    /// The distance nearest to a limit that a caller gave in [`steps`](Self::steps). It may be infinite.
    pub(super) fn checked_limit(steps: f64) -> Result<Distance, Error> {
        Error::unless(steps >= 0.0, "a limit of distance", "0 or more")
            .map(|()| Distance((steps * STEP as f64).round() as u64))
    }
}

impl fmt::Debug for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Distance").field(&self.steps()).finish()
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps().fmt(f)
    }
}

/// A step in `dir` onto a tile of this routing weight.
#[inline]
pub(super) fn step_cost(weight: u32, dir: Dir) -> u64 {
    u64::from(weight) * if dir.is_diagonal() { DIAGONAL } else { STRAIGHT }
}

pub(super) fn link_cost(steps: u8) -> u64 {
    u64::from(steps) * STEP
}

/// The octile distance, or with four moves the Manhattan distance, on ground of one cost. It ignores walls and layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GridMetric {
    straight: u64,
    /// What it adds to a straight step to move sideways as well.
    sideways: u64,
}

impl GridMetric {
    pub fn new(moves: Moves, slowness: u8) -> GridMetric {
        let weight = u64::from(slowness) * u64::from(STEP_COST);
        let sideways = if moves == Moves::Eight { DIAGONAL - STRAIGHT } else { STRAIGHT };
        GridMetric { straight: weight * STRAIGHT, sideways: weight * sideways }
    }

    #[inline]
    pub fn between(self, a: Tile, b: Tile) -> u64 {
        let (dx, dy) = (a.x.abs_diff(b.x), a.y.abs_diff(b.y));
        u64::from(dx.max(dy)) * self.straight + u64::from(dx.min(dy)) * self.sideways
    }

    #[inline]
    pub fn to_area(self, tile: Tile, area: &Rect) -> u64 {
        self.between(tile, area.nearest_to(tile))
    }
}
