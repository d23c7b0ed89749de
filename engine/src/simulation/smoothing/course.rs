//! Fits the curve for one step.
//!
//! A walk at any bearing is a staircase, which strays up to three tiles from its line. No filter of past steps can
//! flatten that and stay within a tile of it, but the goal tells which stairs come next. So for as long as its steps
//! bear that out, an agent faces its goal, and its *course* points at the middle of those stairs. Otherwise it is *astray*:
//! its course is the running mean of its steps, and its curves end half a step behind it, which is the room that a corner
//! is cut in.
//!
//! Two bounds hold because a curve stays in the hull of its control points:
//!
//! - Each of those is within [`LEASH`] of the matching point of the straight step, so the curve is too, at every moment.
//! - A curve ends off its step's line only if the 3×3 tiles around the agent are open to it. Those hold all of this
//!   curve and the start of the next.

use std::f32::consts::SQRT_2;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::curve::{Curve, LEASH, Sample};
use super::lanes::{Columns, TINY, angle_of, choose, clamp, max, min, shortened, wrapped};
use crate::base::simd::select;

/// The share of the drift that is left after a step.
const DRIFT_DECAY: f32 = 0.8;

/// Up to the first of these drifts an agent goes straight, which allows for a sidestep. From the second on it is astray.
const STRAIGHT_DRIFT: f32 = 1.5;
const ASTRAY_DRIFT: f32 = 2.1;

/// The drift after a step that no straight walk has. It takes about three steps to wear off.
const MAX_DRIFT: f32 = 3.0;

/// The weight of a step in the running mean, in the open and beside a wall.
const OPEN_MEAN_GAIN: f32 = 0.4;
const WALL_MEAN_GAIN: f32 = 0.7;

/// If an agent is astray, a curve closes this share of its gap to the middle of the step.
const PULL: f32 = 0.6;

/// Beside a wall a curve makes up at most this many tiles of its lag in a step, or it would cut into a corner.
const WALL_CATCH_UP: f32 = 0.1;

/// The course points this many tiles nearer to the goal than the middle of the stairs ahead, which steadies it.
const LEAD: f32 = 2.0;

/// An agent that goes straight keeps its facing while that passes within this many tiles of the goal. Otherwise every
/// sway would swing it round as the goal comes near.
const FACING_SLACK: f32 = 5.0;

/// The most that this lets the facing differ from the course, in radians.
const MAX_FACING_SLACK: f32 = 1.0;

pub(super) type Courses = Columns<Course, 6>;

/// What an agent's recent steps say of where it is going.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Course {
    /// How far it gets in the time of a straight step, in tiles. On a staircase that is less than one.
    x: f32,
    y: f32,
    /// How far its recent steps have strayed from the expected ones, in tiles across the line to the goal.
    drift: f32,
    /// From 0 to 1, how far the last curve went by that line.
    straightness: f32,
    /// From the agent's tile to its goal, after that step.
    aim: [f32; 2],
}

/// One step, and what lies around its end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    /// From the tile that it leaves to the agent's.
    pub offset: Vec2,
    /// The step that it would have taken if it went straight.
    pub expected: Vec2,
    /// From the agent's tile to its goal.
    pub aim: Vec2,
    /// From there to the mean of the tiles that it would step on next, if it went straight.
    pub stairs: Vec2,
    pub start: f32,
    pub duration: f32,
    /// Whether there is a goal on this layer, and the terrain allows the first steps towards it.
    pub may_go_straight: bool,
    /// Whether the agent can walk freely among the 3×3 tiles around its own.
    pub has_room: bool,
    /// Whether it is the first since an order.
    pub sets_out: bool,
    /// Whether the agent stays where it ends.
    pub is_last: bool,
    pub has_diagonals: bool,
}

/// How many straight steps' time the shortest staircase along `way` takes.
#[inline(always)]
fn staircase_length(way: Vec2, has_diagonals: bool) -> f32 {
    let (long, short) = (max(way.x.abs(), way.y.abs()), min(way.x.abs(), way.y.abs()));
    long + short * select(has_diagonals, SQRT_2 - 1.0, 1.0)
}

impl Course {
    /// The course after steps that were never seen and add up to `missed`, and where it would have taken `point`.
    pub fn carry(self, missed: Vec2, point: Vec2, has_diagonals: bool) -> (Course, Vec2) {
        let length = staircase_length(missed, has_diagonals);
        let point = shortened((point + self.vector() * length - missed) * self.straightness, LEASH);
        (Course { aim: (Vec2::from(self.aim) - missed).into(), ..self }, point)
    }

