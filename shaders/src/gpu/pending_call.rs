//! A kernel call that the GPU has been given, and the taking of its answer.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::timed;

use super::{AnswerStatus, GpuContext, Kernel, SubmittedPass};
use crate::call_log::CallCost;

/// It holds the pass that will bring its answer, and what the kernel keeps on the GPU until then.
#[derive(Debug)]
pub(crate) struct PendingCall<K: Kernel> {
    pass: Arc<SubmittedPass>,
    held: K::Held,
    context: Arc<GpuContext>,
    /// The tick in which the pass was recorded.
    tick: u64,
}

impl<K: Kernel> PendingCall<K> {
    /// Adds the call to the next submission. None if the kernel leaves it to the CPU fallback, or on a fault.
    pub fn launch(context: &Arc<GpuContext>, kernel: &K) -> Option<Self> {
        let (pass, held) = context.record(|recorder| kernel.record(recorder))??;
        Some(Self { pass, held, context: context.clone(), tick: context.reports.tick.load(Relaxed) })
    }

    /// Takes the answer if it is back, without waiting. The call is returned if there is more to wait for.
    pub fn check(self, kernel: &mut K, cost: &mut CallCost) -> Option<Self> {
        if self.pass.is_back() || self.context.has_failed() { self.take_answer(kernel, cost) } else { Some(self) }
    }

    /// Waits for the answer and gives it to `kernel`, which is left as it was if none comes. The call is returned if
    /// it could not be submitted.
    pub fn wait(mut self, kernel: &mut K, cost: &mut CallCost) -> Option<Self> {
        loop {
            let (pass, reports) = (self.pass.clone(), &self.context.reports);
            reports.transfers().same_tick_waits += u64::from(self.tick > 1 && self.tick == reports.tick.load(Relaxed));
            self = self.take_answer(kernel, cost)?;
            if !pass.is_submitted() {
                return Some(self);
            }
        }
    }

    /// Waits only for a pass that has been submitted. Whatever that leaves unfinished is left to the CPU.
    pub fn wait_if_sent(self, kernel: &mut K, cost: &mut CallCost) {
        if self.pass.is_submitted() {
            self.take_answer(kernel, cost);
        }
    }

    fn take_answer(mut self, kernel: &mut K, cost: &mut CallCost) -> Option<Self> {
        let context = &self.context;
        let (answer, own_wait) = timed(|| context.wait_for(&self.pass));
        let Some(answer) = answer else { return (!context.has_failed()).then_some(self) };
        let shape = kernel.shape();
        // The first call of a shared pass waits for all of them, which would make the others look cheap. So each is
        // charged a share of the pass by its size, in place of its own wait.
        cost.own_wait += own_wait;
        let share = shape.size as f64 / answer.size as f64;
        cost.host_time += answer.host_time.mul_f64(share);
        if let Some(time) = answer.device_time {
            *cost.device_time.get_or_insert_default() += time.mul_f64(share);
        }
        let status = kernel.accept(&self.held, &answer.buffers.iter().map(|view| &**view).collect::<Vec<_>>());
        drop(answer);
        match status {
            AnswerStatus::Done => {
                cost.is_answered = true;
                *context.reports.dispatches().of(shape.kind) += 1;
                context.record(|recorder| kernel.keep(self.held, recorder));
                None
            }
            AnswerStatus::Unfinished => {
                self.pass = context.record(|recorder| K::resume(&mut self.held, recorder))??;
                self.tick = context.reports.tick.load(Relaxed);
                Some(self)
            }
            AnswerStatus::Unsupported => None,
        }
    }
}
