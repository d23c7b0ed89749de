//! Takes the place of the `gpu` module when its feature is off: a link that never has a device.

use throng_jobs::Work;

use crate::{AdapterInfo, Backend, BackendError, Dispatches, Fault, FaultKind};

/// Without a GPU, a kernel is its twin alone.
pub trait Kernel: Work {}

impl<K: Work> Kernel for K {}

#[derive(Debug, Default)]
pub(crate) struct Link {}

impl Link {
    pub fn select(&mut self, backend: Backend) -> Result<(), BackendError> {
        if backend == Backend::Gpu { Err(BackendError::NotBuilt) } else { Ok(()) }
    }

    pub fn adapter(&self) -> Option<&AdapterInfo> {
        None
    }

    pub fn dispatches(&self) -> Dispatches {
        Dispatches::default()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        None
    }

    pub fn inject_fault(&self, _: FaultKind) -> bool {
        false
    }

    pub fn submit(&self, _: &impl Kernel) -> Option<Flight> {
        None
    }
}

#[derive(Debug)]
pub(crate) enum Flight {}

impl Flight {
    pub fn has_failed(&self) -> bool {
        match *self {}
    }

    pub fn land(self, _: &mut impl Kernel) {
        match self {}
    }
}
