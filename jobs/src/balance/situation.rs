//! A policy's input, checked once.

use std::collections::BTreeMap;

use super::{Container, ContainerId, Ratio, WorkerId};

/// Who has each container. Entries for containers or workers that are gone are harmless.
pub type Owners = BTreeMap<ContainerId, WorkerId>;

/// A live thread or process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Worker {
    id: WorkerId,
    utilisation: Ratio,
}

impl Worker {
    /// A worker whose utilisation is zero, or unknown.
    pub const fn new(id: WorkerId) -> Self {
        Self { id, utilisation: Ratio::ZERO }
    }

    /// Sets the measured share of its tick budget that it uses.
    #[must_use]
    pub const fn with_utilisation(self, utilisation: Ratio) -> Self {
        Self { utilisation, ..self }
    }

    /// Its name.
    pub const fn id(&self) -> WorkerId {
        self.id
    }

    /// The measured share of its tick budget that it uses.
    pub const fn utilisation(&self) -> Ratio {
        self.utilisation
    }
}

/// Why [`Situation::new`] refused its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SituationError {
    /// There are containers, and nobody to give them to.
    #[error("there are containers but no workers")]
    NoWorkers,
    /// Two workers have this id.
    #[error("worker {0} is listed twice")]
    RepeatedWorker(WorkerId),
    /// Two containers have this id.
    #[error("container {0} is listed twice")]
    RepeatedContainer(ContainerId),
    /// This container's box holds no space.
    #[error("container {0} is empty: its high corner must exceed its low one on all three axes")]
    EmptyBounds(ContainerId),
}

/// The containers, the live workers and who has what, at one tick.
#[derive(Clone, Debug)]
pub struct Situation<'a> {
    tick: u64,
    containers: Vec<&'a Container>,
    workers: Vec<Worker>,
    owners: &'a Owners,
}

impl<'a> Situation<'a> {
    /// Checks the input, and sorts it by id so that its order cannot matter.
    ///
    /// # Errors
    /// If an id is repeated, a box is empty, or there are containers but no workers.
    pub fn new(
        tick: u64,
        containers: impl IntoIterator<Item = &'a Container>,
        workers: &[Worker],
        owners: &'a Owners,
    ) -> Result<Self, SituationError> {
        let (mut containers, mut workers) = (Vec::from_iter(containers), workers.to_vec());
        containers.sort_unstable_by_key(|container| container.id());
        workers.sort_unstable_by_key(Worker::id);
        if workers.is_empty() && !containers.is_empty() {
            return Err(SituationError::NoWorkers);
        }
        if let Some(pair) = workers.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(SituationError::RepeatedWorker(pair[0].id));
        }
        if let Some(pair) = containers.windows(2).find(|pair| pair[0].id() == pair[1].id()) {
            return Err(SituationError::RepeatedContainer(pair[0].id()));
        }
        if let Some(empty) = containers.iter().find(|container| container.bounds().is_empty()) {
            return Err(SituationError::EmptyBounds(empty.id()));
        }
        Ok(Self { tick, containers, workers, owners })
    }

    /// The tick that holds are compared with.
    pub const fn tick(&self) -> u64 {
        self.tick
    }

    /// The containers, by id.
    pub fn containers(&self) -> &[&'a Container] {
        &self.containers
    }

    /// The live workers, by id.
    pub fn workers(&self) -> &[Worker] {
        &self.workers
    }

    /// The container's owner, if it has one that is live.
    pub fn owner(&self, container: ContainerId) -> Option<WorkerId> {
        self.owner_index(container).map(|index| self.workers[index].id)
    }

    pub(super) fn owner_index(&self, container: ContainerId) -> Option<usize> {
        self.workers.binary_search_by_key(self.owners.get(&container)?, Worker::id).ok()
    }
}
