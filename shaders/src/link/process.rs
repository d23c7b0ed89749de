//! Which GPUs this process can use, and the one device that it opens for all its simulations.

use std::sync::{Arc, Mutex, Weak};

use super::self_test;
use crate::gpu::{Device, Handles, adapter};
use crate::{Backend, Fault, lock};

pub(super) static THIS_PROCESS: Process = Process::new();

/// Tests have their own, to play other builds and machines.
#[derive(Debug)]
pub(crate) struct Process {
    /// Closed when its last user has gone. The lock is held while one is opened.
    pub device: Mutex<Weak<Device>>,
    /// wgpu reports a driver's error in a poll by panicking, which only a build that unwinds survives.
    pub can_unwind: bool,
    pub auto_needs_hardware: bool,
}

impl Process {
    pub const fn new() -> Self {
        Self { device: Mutex::new(Weak::new()), can_unwind: cfg!(panic = "unwind"), auto_needs_hardware: true }
    }

    /// Refuses what `backend` cannot use, as far as that shows without loading a driver.
    pub fn vet(&self, backend: Backend, lent: Option<&Handles>) -> Result<(), Fault> {
        match lent {
            Some(Handles { device, .. }) => {
                self.admit(backend, || adapter::describe(device.adapter_info()).is_software)?;
                adapter::check_limits(&device.limits())
            }
            None => self.admit(backend, || !adapter::may_have_hardware()),
        }
    }

    /// Refuses a GPU that `backend` must not use in this build, or on a software driver.
    pub fn admit(&self, backend: Backend, is_software: impl FnOnce() -> bool) -> Result<(), Fault> {
        // A browser lets nobody wait for its GPU.
        let is_refused = cfg!(target_family = "wasm")
            || backend == Backend::Auto && (!self.can_unwind || self.auto_needs_hardware && is_software());
        if is_refused { Err(Fault::NoAdapter) } else { Ok(()) }
    }

    /// The shared device. Unless there is a live one, it is opened on the best adapter and tested.
    pub fn device(&self, backend: Backend) -> Result<Arc<Device>, Fault> {
        let mut shared = lock(&self.device);
        if let Some(device) = shared.upgrade().filter(|device| device.handles.check_alive().is_ok()) {
            return self.admit(backend, || device.adapter.is_software).map(|()| device);
        }
        let best = adapter::best(wgpu::Backends::all())?;
        self.admit(backend, || adapter::describe(best.get_info()).is_software)?;
        // A large world's averages are bound in parts, but stay in one buffer.
        let handles = adapter::open(&best, wgpu::Limits { max_buffer_size: u64::MAX, ..wgpu::Limits::default() })?;
        let device = Device::new(handles)?;
        self_test::run(&device)?;
        *shared = Arc::downgrade(&device);
        Ok(device)
    }

    /// Whether `device` is the library's own and has no other user. Then it never gets one.
    pub fn claim(&self, device: &Arc<Device>) -> bool {
        let mut shared = lock(&self.device);
        let is_claimed = shared.as_ptr() == Arc::as_ptr(device) && shared.strong_count() == 1;
        if is_claimed {
            *shared = Weak::new();
        }
        is_claimed
    }
}
