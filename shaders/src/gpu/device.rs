//! An open device with the kernels' pipelines.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Calls, Handles, Shader, adapter};
use crate::{AdapterInfo, Fault};

/// All that simulations share of a GPU. Each has a [`Context`](super::Context) of its own on it.
#[derive(Debug)]
pub(crate) struct Device {
    pipelines: [wgpu::ComputePipeline; Shader::ALL.len()],
    pub handles: Arc<Handles>,
    pub adapter: AdapterInfo,
    pub limits: wgpu::Limits,
}

impl Device {
    /// Builds the pipelines, and refuses a device that is too small for them. Submits nothing.
    pub fn new(handles: Arc<Handles>) -> Result<Arc<Self>, Fault> {
        Self::with_sources(handles, |shader| shader.source().into())
    }

    /// The same from other WGSL, which is how a driver that computes wrongly is played.
    pub fn with_sources(
        handles: Arc<Handles>,
        source: impl Fn(Shader) -> Cow<'static, str>,
    ) -> Result<Arc<Self>, Fault> {
        let raw = &handles.device;
        let (adapter, limits) = (adapter::describe(raw.adapter_info()), raw.limits());
        adapter::check_limits(&limits)?;
        let pipelines = handles.guard(Calls::Record, || Ok(Shader::ALL.map(|it| it.build(raw, &source(it)))))?;
        Ok(Arc::new(Self { pipelines, handles, adapter, limits }))
    }

    pub fn pipeline(&self, shader: Shader) -> &wgpu::ComputePipeline {
        &self.pipelines[shader as usize]
    }
}
