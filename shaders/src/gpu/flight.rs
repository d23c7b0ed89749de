//! A kernel call that the GPU has been given.

use std::sync::Arc;

use throng_jobs::timed;

use super::device::Device;
use super::{Kernel, Trip, Verdict};
use crate::ledger::Cost;

#[derive(Debug)]
pub(crate) struct Flight<K: Kernel> {
    trip: Arc<Trip>,
    held: K::Held,
    device: Arc<Device>,
}

impl<K: Kernel> Flight<K> {
    /// Adds the call to the next submission. There is no flight if the kernel leaves it to the twin, or on a fault.
    pub fn launch(device: &Arc<Device>, kernel: &K) -> Option<Self> {
        let (trip, held) = device.record(|recorder| kernel.record(recorder))??;
        Some(Self { trip, held, device: device.clone() })
    }

    /// Takes the answer if it is back, without waiting. The flight is returned if there is more to wait for.
    pub fn check(self, kernel: &mut K, cost: &mut Cost) -> Option<Self> {
        if self.trip.has_arrived() || self.device.has_failed() { self.unload(kernel, cost) } else { Some(self) }
    }

    /// Waits for the answer and gives it to `kernel`, which is left as it was if none comes.
    pub fn land(mut self, kernel: &mut K, cost: &mut Cost) {
        while let Some(unfinished) = self.unload(kernel, cost) {
            self = unfinished;
        }
    }

    fn unload(mut self, kernel: &mut K, cost: &mut Cost) -> Option<Self> {
        let device = &*self.device;
        let (arrival, own_wait) = timed(|| {
            if !self.trip.has_departed() {
                device.submit();
            }
            device.guard(|| self.trip.meet(device))
        });
        let (arrival, load) = (arrival?, kernel.load());
        // Whichever call of a trip comes first waits for all, which would make the others look cheap.
        cost.own_wait += own_wait;
        let share = load.size as f64 / arrival.size as f64;
        cost.host_time += arrival.host_time.mul_f64(share);
        if let Some(time) = arrival.device_time {
            *cost.device_time.get_or_insert_default() += time.mul_f64(share);
        }
        let verdict = kernel.accept(&self.held, &arrival.answer.iter().map(|view| &**view).collect::<Vec<_>>());
        drop(arrival);
        match verdict {
            Verdict::Done => {
                cost.is_answered = true;
                *device.reports.dispatches().of(load.kind) += 1;
                device.record(|recorder| kernel.keep(self.held, recorder));
                None
            }
            Verdict::Unfinished => {
                self.trip = device.record(|recorder| K::resume(&mut self.held, recorder))??;
                Some(self)
            }
            Verdict::Beyond => None,
        }
    }
}
