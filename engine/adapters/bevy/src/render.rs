//! Lends the simulation the GPU device that Bevy renders with.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_render::renderer::{RenderDevice, RenderQueue};
use bevy_render::view::window::{create_surfaces, prepare_windows};
use bevy_render::{Render, RenderApp};
use throng::gpu::SubmissionPause;
use throng::wgpu;

use crate::Throng;

#[derive(Resource, Default)]
struct SurfacePause(Option<SubmissionPause>);

/// Lends it to each new simulation, and again when Bevy has replaced a lost device.
pub(crate) fn lend_device(mut throng: ResMut<Throng>, device: If<Res<RenderDevice>>, queue: If<Res<RenderQueue>>) {
    if !throng.has_device || device.is_changed() {
        throng.has_device = true;
        // A simulation that insists on a GPU refuses one that it cannot use, and keeps its own.
        throng.set_gpu_device(device.wgpu_device().clone(), wgpu::Queue::clone(&queue)).ok();
    }
}

/// Holds the kernels' submissions back across the two systems in which Bevy configures surfaces.
///
/// They run beside the next frame's ticks. The pause is in every frame, since `prepare_windows` learns only as it runs
/// that a surface is outdated.
pub(crate) fn pause_around_surfaces(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let begin = |mut pause: ResMut<SurfacePause>| pause.0 = Some(SubmissionPause::begin());
    let end = |mut pause: ResMut<SurfacePause>| pause.0 = None;
    render_app.init_resource::<SurfacePause>().add_systems(
        Render,
        (begin.before(create_surfaces).before(prepare_windows), end.after(create_surfaces).after(prepare_windows)),
    );
}
