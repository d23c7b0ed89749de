//! What the GPU has done and what has gone wrong, for the game to ask.

use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard};

use crate::{Dispatches, Fault, Transfers, lock};

/// The counts of one [`Compute`](crate::Compute), which outlive each of its contexts, and its unreported fault.
#[derive(Debug, Default)]
pub(crate) struct GpuReports {
    dispatches: Mutex<Dispatches>,
    transfers: Mutex<Transfers>,
    fault: Mutex<Option<Fault>>,
    /// The tick under way, or 0 between ticks.
    pub tick: AtomicU64,
}

impl GpuReports {
    pub fn dispatches(&self) -> MutexGuard<'_, Dispatches> {
        lock(&self.dispatches)
    }

    pub fn transfers(&self) -> MutexGuard<'_, Transfers> {
        lock(&self.transfers)
    }

    pub fn fault(&self) -> MutexGuard<'_, Option<Fault>> {
        lock(&self.fault)
    }
}
