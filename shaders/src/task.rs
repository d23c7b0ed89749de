//! A kernel call in progress.

use std::sync::Arc;

use throng_jobs::{Executor, Work, timed};

use crate::auto::Side;
use crate::call_log::{CallCost, CallLog};
use crate::gpu::{GpuContext, Kernel, PendingCall};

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
    /// Where it is to be recorded, until it is.
    context: Option<Arc<GpuContext>>,
    pending: Option<PendingCall<K>>,
    /// Whether `finish` leaves to the CPU what has yet to be submitted.
    is_in_slices: bool,
    /// Where its cost is logged, and the side on which it began. None for a call that is not timed.
    logging: Option<(Arc<CallLog>, Side)>,
    cost: CallCost,
}

impl<K: Kernel> KernelTask<K> {
    /// A task that does nothing before its first slice, and never waits for a round trip to the GPU.
    pub(crate) fn in_slices(kernel: K, call_log: Arc<CallLog>, context: Option<Arc<GpuContext>>) -> Self {
        Self { context, logging: Some((call_log, Side::Cpu)), ..Self::untimed(kernel) }
    }

    pub(crate) fn untimed(kernel: K) -> Self {
        Self { kernel, context: None, pending: None, is_in_slices: true, logging: None, cost: CallCost::default() }
    }

    /// The same task, but recorded now, and waited for however late that was.
    pub(crate) fn launched(mut self) -> Self {
        self.cost.host_time = timed(|| self.launch()).1;
        Self { is_in_slices: false, ..self }
    }

    fn launch(&mut self) {
        let Some(context) = self.context.take() else { return };
        self.pending = PendingCall::launch(&context, &self.kernel);
        if let (Some(_), Some((_, side))) = (&self.pending, &mut self.logging) {
            *side = Side::Gpu;
        }
    }
}

impl<K: Kernel> Work for KernelTask<K> {
    type Output = K::Output;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        if self.logging.is_none() {
            return self.kernel.advance(executor, ticks_left);
        }
        let ((), time) = timed(|| {
            self.launch();
            self.pending = self.pending.take().and_then(|pending| pending.check(&mut self.kernel, &mut self.cost));
            if self.pending.is_none() {
                self.kernel.advance(executor, ticks_left);
            }
        });
        self.cost.host_time += time;
    }

    fn finish(self, executor: &Executor) -> K::Output {
        let Self { mut kernel, pending, is_in_slices, logging, mut cost, .. } = self;
        let Some((call_log, side)) = logging else { return kernel.finish(executor) };
        let shape = kernel.shape();
        cost.has_caught_up = side == Side::Cpu && kernel.has_to_catch_up();
        let (output, time) = timed(|| {
            match pending {
                Some(pending) if is_in_slices => pending.wait_if_sent(&mut kernel, &mut cost),
                // If submissions are paused, this leaves the work to the CPU.
                Some(pending) => drop(pending.wait(&mut kernel, &mut cost)),
                None => {}
            }
            kernel.finish(executor)
        });
        cost.host_time += time;
        call_log.add(shape, side, &cost);
        output
    }
}
