//! Where a simulation runs, and how that goes. None of it is state.

use super::Simulation;
use crate::{AdapterInfo, Backend, Dispatches, Error, Executor, Timings};

/// Totals since a simulation was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Steps taken and evictions.
    pub moves: u64,
    /// Arrivals at goals and waypoints.
    pub arrivals: u64,
}

/// # Threads and the GPU
///
/// These can change between any two ticks, with no effect on any result.
impl Simulation {
    /// Chooses the threads.
    pub fn set_executor(&mut self, executor: Executor) {
        self.executor = executor;
    }

    /// The threads, for a game's own work between ticks.
    pub fn executor(&self) -> &Executor {
        &self.executor
    }

    /// Chooses where the kernels run. [`Backend::Gpu`] is refused if there is no GPU.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        Ok(self.compute.set_backend(backend)?)
    }

    /// Where the kernels run now: [`Backend::Cpu`] or [`Backend::Gpu`].
    pub fn backend(&self) -> Backend {
        self.compute.backend()
    }

    /// The GPU in use, if any.
    pub fn adapter(&self) -> Option<&AdapterInfo> {
        self.compute.adapter()
    }

    /// The work that GPUs have done.
    pub fn dispatches(&self) -> Dispatches {
        self.compute.dispatches()
    }

    /// How long each job of the last tick took.
    pub fn timings(&self) -> &Timings {
        &self.timings
    }

    /// Moves and arrivals so far.
    pub fn counters(&self) -> Counters {
        Counters { moves: self.state.move_count, arrivals: self.state.journal.arrival_count }
    }
}
