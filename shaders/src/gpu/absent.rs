//! Takes the place of this module when the `gpu` feature is off: no call is ever pending on a GPU.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::call_log::CallCost;
use crate::cpu::CpuFallback;

/// Without a GPU, a kernel is its CPU fallback alone.
pub trait Kernel: CpuFallback {}

impl<K: CpuFallback> Kernel for K {}

#[derive(Debug)]
pub(crate) enum GpuContext {}

#[derive(Debug)]
pub(crate) struct PendingCall<K>(Infallible, PhantomData<K>);

impl<K> PendingCall<K> {
    pub fn launch(context: &Arc<GpuContext>, _: &K) -> Option<Self> {
        match **context {}
    }

    pub fn wait_if_sent(self, _: &mut K, _: &mut CallCost) {
        match self.0 {}
    }

    pub fn check(self, _: &mut K, _: &mut CallCost) -> Option<Self> {
        match self.0 {}
    }

    pub fn wait(self, _: &mut K, _: &mut CallCost) -> Option<Self> {
        match self.0 {}
    }
}
