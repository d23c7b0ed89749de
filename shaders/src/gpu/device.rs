//! An open device with the kernels' pipelines.

use std::borrow::Cow;
use std::sync::Arc;

use super::{DeviceHandles, Shader, WgpuCalls, adapter};
use crate::{AdapterInfo, Fault};

/// All that simulations share of a GPU. Each has a [`GpuContext`](super::GpuContext) of its own on it.
#[derive(Debug)]
pub(crate) struct KernelDevice {
    pipelines: [wgpu::ComputePipeline; Shader::ALL.len()],
    pub handles: Arc<DeviceHandles>,
    pub adapter: AdapterInfo,
    pub limits: wgpu::Limits,
}

impl KernelDevice {
    /// Builds the pipelines, and refuses a device that is too small for them. Submits nothing.
    pub fn new(handles: Arc<DeviceHandles>) -> Result<Arc<Self>, Fault> {
        Self::with_sources(handles, |shader| shader.source().into())
    }

    /// [`new`](Self::new) with other WGSL, so that tests and injected faults can imitate a driver that computes
    /// wrongly.
    pub fn with_sources(
        handles: Arc<DeviceHandles>,
        source: impl Fn(Shader) -> Cow<'static, str>,
    ) -> Result<Arc<Self>, Fault> {
        let raw = &handles.device;
        let (adapter, limits) = (adapter::describe(raw.adapter_info()), raw.limits());
        adapter::check_limits(&limits)?;
        let pipelines = handles.guard(WgpuCalls::Record, || Ok(Shader::ALL.map(|it| it.build(raw, &source(it)))))?;
        Ok(Arc::new(Self { pipelines, handles, adapter, limits }))
    }

    pub fn pipeline(&self, shader: Shader) -> &wgpu::ComputePipeline {
        &self.pipelines[shader as usize]
    }
}
