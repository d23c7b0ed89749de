//! One simulation's use of a device: it gathers a tick's calls, sends them as one submission, and notes any failure.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bytemuck::Pod;
use throng_jobs::timed;

use super::pause::{SubmitPermit, Submitter};
use super::receipt::Receipt;
use super::recorder::ContextResources;
use super::submitted_pass::PassAnswer;
use super::{CommandRecorder, GpuReports, KernelDevice, SharedBuffer, SubmittedPass, WgpuCalls};
use crate::{Fault, lock};

/// Longer than the two seconds after which Windows resets a busy GPU by itself.
const HARDWARE_TIMEOUT: Duration = Duration::from_secs(5);
/// A software driver is slow, and shares its cores.
const SOFTWARE_TIMEOUT: Duration = Duration::from_secs(120);

/// A context shares no buffer and no submission with the others on its device. After its first fault it is never used
/// again.
#[derive(Debug)]
pub(crate) struct GpuContext {
    state: Mutex<ContextState>,
    pub device: Arc<KernelDevice>,
    /// How long to wait for a result.
    pub timeout: Duration,
    pub reports: Arc<GpuReports>,
    has_failed: AtomicBool,
}

#[derive(Debug, Default)]
struct ContextState {
    resources: ContextResources,
    /// The last receipt of each submission that is under way. These are checked even if no call waits for them, since
    /// the game may be drawing from what was uploaded.
    unchecked: VecDeque<Receipt>,
    /// Buffers have been dropped that wgpu frees only when a poll finds their submission done.
    is_draining: bool,
    /// An injected fault: the next submission is made without its commands.
    will_abort: bool,
}

impl ContextState {
    fn release(&mut self) {
        *self = ContextState {
            is_draining: self.is_draining || !self.resources.pool.is_empty(),
            ..ContextState::default()
        };
    }

    fn check_receipts(&mut self) -> Result<(), Fault> {
        while let Some(receipt) = self.unchecked.pop_front_if(|receipt| receipt.is_back()) {
            receipt.check()?;
        }
        Ok(())
    }
}

