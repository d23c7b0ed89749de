//! Chooses a device, tries it on every kernel, and keeps what must outlive one.

pub(crate) mod injection;
pub(crate) mod self_test;

use std::sync::Arc;

use crate::gpu::adapter::{self, Handles};
use crate::gpu::{Device, Flight, Kernel, Reports, SharedBuffer};
use crate::{AdapterInfo, Backend, BackendError, Dispatches, Fault, FaultKind, Transfers};

/// A [`Compute`](crate::Compute)'s way to the GPU.
#[derive(Debug, Default)]
pub(crate) struct Link {
    /// Kept while it is not selected, so that its pipelines are made once.
    pub device: Option<Arc<Device>>,
    reports: Arc<Reports>,
    /// While there is one, no other is opened.
    lent: Option<Handles>,
    is_selected: bool,
}

impl Link {
    pub fn select(&mut self, backend: Backend) -> Result<(), BackendError> {
        self.is_selected = match backend {
            Backend::Cpu => false,
            Backend::Auto => {
                self.connect(Accept::Hardware).map_err(|fault| _ = self.reports.fault().get_or_insert(fault)).is_ok()
            }
            Backend::Gpu => self.connect(Accept::Any).map(|()| true).map_err(|fault| match fault {
                Fault::NoAdapter => BackendError::NoAdapter,
                fault => BackendError::Unusable(fault),
            })?,
        };
        Ok(())
    }

    pub fn lend(&mut self, device: wgpu::Device, queue: wgpu::Queue, choice: Backend) -> Result<(), BackendError> {
        let lent = Some(Handles { device, queue, is_lent: true });
        let mut link = Link { lent, reports: self.reports.clone(), ..Link::default() };
        link.select(choice)?;
        *self = link;
        Ok(())
    }

    pub fn adapter(&self) -> Option<&AdapterInfo> {
        self.device_in_use().map(|device| &device.adapter)
    }

    pub fn dispatches(&self) -> Dispatches {
        *self.reports.dispatches()
    }

    pub fn transfers(&self) -> Transfers {
        *self.reports.transfers()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        self.reports.fault().take()
    }

    pub fn inject_fault(&self, kind: FaultKind) -> bool {
        self.device_in_use().map(|device| injection::inject(device, kind)).is_some()
    }

    /// Hands a call to the GPU, unless it is the twin's to do.
    pub fn launch<K: Kernel>(&self, kernel: &K) -> Option<Flight<K>> {
        Flight::launch(self.device_in_use()?, kernel)
    }

    /// A device that is no longer selected may still have flights.
    pub fn submit(&self) {
        let Some(device) = &self.device else { return };
        let has_flights = Arc::strong_count(device) > 1;
        if has_flights {
            device.guard(|| device.poll(wgpu::PollType::Poll));
        }
        device.submit();
    }

    pub fn share<T: bytemuck::Pod + Send + Sync>(&self, items: &Arc<Vec<T>>) -> Option<SharedBuffer> {
        self.device_in_use().filter(|device| device.handles.is_lent)?.share(items)
    }

    fn healthy_device(&self) -> Option<&Arc<Device>> {
        self.device.as_ref().filter(|device| !device.has_failed())
    }

    fn device_in_use(&self) -> Option<&Arc<Device>> {
        self.healthy_device().filter(|_| self.is_selected)
    }

    /// Makes sure of a healthy device: the lent one, or else one on the best adapter.
    fn connect(&mut self, accept: Accept) -> Result<(), Fault> {
        if let Some(device) = self.healthy_device() {
            return accept.check(&device.adapter);
        }
        let handles = match &self.lent {
            Some(lent) => accept.check(&adapter::describe(lent.device.adapter_info())).map(|()| lent.clone())?,
            None if accept == Accept::Hardware && !adapter::may_have_hardware() => return Err(Fault::NoAdapter),
            None => {
                let best = adapter::best(wgpu::Backends::all())?;
                accept.check(&adapter::describe(best.get_info()))?;
                // A large world's averages are bound in parts, but stay in one buffer.
                adapter::open(&best, wgpu::Limits { max_buffer_size: u64::MAX, ..wgpu::Limits::default() })?
            }
        };
        self.device = Some(Device::new(handles, self.reports.clone(), self_test::run)?);
        Ok(())
    }
}

/// Which adapters are good enough.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Accept {
    Hardware,
    Any,
}

impl Accept {
    fn check(self, adapter: &AdapterInfo) -> Result<(), Fault> {
        if self == Accept::Hardware && adapter.is_software { Err(Fault::NoAdapter) } else { Ok(()) }
    }
}
