//! The cubic Bézier curve that an agent is drawn on during one step.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::lanes::{Columns, clamp, shortened, wrapped};
use crate::base::simd::select;

/// How far a curve may be from the straight step, in tiles.
pub(super) const LEASH: f32 = 0.99;

pub(super) type Curves = Columns<Curve, 12>;

/// Points are in tiles from the agent's tile, and times in ticks from the tick of its last step. So both stay small, and
/// keep their precision in any world and any game.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Curve {
    /// The control points' coordinates. The curve never leaves their convex hull.
    x: [f32; 4],
    y: [f32; 4],
    /// The angle that the agent should face at the start, and how far that turns until the end.
    facing: f32,
    turn: f32,
    pub start: f32,
    /// One over its duration.
    rate: f32,
}

/// One moment of a [`Curve`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub point: Vec2,
    /// In tiles a tick. Beyond the curve's end it is that with which the curve ends.
    pub velocity: Vec2,
    pub facing: f32,
}

impl Curve {
    #[inline(always)]
    pub fn new([a, b, c, d]: [Vec2; 4], facing: f32, turn: f32, start: f32, duration: f32) -> Curve {
        Curve { x: [a.x, b.x, c.x, d.x], y: [a.y, b.y, c.y, d.y], facing, turn, start, rate: 1.0 / duration }
    }

    /// Has stood on its tile since before the last tick.
    pub fn at_rest(facing: f32) -> Curve {
        Curve::new([Vec2::ZERO; 4], facing, 0.0, -2.0, 1.0)
    }

    #[inline(always)]
    pub fn points(&self) -> [Vec2; 4] {
        let (x, y) = (self.x, self.y);
        [Vec2::new(x[0], y[0]), Vec2::new(x[1], y[1]), Vec2::new(x[2], y[2]), Vec2::new(x[3], y[3])]
    }

    #[inline(always)]
    pub fn end(&self) -> f32 {
        self.start + 1.0 / self.rate
    }

    /// Whether it has ended by `time`, without a division.
    #[inline(always)]
    pub fn ends_before(&self, time: f32) -> bool {
        (time - self.start) * self.rate > 1.0
    }

    #[inline(always)]
    pub fn last_facing(&self) -> f32 {
        wrapped(self.facing + self.turn)
    }

    /// From 0 to 1. The last ten-thousandth counts as the end, which rounding could otherwise put off by a frame.
    #[inline(always)]
    pub fn progress(&self, time: f32) -> f32 {
        let progress = (time - self.start) * self.rate;
        select(progress > 0.9999, 1.0, clamp(progress, 0.0, 1.0))
    }

    /// Whether it ends on the agent's tile, at a stand.
    #[inline(always)]
    pub fn comes_to_rest(&self) -> bool {
        (self.x[2] == 0.0) & (self.y[2] == 0.0) & (self.x[3] == 0.0) & (self.y[3] == 0.0)
    }

    /// De Casteljau's algorithm, whose last two points give the velocity too.
    #[inline(always)]
    pub fn at(&self, time: f32) -> Sample {
        let ([a, b, c, d], progress) = (self.points(), self.progress(time));
        let between = |from: Vec2, to: Vec2| from + (to - from) * progress;
        let (early, middle, late) = (between(a, b), between(b, c), between(c, d));
        let (before, after) = (between(early, middle), between(middle, late));
        Sample {
            point: between(before, after),
            velocity: (after - before) * (3.0 * self.rate),
            facing: wrapped(self.facing + self.turn * progress),
        }
    }

    /// The same curve, as seen from a tile that is `offset` further on and a tick that is `ticks` later.
    #[inline(always)]
    pub fn rebased(self, offset: Vec2, ticks: f32) -> Curve {
        let less = |[a, b, c, d]: [f32; 4], by: f32| [a - by, b - by, c - by, d - by];
        Curve { x: less(self.x, offset.x), y: less(self.y, offset.y), start: self.start - ticks, ..self }
    }

    /// Runs what is left of it at time 0 so quickly that it ends at time 1.
    pub fn hurried(self) -> Curve {
        let done = self.progress(0.0).min(0.99);
        Curve { start: -done / (1.0 - done), rate: 1.0 - done, ..self }
    }

    /// The curve from this one's end to a stand on the agent's tile.
    #[inline(always)]
    pub fn settling(&self, duration: f32) -> Curve {
        let ([.., before, point], facing) = (self.points(), self.last_facing());
        // A longer tangent would overshoot the tile.
        let tangent = shortened((point - before) * (3.0 * self.rate * duration), 2.0 * point.length());
        let points = [point, shortened(point + tangent / 3.0, LEASH), Vec2::ZERO, Vec2::ZERO];
        Curve::new(points, facing, 0.0, self.end(), duration)
    }
}
