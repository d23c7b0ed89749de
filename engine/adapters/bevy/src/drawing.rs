//! Moves transforms smoothly between tiles.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use throng::Tile;
use throng::glam::{Affine3A, Mat3, Vec3};

use crate::batch::{Targets, WriteBatch};
use crate::{Links, Throng};

/// Where tiles lie in Bevy's space: it takes the column, row and layer to the middle of that tile.
///
/// The default is [`flat`](Self::flat), with tiles of size 1.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct TileLayout(pub Affine3A);

/// How much of the time to the next tick has passed, from 0 to 1.
///
/// In one of Bevy's fixed schedules the plugin keeps it. In any other it is 1, unless the game sets it.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct TickFraction(pub f32);

/// The two parts of an agent's z in a 2D layout, where z is the order of drawing. The plugin adds and keeps it.
///
/// The game sets the z of the `Transform` as it likes. If it saves and loads transforms, it should save this with them.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Depth {
    /// What the game had chosen when the agent was last drawn.
    pub own: f32,
    /// What the layout added, for its origin and the agent's layer.
    pub layout: f32,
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
    mut transforms: Targets<(&mut Transform, &mut Depth)>,
    mut points: Local<WriteBatch<Vec3>>,
) {
    if layout.is_changed() {
        links.0.redraw();
    }
    let (is_2d, layout, points) = (layout.is_2d(), layout.0, &mut *points);
    links.0.poses(&throng, fraction.0, |entity, pose| points.push(entity, pose.position));
    let write = |(transform, mut depth): (Mut<'_, Transform>, Mut<'_, Depth>), point| {
        let (mut point, depth) = (layout.transform_point3(point), depth.bypass_change_detection());
        if is_2d {
            point.z = depth.shift(transform.translation.z, point.z);
        } else {
            *depth = Depth { own: 0.0, layout: point.z };
        }
        transform.map_unchanged(|it| &mut it.translation).set_if_neq(point);
    };
    points.flush(&mut transforms, write, |_, _| {});
}
