//! Chooses a device, and keeps what must outlive one.

use std::path::Path;
use std::sync::Arc;

use super::device::{Device, Reports, catch_panic, describe};
use super::{Flight, Kernel};
use crate::{AdapterInfo, Backend, BackendError, Dispatches, Fault};

/// A [`Compute`](crate::Compute)'s way to the GPU.
#[derive(Debug, Default)]
pub(crate) struct Link {
    /// Kept while it is not selected, so that its pipelines are made once.
    pub(super) device: Option<Arc<Device>>,
    pub(super) is_selected: bool,
    pub(super) reports: Arc<Reports>,
}

impl Link {
    pub fn select(&mut self, backend: Backend) -> Result<(), BackendError> {
        self.is_selected = match backend {
            Backend::Cpu => false,
            Backend::Auto => may_have_hardware() && self.connect(|adapter| !adapter.is_software).is_ok(),
            Backend::Gpu => self.connect(|_| true).map(|()| true)?,
        };
        Ok(())
    }

    pub fn adapter(&self) -> Option<&AdapterInfo> {
        self.device_in_use().map(|device| &device.adapter)
    }

    pub fn dispatches(&self) -> Dispatches {
        *self.reports.dispatches()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        self.reports.fault().take()
    }

    /// Hands a call to the GPU, unless it is the twin's to do.
    pub fn submit(&self, kernel: &impl Kernel) -> Option<Flight> {
        Flight::launch(self.device_in_use()?, |recorder| kernel.record(recorder))
    }

    fn healthy_device(&self) -> Option<&Arc<Device>> {
        self.device.as_ref().filter(|device| !device.has_failed())
    }

    fn device_in_use(&self) -> Option<&Arc<Device>> {
        self.healthy_device().filter(|_| self.is_selected)
    }

    /// Makes sure of a healthy device on the best adapter, if that is good enough.
    fn connect(&mut self, is_good_enough: impl Fn(&AdapterInfo) -> bool) -> Result<(), BackendError> {
        if let Some(device) = self.healthy_device() {
            return if is_good_enough(&device.adapter) { Ok(()) } else { Err(BackendError::NoAdapter) };
        }
        let adapter =
            best_adapter().filter(|adapter| is_good_enough(&describe(adapter))).ok_or(BackendError::NoAdapter)?;
        let device = Device::open(&adapter, wgpu::Limits::default(), self.reports.clone());
        self.device = Some(Arc::new(device.map_err(BackendError::Unusable)?));
        Ok(())
    }
}

/// Linux reaches a GPU through a device file. Without one, loading the drivers only costs time and memory, and on a
/// server makes Mesa complain on stderr.
fn may_have_hardware() -> bool {
    let device_files = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];
    !cfg!(target_os = "linux") || device_files.iter().any(|file| Path::new(file).exists())
}

pub(super) fn best_adapter() -> Option<wgpu::Adapter> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return None;
    }
    // Without flags, a debug build loads no validation layers and is as quiet as a release.
    let flags = wgpu::InstanceFlags::empty();
    let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let request = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..wgpu::RequestAdapterOptions::default()
    };
    catch_panic(|| pollster::block_on(wgpu::Instance::new(descriptor.with_env()).request_adapter(&request))).ok()?.ok()
}