    #[inline(always)]
    fn vector(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// The course after a step, and the step's curve, which goes on from `from`.
    #[inline(always)]
    pub fn follow(self, step: Step, from: Sample) -> (Course, Curve) {
        let is_diagonal = step.offset.x * step.offset.y != 0.0;
        let (length, direction) =
            (select(is_diagonal, SQRT_2, 1.0), step.offset * select(is_diagonal, 1.0 / SQRT_2, 1.0));
        let drift = self.drift_after(step, direction);
        let straightness = clamp((ASTRAY_DRIFT - drift.abs()) * (1.0 / (ASTRAY_DRIFT - STRAIGHT_DRIFT)), 0.0, 1.0);

        let to_goal = step.aim - from.point;
        let goal_distance = max(to_goal.length(), TINY);
        let bearing = to_goal * (1.0 / goal_distance);
        let to_stairs = step.stairs - from.point + bearing * LEAD;
        let line = to_stairs * (1.0 / max(staircase_length(to_stairs, step.has_diagonals), TINY));
        let has_stood = (from.velocity.x == 0.0) & (from.velocity.y == 0.0);
        let gain = select(has_stood, 1.0, select(step.has_room, OPEN_MEAN_GAIN, WALL_MEAN_GAIN));
        let mean = self.vector().lerp(direction, gain);
        let course = mean.lerp(line, straightness);

        let end = (from.point + course * length).lerp(step.offset * -0.5, PULL * (1.0 - straightness));
        let least_lag = max((from.point + step.offset).length() - WALL_CATCH_UP, 0.0);
        let on_step = direction * -min(max(-end.dot(direction), least_lag), 0.5 * length);
        let end = choose(step.is_last, Vec2::ZERO, choose(step.has_room, shortened(end, LEASH), on_step));
        let end_tangent = choose(step.is_last, Vec2::ZERO, choose(step.has_room, course * length, step.offset));
        // A quick step before a slow one would otherwise fling the curve far out.
        let start_tangent = shortened(from.velocity * step.duration, length);
        let leashed = |point: Vec2, on_step: Vec2| on_step + shortened(point - on_step, LEASH);
        let points = [
            from.point,
            leashed(from.point + start_tangent * (1.0 / 3.0), step.offset * (-2.0 / 3.0)),
            choose(step.is_last, end, leashed(end - end_tangent * (1.0 / 3.0), step.offset * (-1.0 / 3.0))),
            end,
        ];

        let has_same_goal = (self.aim[0] == step.aim.x + step.offset.x) & (self.aim[1] == step.aim.y + step.offset.y);
        // There is no sway to hide in a passage that leads right to the goal, and a slant would show against its wall.
        let follows_wall = !step.has_room & (step.offset.perp_dot(step.aim) == 0.0) & (step.offset.dot(step.aim) > 0.0);
        // Only a curve that went quite straight has turned the agent all the way to its goal.
        let steadiness = select(has_same_goal & (self.straightness == 1.0) & !follows_wall, straightness, 0.0);
        let slack = steadiness * min(FACING_SLACK / goal_distance, MAX_FACING_SLACK);
        let turn = wrapped(angle_of(mean.lerp(bearing, straightness)) - from.facing);
        let curve = Curve::new(points, from.facing, turn - clamp(turn, -slack, slack), step.start, step.duration);
        (Course { x: course.x, y: course.y, drift, straightness, aim: step.aim.into() }, curve)
    }

    #[inline(always)]
    fn drift_after(self, step: Step, direction: Vec2) -> f32 {
        let to_goal = step.aim + step.offset;
        let bearing = to_goal * (1.0 / max(to_goal.length(), TINY));
        // A straight walk mixes only the two directions on either side of its bearing.
        let least_cosine = select(step.has_diagonals, 0.707, 0.0);
        let drift =
            select(step.sets_out, 0.0, self.drift) * DRIFT_DECAY + bearing.perp_dot(step.offset - step.expected);
        let is_plausible = step.may_go_straight & (bearing.dot(direction) > least_cosine);
        select(is_plausible, clamp(drift, -MAX_DRIFT, MAX_DRIFT), MAX_DRIFT.copysign(drift))
    }
}
