//! What kernel calls have cost on each side. No result depends on it.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use crate::auto::{AutoPolicy, Side};
use crate::lock;
use crate::shape::{CallShape, KernelKind};

/// Totals over some finished calls of one kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// How many there were.
    pub calls: u64,
    /// Their sizes, in the unit of the [`KernelKind`].
    pub size: u64,
    /// Their times.
    pub time: Duration,
}

impl Tally {
    /// The time of a call, if there was one.
    pub fn mean(&self) -> Option<Duration> {
        (self.calls > 0).then(|| self.time.div_f64(self.calls as f64))
    }

    fn add(&mut self, size: usize, time: Duration) {
        *self = Tally { calls: self.calls + 1, size: self.size + size as u64, time: self.time + time };
    }
}

/// One kernel's measured time on both sides. A call that began on the GPU and ended on the CPU fallback is in neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelTimes {
    /// The CPU's calls: the wall time of all their slices.
    pub cpu: Tally,
    /// The GPU's calls: the wall time that the caller spent in uploading, submitting, waiting and copying back.
    pub gpu_host: Tally,
    /// The GPU's calls: the time of their dispatches by its own clock. Empty if the device has no timestamp queries.
    pub gpu_device: Tally,
}

/// What one call has cost so far.
#[derive(Debug, Default)]
pub(crate) struct CallCost {
    pub host_time: Duration,
    /// How much of `host_time` it spent waiting for a pass. That is left out, since `host_time` also holds its share of
    /// the pass.
    pub own_wait: Duration,
    pub device_time: Option<Duration>,
    /// Whether the GPU gave the result.
    pub is_answered: bool,
    /// Whether the CPU also had to [catch up](crate::cpu::CpuFallback::has_to_catch_up).
    pub has_caught_up: bool,
}

/// The times of finished calls, for the game and for the choice of a side.
#[derive(Debug, Default)]
pub(crate) struct CallLog {
    times: Mutex<[KernelTimes; KernelKind::ALL.len()]>,
    policy: Mutex<AutoPolicy>,
}

impl CallLog {
    pub fn times(&self, kind: KernelKind) -> KernelTimes {
        lock(&self.times)[kind as usize]
    }

    /// What [`Backend::Auto`](crate::Backend::Auto) has learnt from the calls.
    pub fn policy(&self) -> MutexGuard<'_, AutoPolicy> {
        lock(&self.policy)
    }

    /// Logs a finished call that began on `side`.
    pub fn add(&self, shape: CallShape, side: Side, cost: &CallCost) {
        if shape.size == 0 {
            return;
        }
        let host_time = cost.host_time.saturating_sub(cost.own_wait);
        // A CPU fallback that had to take over is part of what choosing the GPU cost.
        if !cost.has_caught_up {
            self.policy().learn(shape, side, host_time);
        }
        let times = &mut lock(&self.times)[shape.kind as usize];
        if side == Side::Cpu {
            times.cpu.add(shape.size, host_time);
        } else if cost.is_answered {
            times.gpu_host.add(shape.size, host_time);
            cost.device_time.inspect(|&time| times.gpu_device.add(shape.size, time));
        }
    }
}
