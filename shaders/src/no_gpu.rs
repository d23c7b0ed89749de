//! Takes the place of the `gpu` module when its feature is off: a link that never has a device.

use std::convert::Infallible;
use std::marker::PhantomData;

use crate::ledger::Cost;
use crate::task::Twin;
use crate::{AdapterInfo, Backend, BackendError, Dispatches, Fault, FaultKind, Transfers};

/// Without a GPU, a kernel is its twin alone.
pub trait Kernel: Twin {}

impl<K: Twin> Kernel for K {}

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

    pub fn transfers(&self) -> Transfers {
        Transfers::default()
    }

    pub fn launch<K>(&self, _: &K) -> Option<Flight<K>> {
        None
    }

    pub fn submit(&self) {}
}

#[derive(Debug)]
pub(crate) struct Flight<K>(Infallible, PhantomData<K>);

impl<K> Flight<K> {
    pub fn check(self, _: &mut K, _: &mut Cost) -> Option<Self> {
        match self.0 {}
    }

    pub fn land(self, _: &mut K, _: &mut Cost) {
        match self.0 {}
    }
}
