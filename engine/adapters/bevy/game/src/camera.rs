//! The camera, and what is under the pointer.

use bevy::camera::ScalingMode;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use throng_bevy::{DebugOverlays, Throng, TileLayout};

/// The overlays reach so many tiles from the middle of the view.
const OVERLAY_TILES: i32 = 72;

/// Where the pointer is in the world, or was last.
#[derive(Resource, Default)]
pub struct Pointer(pub Vec2);

pub fn plugin(app: &mut App) {
    app.init_resource::<Pointer>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
        .add_systems(PreUpdate, find_pointer)
        .add_systems(Update, steer);
}

/// Shows the whole world.
pub fn frame(throng: Res<Throng>, layout: Res<TileLayout>, camera: Single<(&mut Transform, &mut Projection)>) {
    let (mut transform, mut projection) = camera.into_inner();
    transform.translation = layout.point((0, 0)).midpoint(layout.point(throng.bounds().high()));
    let scaling_mode = ScalingMode::AutoMin { min_width: throng.width() as f32, min_height: throng.height() as f32 };
    *projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() }.into();
}

fn find_pointer(window: Single<&Window>, camera: Single<(&Camera, &GlobalTransform)>, mut pointer: ResMut<Pointer>) {
    let point = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    pointer.0 = point.unwrap_or(pointer.0);
}

fn steer(
    (keys, scroll): (Res<ButtonInput<KeyCode>>, Res<AccumulatedMouseScroll>),
    (time, layout): (Res<Time<Real>>, Res<TileLayout>),
    camera: Single<(&mut Transform, &mut Projection)>,
    mut overlays: ResMut<DebugOverlays>,
) {
    let (mut transform, mut projection) = camera.into_inner();
    let Projection::Orthographic(view) = &mut *projection else { return };
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let way = Vec2::new(axis(KeyCode::ArrowRight, KeyCode::ArrowLeft), axis(KeyCode::ArrowUp, KeyCode::ArrowDown));
    transform.translation += (way * view.area.height() * time.delta_secs()).extend(0.0);
    let notches = scroll.delta.y / if scroll.unit == MouseScrollUnit::Line { 1.0 } else { 50.0 };
    view.scale = (view.scale * 0.8_f32.powf(notches)).clamp(0.02, 2.0);

    let middle = layout.tile(transform.translation);
    let corners = [-OVERLAY_TILES, OVERLAY_TILES].map(|reach| middle.offset(reach, reach));
    overlays.area = Some(corners.into());
}
