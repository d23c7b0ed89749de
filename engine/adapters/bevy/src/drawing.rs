//! Moves transforms smoothly between tiles.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use throng::Tile;
use throng::glam::{Affine3A, Mat3, Vec3};

use crate::batch::{Batch, Targets};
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

impl TileLayout {
    /// For 2D: columns run along X, rows down the screen, and each layer is 1 further along Z.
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
    pub fn tile(&self, point: Vec3) -> Tile {
        self.0.inverse().transform_point3(point).round().as_ivec3().into()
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
    mut transforms: Targets<Transform>,
    mut points: Local<Batch<Vec3>>,
) {
    if layout.is_changed() {
        links.0.redraw();
    }
    let (layout, points) = (layout.0, &mut *points);
    links.0.poses(&throng, fraction.0, |entity, pose| points.push(entity, pose.position));
    let write = |transform: Mut<'_, Transform>, point| {
        transform.map_unchanged(|it| &mut it.translation).set_if_neq(layout.transform_point3(point));
    };
    points.flush(&mut transforms, write, |_, _| {});
}
