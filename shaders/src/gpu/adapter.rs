//! Finds a GPU, and opens a device on it.

use std::path::Path;
use std::sync::Arc;

use super::handles::{DeviceHandles, catch_panic};
use crate::{AdapterInfo, Fault};

/// Linux reaches a GPU through a device file. Without one, loading the drivers only costs time and memory, and on a
/// server makes Mesa complain on stderr.
pub(crate) fn may_have_hardware() -> bool {
    let device_files = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];
    !cfg!(target_os = "linux") || device_files.iter().any(|file| Path::new(file).exists())
}

/// The best adapter of those `backends` that the environment allows too.
pub(crate) fn best(backends: wgpu::Backends) -> Result<wgpu::Adapter, Fault> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err(Fault::NoAdapter);
    }
    // Without flags, a debug build loads no validation layers and is as quiet as a release.
    let flags = wgpu::InstanceFlags::empty();
    let mut descriptor =
        wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env();
    descriptor.backends &= backends;
    let request = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..wgpu::RequestAdapterOptions::default()
    };
    catch_panic(|| pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&request)))?
        .map_err(|_| Fault::NoAdapter)
}

/// Opens a device with `limits`, or with the adapter's own where those are lower.
pub(crate) fn open(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> Result<Arc<DeviceHandles>, Fault> {
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("throng"),
        required_limits: limits.or_worse_values_from(&adapter.limits()),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..wgpu::DeviceDescriptor::default()
    };
    let (device, queue) = catch_panic(|| pollster::block_on(adapter.request_device(&descriptor)))?
        .map_err(|error| Fault::Driver(error.to_string()))?;
    Ok(DeviceHandles::new(device, queue, false))
}

pub(crate) fn describe(info: wgpu::AdapterInfo) -> AdapterInfo {
    AdapterInfo { name: info.name, is_software: info.device_type == wgpu::DeviceType::Cpu }
}

/// Refuses limits under which some kernel could not run, however its input were split.
pub(crate) fn check_limits(limits: &wgpu::Limits) -> Result<(), Fault> {
    macro_rules! need {
        ($($name:ident >= $needed:expr,)*) => {
            [$((stringify!($name), $needed, u64::from(limits.$name)),)*]
        };
    }
    let needs = need! {
        max_compute_invocations_per_workgroup >= 256,
        max_compute_workgroup_size_x >= 256,
        max_compute_workgroup_storage_size >= 14 << 10,
        max_compute_workgroups_per_dimension >= 256,
        max_storage_buffers_per_shader_stage >= 8,
        max_storage_buffer_binding_size >= 32 << 10,
        max_buffer_size >= 32 << 10,
    };
    match needs.into_iter().find(|(_, needed, allowed)| allowed < needed) {
        Some((name, needed, allowed)) => Err(Fault::SmallLimits { name, needed, allowed }),
        None => Ok(()),
    }
}
