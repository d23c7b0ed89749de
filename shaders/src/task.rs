//! A kernel call in progress.

use std::sync::Arc;

use throng_jobs::{Executor, Work, timed};

use crate::gpu::{Flight, Kernel};
use crate::ledger::{Cost, Ledger};
use crate::policy::Side;

/// A kernel call in progress, driven as [`Work`].
///
/// On the CPU, each `advance` does an even share of what is left. On the GPU, the work goes with the next
/// [`submit`](crate::Compute::submit), and `advance` takes the answer if that has found it back. Nothing waits before
/// `finish`, which submits the work itself if nobody has. The task keeps its inputs, so that the twin can take over at
/// any point. Dropping it abandons the call.
#[derive(Debug)]
#[must_use = "a task gives its result through `Work::finish`"]
pub struct KernelTask<K: Kernel> {
    kernel: K,
    flight: Option<Flight<K>>,
    /// Where its cost is entered, and the side on which it began.
    account: Option<(Arc<Ledger>, Side)>,
    cost: Cost,
}

impl<K: Kernel> KernelTask<K> {
    pub(crate) fn new(kernel: K, ledger: Arc<Ledger>, launch: impl FnOnce(&K) -> Option<Flight<K>>) -> Self {
        let (flight, host_time) = timed(|| launch(&kernel));
        let side = if flight.is_some() { Side::Gpu } else { Side::Cpu };
        Self { kernel, flight, account: Some((ledger, side)), cost: Cost { host_time, ..Cost::default() } }
    }

    pub(crate) fn unmetered(kernel: K) -> Self {
        Self { kernel, flight: None, account: None, cost: Cost::default() }
    }
}

impl<K: Kernel> Work for KernelTask<K> {
    type Output = K::Output;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        if self.account.is_none() {
            return self.kernel.advance(executor, ticks_left);
        }
        let ((), time) = timed(|| {
            self.flight = self.flight.take().and_then(|flight| flight.check(&mut self.kernel, &mut self.cost));
            if self.flight.is_none() {
                self.kernel.advance(executor, ticks_left);
            }
        });
        self.cost.host_time += time;
    }

    fn finish(self, executor: &Executor) -> K::Output {
        let Self { mut kernel, flight, account, mut cost } = self;
        let Some((ledger, side)) = account else { return kernel.finish(executor) };
        let load = kernel.load();
        let (output, time) = timed(|| {
            if let Some(flight) = flight {
                // One that cannot be submitted now is left to the twin.
                flight.land(&mut kernel, &mut cost);
            }
            kernel.finish(executor)
        });
        cost.host_time += time;
        ledger.enter(load, side, &cost);
        output
    }
}
