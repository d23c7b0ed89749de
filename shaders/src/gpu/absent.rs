//! Takes the place of this module when the `gpu` feature is off: no call ever flies.

use std::convert::Infallible;
use std::marker::PhantomData;

use crate::ledger::Cost;
use crate::twin::Twin;

/// Without a GPU, a kernel is its twin alone.
pub trait Kernel: Twin {}

impl<K: Twin> Kernel for K {}

#[derive(Debug)]
pub(crate) struct Flight<K>(Infallible, PhantomData<K>);

impl<K> Flight<K> {
    pub fn check(self, _: &mut K, _: &mut Cost) -> Option<Self> {
        match self.0 {}
    }

    pub fn land(self, _: &mut K, _: &mut Cost) -> Option<Self> {
        match self.0 {}
    }
}
