//! Makes a device fail on purpose, by the real failure wherever wgpu has a safe way to it.

use std::borrow::Cow;
use std::sync::Arc;

use super::process::ProcessGpu;
use super::self_test;
use crate::gpu::{CommandRecorder, GpuContext, KernelDevice, Shader, WgpuCalls, adapter};
use crate::{Fault, FaultKind, KernelKind};

/// Makes `context` fail with a fault of that kind. The game and other simulations keep the device as it was.
pub(super) fn inject(context: &Arc<GpuContext>, process: &ProcessGpu, kind: FaultKind) {
    let handles = &context.device.handles;
    let fault = match kind {
        FaultKind::NoAdapter => adapter::best(wgpu::Backends::empty()).expect_err("no driver is loaded"),
        FaultKind::SmallLimits => {
            let limits = wgpu::Limits { max_compute_invocations_per_workgroup: 64, ..wgpu::Limits::default() };
            let handles = adapter::best(wgpu::Backends::all()).and_then(|adapter| adapter::open(&adapter, limits));
            handles.and_then(KernelDevice::new).expect_err("the kernels need more lanes")
        }
        FaultKind::WrongAnswer => {
            let outcome =
                KernelDevice::with_sources(handles.clone(), miscompiled).and_then(|device| self_test::run(&device));
            outcome.err().unwrap_or(Fault::WrongAnswer(KernelKind::Labels.name()))
        }
        FaultKind::Validation => {
            context.record(bad_dispatch);
            return;
        }
        FaultKind::OutOfMemory => {
            if process.take_exclusive(&context.device) {
                context.guard(WgpuCalls::Record, || Ok(vast_texture(&handles.device)));
            }
            Fault::OutOfMemory
        }
        FaultKind::DeviceLost => {
            if process.take_exclusive(&context.device) {
                handles.device.destroy();
                context.guard(WgpuCalls::Record, || Ok(()));
            }
            Fault::DeviceLost
        }
        FaultKind::Timeout => Fault::Timeout,
        FaultKind::Driver => Fault::Driver("an injected fault".to_owned()),
        FaultKind::Aborted => {
            context.abort_next_submission();
            context.record(|recorder| recorder.seal(0, &[])).and_then(|pass| context.wait_for(&pass));
            Fault::Aborted
        }
    };
    // After a real failure this adds nothing: only a context's first fault counts.
    context.fail(fault);
}

/// Records a dispatch whose buffers are too small.
pub(crate) fn bad_dispatch(recorder: &mut CommandRecorder<'_>) {
    let [joins, labels] = [(); 2].map(|()| recorder.zeroed::<u32>(1));
    recorder.dispatch(Shader::Labels, &[&joins, &labels], 1);
    recorder.seal(1, &[&labels]);
}

/// The shaders as a driver would run them that gets a shift wrong.
fn miscompiled(shader: Shader) -> Cow<'static, str> {
    match shader {
        Shader::Labels => shader.source().replace("<< vec2(16u)", "<< vec2(15u)").into(),
        _ => shader.source().into(),
    }
}

/// Asks for more memory than a GPU has, as a texture because no buffer may be this large. Nothing is ever written to
/// it, so it is harmless where it is granted.
pub(crate) fn vast_texture(device: &wgpu::Device) -> wgpu::Texture {
    let limits = device.limits();
    let (side, layers) = (limits.max_texture_dimension_2d, limits.max_texture_array_layers);
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba32Uint,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}
