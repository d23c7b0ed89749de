//! A kernel call that the GPU has been given.

use std::sync::Arc;

use throng_jobs::timed;

use super::{Context, Kernel, Trip, Verdict};
use crate::ledger::Cost;

#[derive(Debug)]
pub(crate) struct Flight<K: Kernel> {
    trip: Arc<Trip>,
    held: K::Held,
    context: Arc<Context>,
}

impl<K: Kernel> Flight<K> {
    /// Adds the call to the next submission. There is no flight if the kernel leaves it to the twin, or on a fault.
    pub fn launch(context: &Arc<Context>, kernel: &K) -> Option<Self> {
        let (trip, held) = context.record(|recorder| kernel.record(recorder))??;
        Some(Self { trip, held, context: context.clone() })
    }

    /// Takes the answer if it is back, without waiting. The flight is returned if there is more to wait for.
    pub fn check(self, kernel: &mut K, cost: &mut Cost) -> Option<Self> {
        if self.trip.has_arrived() || self.context.has_failed() { self.unload(kernel, cost) } else { Some(self) }
    }

    /// Waits for the answer and gives it to `kernel`, which is left as it was if none comes. The flight is returned if
    /// it could not be submitted.
    pub fn land(mut self, kernel: &mut K, cost: &mut Cost) -> Option<Self> {
        loop {
            let trip = self.trip.clone();
            self = self.unload(kernel, cost)?;
            if !trip.has_departed() {
                return Some(self);
            }
        }
    }

    fn unload(mut self, kernel: &mut K, cost: &mut Cost) -> Option<Self> {
        let context = &self.context;
        let (arrival, own_wait) = timed(|| self.trip.meet(context));
        let Some(arrival) = arrival else { return (!context.has_failed()).then_some(self) };
        let load = kernel.load();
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
                *context.reports.dispatches().of(load.kind) += 1;
                context.record(|recorder| kernel.keep(self.held, recorder));
                None
            }
            Verdict::Unfinished => {
                self.trip = context.record(|recorder| K::resume(&mut self.held, recorder))??;
                Some(self)
            }
            Verdict::Beyond => None,
        }
    }
}
