//! One simulation's use of a device: its buffers, its reports, and whether it has failed.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::workshop::Workshop;
use super::{Calls, Device};
use crate::{Dispatches, Fault, Transfers, lock};

/// Longer than the two seconds after which Windows resets a busy GPU by itself.
const HARDWARE_PATIENCE: Duration = Duration::from_secs(5);
/// A software driver is slow, and shares its cores.
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(120);

/// What all the contexts of one [`Compute`](crate::Compute) have to tell.
#[derive(Debug, Default)]
pub(crate) struct Reports {
    dispatches: Mutex<Dispatches>,
    transfers: Mutex<Transfers>,
    fault: Mutex<Option<Fault>>,
}

impl Reports {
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

/// It shares no buffer and no submission with the others on its device. After its first fault it is never used again.
#[derive(Debug)]
pub(crate) struct Context {
    pub(super) workshop: Mutex<Workshop>,
    pub device: Arc<Device>,
    /// How long to wait for a result.
    pub patience: Duration,
    pub reports: Arc<Reports>,
    has_failed: AtomicBool,
}

impl Context {
    pub fn new(device: Arc<Device>, reports: Arc<Reports>) -> Arc<Self> {
        let patience = if device.adapter.is_software { SOFTWARE_PATIENCE } else { HARDWARE_PATIENCE };
        Arc::new(Self { workshop: Mutex::default(), device, patience, reports, has_failed: AtomicBool::new(false) })
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Acquire)
    }

    /// Makes wgpu calls, and gives their result only if nothing has gone wrong, in them or before.
    pub fn guard<T>(&self, kind: Calls, calls: impl FnOnce() -> Result<T, Fault>) -> Option<T> {
        if self.has_failed() {
            return None;
        }
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.device.handles.guard(kind, calls)));
        let result = result.unwrap_or_else(|games_panic| {
            // wgpu drops the callbacks that were to run after that one, so answers may never be announced.
            self.retire(Fault::Driver("a callback of the game's panicked".to_owned()));
            panic::resume_unwind(games_panic)
        });
        result.map_err(|fault| self.retire(fault)).ok()
    }

    /// Takes the context out of use, and reports `fault` if it is the first.
    pub fn retire(&self, fault: Fault) {
        // Holding the lock means that whoever sees the context retired also finds the fault.
        let mut report = self.reports.fault();
        if !self.has_failed.swap(true, Ordering::AcqRel) {
            *report = Some(fault);
        }
    }
}
