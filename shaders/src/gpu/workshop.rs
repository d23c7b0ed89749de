//! What a device keeps between calls, and the one submission that carries all that has been recorded.

use std::any::Any;
use std::sync::{Arc, MutexGuard};

use bytemuck::Pod;
use throng_jobs::timed;

use super::device::Device;
use super::pool::Pool;
use super::residents::Residents;
use super::stopwatch::Stopwatch;
use super::{Recorder, SharedBuffer, Trip};
use crate::lock;

#[derive(Debug, Default)]
pub(super) struct Workshop {
    /// The commands of the next submission, and the trips among them.
    pub encoder: Option<wgpu::CommandEncoder>,
    pub trips: Vec<Arc<Trip>>,
    /// What kernels have put off recording until that submission.
    pub postponed: Vec<fn(&mut Recorder<'_>)>,
    pub submissions: u64,
    pub pool: Pool,
    pub residents: Residents,
    /// What kernels keep here, one value of each type.
    pub stores: Vec<Box<dyn Any + Send>>,
    pub stopwatch: Option<Stopwatch>,
}

impl Device {
    /// Adds to the next submission. None on a fault.
    pub fn record<T>(&self, record: impl FnOnce(&mut Recorder<'_>) -> T) -> Option<T> {
        let mut workshop = self.workshop();
        workshop.residents.sweep();
        self.guard(|| Recorder::run(self, &mut workshop, record))
    }

    /// Sends all that has been recorded, if anything has. Does not wait.
    pub fn submit(&self) {
        let mut workshop = self.workshop();
        if workshop.encoder.is_none() && workshop.postponed.is_empty() {
            return;
        }
        // Submitting gets a guard of its own, since it may panic on what failed before it.
        let (submission, time) = timed(|| {
            let commands = self.guard(|| {
                while let Some(record) = workshop.postponed.pop() {
                    Recorder::run(self, &mut workshop, record)?;
                }
                Ok(workshop.encoder.take().map(wgpu::CommandEncoder::finish))
            })?;
            self.guard(|| Ok(self.handles.queue.submit(commands)))
        });
        let Some(submission) = submission else { return };
        let share = time / workshop.trips.len().max(1) as u32;
        workshop.trips.drain(..).for_each(|trip| trip.depart(submission.clone(), share));
        workshop.submissions += 1;
        workshop.pool.age();
        self.reports.transfers().submissions += 1;
    }

    /// The copy of `items`, which any later submission to the queue can read.
    pub fn share<T: Pod + Send + Sync>(&self, items: &Arc<Vec<T>>) -> Option<SharedBuffer> {
        let block = self.record(|recorder| recorder.resident(items))??;
        let mut workshop = self.workshop();
        let submissions = workshop.submissions;
        if workshop.residents.find(items).is_none_or(|resident| resident.submissions > submissions) {
            drop(workshop);
            self.submit();
        }
        (!self.has_failed()).then_some(SharedBuffer(block))
    }

    #[cfg(test)]
    pub fn unsent_trip_count(&self) -> usize {
        self.workshop().trips.len()
    }

    /// A device that has failed gives its memory back.
    fn workshop(&self) -> MutexGuard<'_, Workshop> {
        let mut workshop = lock(&self.workshop);
        if self.has_failed() {
            *workshop = Workshop::default();
        }
        workshop
    }
}
