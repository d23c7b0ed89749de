//! The hashes that peers compare.

use super::Simulation;
use crate::StatePart;
use crate::base::hash;
use crate::persist::state::StateHashes;

/// # Staying in step
impl Simulation {
    /// A hash of the whole state. It is the same on every machine, backend and thread count.
    ///
    /// It takes a small part of the time of a tick, so peers can compare it in each.
    pub fn state_hash(&self) -> u64 {
        hash::words(self.hashes().parts)
    }

    /// The hash of one part of the state, for finding out why two simulations differ.
    pub fn part_hash(&self, part: StatePart) -> u64 {
        self.state.part_hash(part, &self.executor)
    }

    /// Checks that the parts of the state agree with each other, for the library's own tests. It looks at every agent.
    ///
    /// # Errors
    /// With the first difference, which is a bug in the library.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), String> {
        self.state.validate()
    }

    pub(crate) fn hashes(&self) -> StateHashes {
        StateHashes { jobs: self.jobs_hash(), ..self.state.hashes(&self.executor) }
    }

    /// Of the jobs that run. One that waits for its column does not.
    pub(crate) fn jobs_hash(&self) -> u64 {
        let running = self.jobs.iter().filter(|job| self.state.additions.table.get(job.column()).is_ok());
        hash::words(running.map(|job| hash::encoded(&job.name)))
    }
}
