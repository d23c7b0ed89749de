//! Lends the simulation the GPU device that Bevy renders with.

use bevy_ecs::prelude::*;
use bevy_render::renderer::{RenderDevice, RenderQueue};
use throng::wgpu;

use crate::Throng;

/// Lends it to each new simulation, and again when Bevy has replaced a lost device.
pub(crate) fn lend_device(mut throng: ResMut<Throng>, device: If<Res<RenderDevice>>, queue: If<Res<RenderQueue>>) {
    if !throng.has_device || device.is_changed() {
        throng.has_device = true;
        // A simulation that insists on a GPU refuses one that it cannot use, and keeps its own.
        throng.set_gpu_device(device.wgpu_device().clone(), wgpu::Queue::clone(&queue)).ok();
    }
}
