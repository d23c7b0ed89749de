//! Moves transforms smoothly between tiles.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use throng::Tile;
use throng::ecs::WriteBatch;
use throng::glam::{Affine3A, Mat3, Quat, Vec2, Vec3};

use crate::targets::{Targets, flush};
use crate::{Links, Throng};

/// Where tiles lie in Bevy's space: it takes the column, row and layer to the middle of that tile.
///
/// The default is [`flat`](Self::flat), with tiles of size 1.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, PartialEq)]
pub struct TileLayout(pub Affine3A);

/// How much of the time to the next tick has passed, from 0 to 1.
///
/// In one of Bevy's fixed schedules the plugin keeps it. In any other it is 1, unless the game sets it.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, PartialEq)]
pub struct TickFraction(pub f32);

/// The two parts of an agent's z in a 2D layout, where z is the order of drawing. The plugin adds and keeps it.
///
/// The game sets the z of the `Transform` as it likes. If it saves and loads transforms, it should save this with them.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Depth {
    /// What the game had chosen when the agent was last drawn.
    pub own: f32,
    /// What the layout added, for its origin and the agent's layer.
    pub layout: f32,
}

/// Makes an agent's `Transform` turn, so that this axis of its own points the way that the agent faces.
///
/// That is `Vec3::X` for a sprite that looks to the right, and `Vec3::NEG_Z` for a mesh that follows Bevy's convention.
/// Without this component, the rotation is the game's.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = redraw)]
pub struct Forward(pub Vec3);

/// An agent that is at rest would otherwise not turn until it moves.
fn redraw(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
    if let Some(mut links) = world.get_resource_mut::<Links>().filter(|links| links.0.agent(entity).is_some()) {
        links.0.redraw();
    }
}

impl Depth {
    /// The z of a transform that is at `z` now, once the layout adds `layout` in place of what it did.
    fn shift(&mut self, z: f32, layout: f32) -> f32 {
        // Only if the game has set it, so that rounding errors do not add up.
        if z != self.own + self.layout {
            self.own = z - self.layout;
        }
        self.layout = layout;
        self.own + layout
    }
}

impl TileLayout {
    /// For 2D: columns run along X, rows down the screen, and each layer is 1 further along Z.
    ///
    /// The z that the game gives a transform is kept, and the layer's is [added to it](Depth).
    pub fn flat(tile_size: f32) -> TileLayout {
        TileLayout(Affine3A::from_scale(Vec3::new(tile_size, -tile_size, 1.0)))
    }

    /// For 3D: columns run along X, rows along Z, and layers up.
    pub fn ground(tile_size: f32, layer_height: f32) -> TileLayout {
        let axes = Mat3::from_cols(Vec3::X * tile_size, Vec3::Z * tile_size, Vec3::Y * layer_height);
        TileLayout(Affine3A::from_mat3(axes))
    }

    /// Puts the middle of the first tile at `origin`.
    #[must_use]
    pub fn at(self, origin: Vec3) -> TileLayout {
        TileLayout(Affine3A { translation: origin.into(), ..self.0 })
    }

    /// The middle of a tile.
    pub fn point(&self, tile: impl Into<Tile>) -> Vec3 {
        let Tile { x, y, z } = tile.into();
        self.0.transform_point3(Vec3::new(x as f32, y as f32, z as f32))
    }

    /// The tile whose middle is nearest to a point. It may lie outside the world.
    ///
    /// If the layers all lie in one plane, as with a height of 0, it is the tile of layer 0 under the point.
    pub fn tile(&self, point: Vec3) -> Tile {
        let mut layout = self.0;
        let normal = layout.x_axis.cross(layout.y_axis);
        let is_one_plane = normal.dot(layout.z_axis) == 0.0;
        if is_one_plane {
            layout.z_axis = normal;
        }
        let tile = layout.inverse().transform_point3(point).round().as_ivec3();
        if is_one_plane { tile.with_z(0) } else { tile }.into()
    }

    /// The turn about the normal of the layers that takes `forward` to where `facing` points on them.
    fn rotation(&self, Forward(forward): Forward, facing: f32) -> Quat {
        let normal = Vec3::from(self.0.x_axis.cross(self.0.y_axis)).normalize_or(Vec3::Z);
        let way = self.0.transform_vector3(Vec2::from_angle(facing).extend(0.0));
        Quat::from_axis_angle(normal, normal.dot(forward.cross(way)).atan2(forward.dot(way)))
    }

    /// Whether z is the same all over a layer.
    fn is_2d(&self) -> bool {
        self.0.x_axis.z == 0.0 && self.0.y_axis.z == 0.0
    }
}

impl Default for TileLayout {
    fn default() -> TileLayout {
        TileLayout::flat(1.0)
    }
}

pub(crate) fn keep_fraction(
    throng: Res<Throng>,
    time: Option<Res<Time<Fixed>>>,
    mut fraction: ResMut<TickFraction>,
    mut last_tick: Local<u64>,
) {
    // If the game holds the tick back while time runs on, agents must not glide the same way again and again.
    let least = if std::mem::replace(&mut *last_tick, throng.tick()) == throng.tick() { fraction.0 } else { 0.0 };
    fraction.0 = time.map_or(1.0, |time| time.overstep_fraction().max(least));
}

pub(crate) fn draw(
    throng: Res<Throng>,
    mut links: ResMut<Links>,
    (layout, fraction): (Res<TileLayout>, Res<TickFraction>),
    mut transforms: Targets<(&mut Transform, &mut Depth, Option<&Forward>)>,
    mut poses: Local<WriteBatch<Entity, (Vec3, f32)>>,
) {
    if layout.is_changed() {
        links.0.redraw();
    }
    let (is_2d, layout, poses) = (layout.is_2d(), *layout, &mut *poses);
    links.0.smooth_poses(&throng, fraction.0, |entity, pose| poses.push(entity, (pose.centre, pose.facing)));
    let write = |(mut transform, mut depth, forward): (Mut<'_, Transform>, Mut<'_, Depth>, Option<&Forward>),
                 (centre, facing)| {
        let (mut translation, depth) = (layout.0.transform_point3(centre), depth.bypass_change_detection());
        if is_2d {
            translation.z = depth.shift(transform.translation.z, translation.z);
        } else {
            *depth = Depth { own: 0.0, layout: translation.z };
        }
        let rotation = forward.map_or(transform.rotation, |&forward| layout.rotation(forward, facing));
        transform.set_if_neq(Transform { translation, rotation, ..*transform });
    };
    flush(poses, &mut transforms, write, |_, _| {});
}
