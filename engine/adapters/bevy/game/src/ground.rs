//! The map as a picture with a pixel for each tile, and the walls that the player builds.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use throng::{Edit, Occupied, Terrain, Tile};
use throng_bevy::{Throng, TileLayout};

use crate::camera::Pointer;

const FLOOR: [u8; 4] = [38, 48, 40, 255];
const WALL: [u8; 4] = [140, 134, 120, 255];

pub const BUILD: KeyCode = KeyCode::KeyB;
pub const ERASE: KeyCode = KeyCode::KeyE;

#[derive(Component, Default)]
pub struct Ground {
    /// The revision of the world that the picture shows.
    pub revision: Option<u64>,
    pub wall_count: usize,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Ground::default(), Sprite::default())))
        .add_systems(Update, (build, paint).chain());
}

fn build(
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (pointer, layout): (Res<Pointer>, Res<TileLayout>),
    mut throng: ResMut<Throng>,
    mut last_point: Local<Option<Vec2>>,
) {
    let is_drawing = mouse.pressed(MouseButton::Left) && keys.any_pressed([BUILD, ERASE]);
    let from = std::mem::replace(&mut *last_point, is_drawing.then_some(pointer.0)).unwrap_or(pointer.0);
    if !is_drawing {
        return;
    }
    // The pointer may have crossed many tiles since the last frame.
    let samples = (2.0 * from.distance(pointer.0)).ceil().max(1.0);
    let tiles = (0..=samples as u32).map(|index| layout.tile(from.lerp(pointer.0, index as f32 / samples).extend(0.0)));
    let edit: fn(Tile) -> Edit = if keys.pressed(BUILD) { Edit::block } else { Edit::open };
    let edits: Vec<_> = tiles.filter(|&tile| throng.bounds().contains(tile)).map(edit).collect();
    if let Err(error) = throng.edit(edits, Occupied::Evict) {
        warn!("{error}");
    }
}

fn paint(
    (throng, layout): (Res<Throng>, Res<TileLayout>),
    ground: Single<(&mut Ground, &mut Sprite, &mut Transform)>,
    mut images: ResMut<Assets<Image>>,
) {
    let (mut ground, mut sprite, mut transform) = ground.into_inner();
    if ground.revision.replace(throng.revision()) == Some(throng.revision()) {
        return;
    }
    let colour = |tile| if throng.terrain(tile).is_ok_and(Terrain::is_wall) { WALL } else { FLOOR };
    let pixels: Vec<_> = throng.bounds().tiles().map(colour).collect();
    ground.wall_count = pixels.iter().filter(|&&pixel| pixel == WALL).count();
    let size = Extent3d { width: throng.width(), height: throng.height(), depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new(size, TextureDimension::D2, pixels.into_flattened(), format, RenderAssetUsages::all());
    image.sampler = ImageSampler::nearest();
    sprite.image = images.add(image);
    transform.translation = layout.point((0, 0)).midpoint(layout.point(throng.bounds().high())).with_z(-1.0);
}
