//! What a game draws.

use glam::{Vec2, Vec3};

/// Where to draw an agent, from a [`Smoother`](crate::Smoother).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("transform", "rotation"))]
pub struct SmoothPose {
    /// The centre of its body, in tiles. Whole coordinates are the middles of tiles, as in [`spatial`](crate::spatial)
    /// queries, and z is the layer.
    pub centre: Vec3,
    /// In tiles a tick.
    pub velocity: Vec2,
    /// In radians, from −π to π. It is 0 along x, and π/2 along y.
    pub facing: f32,
    /// Whether it stands exactly on its tile. With [`Status::Arrived`](crate::Status::Arrived), it is drawn at its goal.
    ///
    /// It depends on when frames were drawn, so in lockstep it may start an animation, but must decide no command.
    pub is_at_rest: bool,
}