impl GpuContext {
    pub fn new(device: Arc<KernelDevice>, reports: Arc<GpuReports>) -> Arc<Self> {
        let timeout = if device.adapter.is_software { SOFTWARE_TIMEOUT } else { HARDWARE_TIMEOUT };
        Arc::new(Self { state: Mutex::default(), device, timeout, reports, has_failed: AtomicBool::new(false) })
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Acquire)
    }

    /// Makes wgpu calls, and gives their result only if nothing has gone wrong, in them or before.
    pub fn guard<T>(&self, kind: WgpuCalls, calls: impl FnOnce() -> Result<T, Fault>) -> Option<T> {
        if self.has_failed() {
            return None;
        }
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.device.handles.guard(kind, calls)));
        let result = result.unwrap_or_else(|games_panic| {
            // wgpu drops the callbacks that were to run after that one, so answers may never be announced.
            self.fail(Fault::Driver("a callback of the game's panicked".to_owned()));
            panic::resume_unwind(games_panic)
        });
        result.map_err(|fault| self.fail(fault)).ok()
    }

    /// Takes the context out of use, and reports `fault` if it is the first.
    pub fn fail(&self, fault: Fault) {
        // Holding the lock means that whoever sees that the context has failed also finds the fault.
        let mut report = self.reports.fault();
        if !self.has_failed.swap(true, Ordering::AcqRel) {
            *report = Some(fault);
        }
    }

    /// Adds to the next submission. None on a fault.
    pub fn record<T>(&self, record: impl FnOnce(&mut CommandRecorder<'_>) -> T) -> Option<T> {
        let mut state = self.state();
        state.resources.residents.sweep();
        self.guard(WgpuCalls::Record, || {
            state.check_receipts()?;
            CommandRecorder::run(&self.device, &self.reports, &mut state.resources, record)
        })
    }

    /// Sends all that has been recorded, if anything has, unless submissions are paused. Does not wait.
    pub fn submit(self: &Arc<Self>) {
        let mut state = self.state();
        if state.resources.encoder.is_none() && state.resources.postponed.is_empty() {
            return;
        }
        let Some(_permit) = SubmitPermit::ask(self.device.handles.is_lent, self) else { return };
        // Submitting gets a guard of its own, since it may panic on what failed before it.
        let (submission, time) = timed(|| {
            let commands = self.guard(WgpuCalls::Record, || {
                while let Some(record) = state.resources.postponed.pop() {
                    CommandRecorder::run(&self.device, &self.reports, &mut state.resources, record)?;
                }
                if state.resources.is_unsealed {
                    CommandRecorder::run(&self.device, &self.reports, &mut state.resources, |recorder| {
                        recorder.seal(0, &[])
                    })?;
                }
                Ok(state.resources.encoder.take().map(wgpu::CommandEncoder::finish))
            })?;
            self.guard(WgpuCalls::RunCallbacks, || {
                let is_aborted = std::mem::take(&mut state.will_abort);
                let submission = self.device.handles.queue().submit(commands.filter(|_| !is_aborted));
                state.resources.staging.drain(..).for_each(|(range, mode)| range.map(mode));
                Ok(submission)
            })
        });
        let Some(submission) = submission else { return };
        let last_receipt = state.resources.passes.last().and_then(|pass| pass.receipt());
        state.unchecked.extend(last_receipt);
        let share = time / state.resources.passes.len().max(1) as u32;
        state.resources.passes.drain(..).for_each(|pass| pass.mark_submitted(submission.clone(), share));
        state.resources.submissions += 1;
        state.resources.pool.age();
        self.reports.transfers().submissions += 1;
    }

    /// Submits `pass` if nobody has, and waits for its answer. None on a fault, or if submissions are paused.
    pub fn wait_for(self: &Arc<Self>, pass: &SubmittedPass) -> Option<PassAnswer> {
        if !pass.is_submitted() {
            self.submit();
        }
        let kind = if pass.is_back() { WgpuCalls::Record } else { WgpuCalls::RunCallbacks };
        let wait = || self.guard(kind, || pass.wait(&self.device.handles, self.timeout, &self.reports));
        pass.is_submitted().then(wait)?
    }

    /// Finds out what the GPU has done, if anything is on its way. Does not wait.
    pub fn poll(self: &Arc<Self>) {
        let handles = &self.device.handles;
        let mut state = self.state();
        // A lent device is polled by the game.
        if state.is_draining && !handles.is_lent {
            let status = handles.guard(WgpuCalls::RunCallbacks, || handles.poll(wgpu::PollType::Poll));
            state.is_draining = status.is_ok_and(|status| !status.is_queue_empty());
        }
        // Each pending call holds a reference.
        let has_pending_calls = Arc::strong_count(self) > 1;
        if has_pending_calls || !state.unchecked.is_empty() {
            self.guard(WgpuCalls::RunCallbacks, || {
                handles.poll(wgpu::PollType::Poll)?;
                state.check_receipts()
            });
        }
    }

    /// Frees all buffers but those that pending calls and the game hold. Later calls make new ones.
    pub fn release(self: &Arc<Self>) {
        self.submit();
        self.state().release();
    }

    /// The copy of `items`, which any later submission to the queue can read.
    pub fn share<T: Pod + Send + Sync>(self: &Arc<Self>, items: &Arc<Vec<T>>) -> Option<SharedBuffer> {
        let range = self.record(|recorder| recorder.resident(items))??;
        let mut state = self.state();
        let submissions = state.resources.submissions;
        if state.resources.residents.find(items).is_none_or(|resident| resident.submissions > submissions) {
            drop(state);
            self.submit();
        }
        (!self.has_failed()).then_some(SharedBuffer(range))
    }

    /// Has the next submission reported as done without running, as Metal does with one that it aborts.
    pub fn abort_next_submission(&self) {
        self.state().will_abort = true;
    }

    #[cfg(test)]
    pub fn unsent_pass_count(&self) -> usize {
        self.state().resources.passes.len()
    }

    /// Locks the state. A context that has failed frees its buffers first.
    fn state(&self) -> MutexGuard<'_, ContextState> {
        let mut state = lock(&self.state);
        if self.has_failed() {
            state.release();
        }
        state
    }
}

impl Submitter for GpuContext {
    fn submit_held_back(self: Arc<Self>) {
        self.submit();
    }
}
