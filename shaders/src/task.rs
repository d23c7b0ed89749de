//! A kernel call in progress.

use std::sync::Arc;

use throng_jobs::{Executor, Work, timed};

use crate::auto::Side;
use crate::call_log::{CallCost, CallLog};
use crate::gpu::{Kernel, PendingCall};

/// A kernel call in progress, driven as [`Work`].
///
/// On the CPU, each `advance` does an even share of what is left. On the GPU, the work goes with the next
/// [`submit`](crate::Compute::submit), and `advance` takes the answer once a later `submit` has seen that it is back.
/// Nothing waits before `finish`, which submits the work itself if nobody has. The task keeps its inputs, so that the
/// CPU fallback can take over at any point. Dropping it abandons the call.
#[derive(Debug)]
#[must_use = "a task gives its result through `Work::finish`"]
pub struct KernelTask<K: Kernel> {
    kernel: K,
    pending: Option<PendingCall<K>>,
    /// Where its cost is logged, and the side on which it began. None for a call that is not timed.
    logging: Option<(Arc<CallLog>, Side)>,
    cost: CallCost,
}

impl<K: Kernel> KernelTask<K> {
    pub(crate) fn new(kernel: K, call_log: Arc<CallLog>, launch: impl FnOnce(&K) -> Option<PendingCall<K>>) -> Self {
        let (pending, host_time) = timed(|| launch(&kernel));
        let side = if pending.is_some() { Side::Gpu } else { Side::Cpu };
        Self { kernel, pending, logging: Some((call_log, side)), cost: CallCost { host_time, ..CallCost::default() } }
    }

    pub(crate) fn untimed(kernel: K) -> Self {
        Self { kernel, pending: None, logging: None, cost: CallCost::default() }
    }
}

impl<K: Kernel> Work for KernelTask<K> {
    type Output = K::Output;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        if self.logging.is_none() {
            return self.kernel.advance(executor, ticks_left);
        }
        let ((), time) = timed(|| {
            self.pending = self.pending.take().and_then(|pending| pending.check(&mut self.kernel, &mut self.cost));
            if self.pending.is_none() {
                self.kernel.advance(executor, ticks_left);
            }
        });
        self.cost.host_time += time;
    }

    fn finish(self, executor: &Executor) -> K::Output {
        let Self { mut kernel, pending, logging, mut cost } = self;
        let Some((call_log, side)) = logging else { return kernel.finish(executor) };
        let shape = kernel.shape();
        let (output, time) = timed(|| {
            if let Some(pending) = pending {
                // If submissions are paused, this leaves the work to the CPU.
                pending.wait(&mut kernel, &mut cost);
            }
            kernel.finish(executor)
        });
        cost.host_time += time;
        call_log.add(shape, side, &cost);
        output
    }
}
