//! What a context keeps between calls, and the one submission that carries all that has been recorded.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, MutexGuard};

use bytemuck::Pod;
use throng_jobs::timed;

use super::pause::Permit;
use super::pool::Pool;
use super::receipt::{Chain, Receipt};
use super::residents::Residents;
use super::stopwatch::Stopwatch;
use super::{Block, Calls, Context, Recorder, SharedBuffer, Trip};
use crate::{Fault, lock};

#[derive(Debug, Default)]
pub(super) struct Workshop {
    /// The commands of the next submission, the trips among them, and the staging buffers to map after them.
    pub encoder: Option<wgpu::CommandEncoder>,
    pub trips: Vec<Arc<Trip>>,
    pub staging: Vec<(Block, wgpu::MapMode)>,
    /// Some of those commands come after the last receipt.
    pub is_unsealed: bool,
    /// What kernels have put off recording until that submission.
    pub postponed: Vec<fn(&mut Recorder<'_>)>,
    pub submissions: u64,
    pub pool: Pool,
    pub residents: Residents,
    /// What kernels keep here, one value of each type.
    pub stores: Vec<Box<dyn Any + Send>>,
    pub stopwatch: Option<Stopwatch>,
    pub chain: Option<Chain>,
    /// The last receipt of each submission that is on its way. No call may be waiting for it, while the game draws from
    /// what it uploaded.
    unchecked: VecDeque<Receipt>,
    /// Buffers have been dropped that wgpu frees only when a poll finds their submission done.
    is_draining: bool,
    /// The next submission is to be made without its commands.
    will_abort: bool,
}

impl Workshop {
    fn release(&mut self) {
        *self = Workshop { is_draining: self.is_draining || !self.pool.is_empty(), ..Workshop::default() };
    }

    fn check_receipts(&mut self) -> Result<(), Fault> {
        while let Some(receipt) = self.unchecked.pop_front_if(|receipt| receipt.is_back()) {
            receipt.check()?;
        }
        Ok(())
    }
}

impl Context {
    /// Adds to the next submission. None on a fault.
    pub fn record<T>(&self, record: impl FnOnce(&mut Recorder<'_>) -> T) -> Option<T> {
        let mut workshop = self.workshop();
        workshop.residents.sweep();
        self.guard(Calls::Record, || {
            workshop.check_receipts()?;
            Recorder::run(self, &mut workshop, record)
        })
    }

    /// Sends all that has been recorded, if anything has, unless submissions are paused. Does not wait.
    pub fn submit(self: &Arc<Self>) {
        let mut workshop = self.workshop();
        if workshop.encoder.is_none() && workshop.postponed.is_empty() {
            return;
        }
        let Some(_permit) = Permit::of(self) else { return };
        // Submitting gets a guard of its own, since it may panic on what failed before it.
        let (submission, time) = timed(|| {
            let commands = self.guard(Calls::Record, || {
                while let Some(record) = workshop.postponed.pop() {
                    Recorder::run(self, &mut workshop, record)?;
                }
                if workshop.is_unsealed {
                    Recorder::run(self, &mut workshop, |recorder| recorder.seal(0, &[]))?;
                }
                Ok(workshop.encoder.take().map(wgpu::CommandEncoder::finish))
            })?;
            self.guard(Calls::RunCallbacks, || {
                let is_aborted = std::mem::take(&mut workshop.will_abort);
                let submission = self.device.handles.queue().submit(commands.filter(|_| !is_aborted));
                workshop.staging.drain(..).for_each(|(block, mode)| block.map(mode));
                Ok(submission)
            })
        });
        let Some(submission) = submission else { return };
        let last_receipt = workshop.trips.last().and_then(|trip| trip.cargo.get()).map(|cargo| cargo.receipt.clone());
        workshop.unchecked.extend(last_receipt);
        let share = time / workshop.trips.len().max(1) as u32;
        workshop.trips.drain(..).for_each(|trip| trip.depart(submission.clone(), share));
        workshop.submissions += 1;
        workshop.pool.age();
        self.reports.transfers().submissions += 1;
    }

    /// Finds out what the GPU has done, if anything is on its way. Does not wait.
    pub fn poll(self: &Arc<Self>) {
        let handles = &self.device.handles;
        let mut workshop = self.workshop();
        // A lent device is polled by the game.
        if workshop.is_draining && !handles.is_lent {
            let status = handles.guard(Calls::RunCallbacks, || handles.poll(wgpu::PollType::Poll));
            workshop.is_draining = status.is_ok_and(|status| !status.is_queue_empty());
        }
        let has_flights = Arc::strong_count(self) > 1;
        if has_flights || !workshop.unchecked.is_empty() {
            self.guard(Calls::RunCallbacks, || {
                handles.poll(wgpu::PollType::Poll)?;
                workshop.check_receipts()
            });
        }
    }

    /// Frees all buffers but those that pending calls and the game hold. Later calls make new ones.
    pub fn release(self: &Arc<Self>) {
        self.submit();
        self.workshop().release();
    }

    /// The copy of `items`, which any later submission to the queue can read.
    pub fn share<T: Pod + Send + Sync>(self: &Arc<Self>, items: &Arc<Vec<T>>) -> Option<SharedBuffer> {
        let block = self.record(|recorder| recorder.resident(items))??;
        let mut workshop = self.workshop();
        let submissions = workshop.submissions;
        if workshop.residents.find(items).is_none_or(|resident| resident.submissions > submissions) {
            drop(workshop);
            self.submit();
        }
        (!self.has_failed()).then_some(SharedBuffer(block))
    }

    /// Has the next submission reported as done without running, as Metal does with one that it aborts.
    pub fn abort_next_submission(&self) {
        self.workshop().will_abort = true;
    }

    #[cfg(test)]
    pub fn unsent_trip_count(&self) -> usize {
        self.workshop().trips.len()
    }

    /// A context that has failed gives its memory back.
    fn workshop(&self) -> MutexGuard<'_, Workshop> {
        let mut workshop = lock(&self.workshop);
        if self.has_failed() {
            workshop.release();
        }
        workshop
    }
}
