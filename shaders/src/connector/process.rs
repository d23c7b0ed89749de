//! Which GPUs this process can use, and the one device that it opens for all its simulations.

use std::sync::{Arc, Mutex, Weak};

use super::self_test;
use crate::gpu::{DeviceHandles, KernelDevice, adapter};
use crate::{Backend, Fault, lock};

pub(super) static THIS_PROCESS: ProcessGpu = ProcessGpu::new();

/// What all simulations in a process share. Tests make their own, to imitate other builds and machines.
#[derive(Debug)]
pub(crate) struct ProcessGpu {
    /// Closed when its last user has gone. The lock is held while one is opened.
    pub device: Mutex<Weak<KernelDevice>>,
    /// wgpu reports a driver's error in a poll by panicking, which only a build that unwinds survives.
    pub can_unwind: bool,
    pub auto_needs_hardware: bool,
}

impl ProcessGpu {
    pub const fn new() -> Self {
        Self { device: Mutex::new(Weak::new()), can_unwind: cfg!(panic = "unwind"), auto_needs_hardware: true }
    }

    /// Refuses what `backend` cannot use, as far as that shows without loading a driver.
    pub fn check_without_drivers(&self, backend: Backend, lent: Option<&DeviceHandles>) -> Result<(), Fault> {
        match lent {
            Some(DeviceHandles { device, .. }) => {
                self.check_allowed(backend, || adapter::describe(device.adapter_info()).is_software)?;
                adapter::check_limits(&device.limits())
            }
            None => self.check_allowed(backend, || !adapter::may_have_hardware()),
        }
    }

    /// Refuses a GPU that `backend` must not use in this build, or on a software driver.
    pub fn check_allowed(&self, backend: Backend, is_software: impl FnOnce() -> bool) -> Result<(), Fault> {
        // A browser lets nobody wait for its GPU.
        let is_refused = cfg!(target_family = "wasm")
            || backend == Backend::Auto && (!self.can_unwind || self.auto_needs_hardware && is_software());
        if is_refused { Err(Fault::NoAdapter) } else { Ok(()) }
    }

    /// The shared device. Unless there is a live one, it is opened on the best adapter and tested.
    pub fn device(&self, backend: Backend) -> Result<Arc<KernelDevice>, Fault> {
        let mut shared = lock(&self.device);
        if let Some(device) = shared.upgrade().filter(|device| device.handles.check_alive().is_ok()) {
            return self.check_allowed(backend, || device.adapter.is_software).map(|()| device);
        }
        let best = adapter::best(wgpu::Backends::all())?;
        self.check_allowed(backend, || adapter::describe(best.get_info()).is_software)?;
        // A large world's averages are bound in parts, but stay in one buffer.
        let handles = adapter::open(&best, wgpu::Limits { max_buffer_size: u64::MAX, ..wgpu::Limits::default() })?;
        let device = KernelDevice::new(handles)?;
        self_test::run(&device)?;
        *shared = Arc::downgrade(&device);
        Ok(device)
    }

    /// Stops sharing `device`, so that it can be destroyed. Returns false if it is lent or has another user.
    pub fn take_exclusive(&self, device: &Arc<KernelDevice>) -> bool {
        let mut shared = lock(&self.device);
        let is_claimed = shared.as_ptr() == Arc::as_ptr(device) && shared.strong_count() == 1;
        if is_claimed {
            *shared = Weak::new();
        }
        is_claimed
    }
}
