//! Takes the place of this module when the `gpu` feature is off: a connector that never has a device.

use std::sync::Arc;

use crate::gpu::GpuContext;
use crate::{AdapterInfo, Backend, BackendError, Dispatches, Fault, FaultKind, Transfers};

#[derive(Debug, Default)]
pub(crate) struct GpuConnector {}

impl GpuConnector {
    pub fn select(&mut self, backend: Backend) -> Result<(), BackendError> {
        if backend == Backend::Gpu { Err(BackendError::NotBuilt) } else { Ok(()) }
    }

    pub fn adapter(&self) -> Option<&AdapterInfo> {
        None
    }

    pub fn is_available(&self) -> bool {
        false
    }

    pub fn start_connecting(&self) {}

    pub fn register_exit_guard(&self) {}

    pub fn dispatches(&self) -> Dispatches {
        Dispatches::default()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        None
    }

    pub fn inject_fault(&self, _: FaultKind) -> bool {
        false
    }

    pub fn transfers(&self) -> Transfers {
        Transfers::default()
    }

    pub fn context_in_use(&self) -> Option<&Arc<GpuContext>> {
        None
    }

    pub fn set_tick(&self, _: u64) {}

    pub fn poll(&self) {}

    pub fn submit(&self, _: bool) {}
}
