//! What a plan could not do, in words for an operator.

use std::fmt;

use super::{ContainerId, Cost, Ratio, WorkerId};

/// Something that was asked for or called for, and not done. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// No container gets a worker of its own, since not all that ask could.
    #[non_exhaustive]
    TooFewWorkers {
        /// One for each that asks, and one for the rest of the world if there is any.
        needed: usize,
        /// How many are live.
        live: usize,
    },
    /// This container would have moved, but is held.
    Held(ContainerId),
    /// This container would have moved, but a player is near a border that would have moved with it.
    Spared(ContainerId),
    /// A group is more than one worker can run, and is kept whole all the same.
    #[non_exhaustive]
    GroupOverBudget {
        /// Its containers, in order of id.
        members: Vec<ContainerId>,
        /// Their total cost.
        cost: Cost,
    },
    /// The load is uneven, but a new deal would gain too little.
    #[non_exhaustive]
    TooLittleGain {
        /// The worker with the highest cost.
        busiest: WorkerId,
    },
}

/// A hot worker that the plan leaves hot. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HotWorker {
    /// Which.
    pub worker: WorkerId,
    /// Its measured utilisation.
    pub utilisation: Ratio,
    /// What stands in the way.
    pub cause: Cause,
}

/// Why a worker cannot be relieved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// These containers, in order of id, must stay together.
    Group(Vec<ContainerId>),
    /// The worker is set aside for this container.
    Dedicated(ContainerId),
    /// Containers are held, of which this is the costliest.
    Held(ContainerId),
    /// Containers are spared for their players, of which this is the costliest.
    Spared(ContainerId),
    /// This one container is too large, and a container cannot be split.
    TooLarge(ContainerId),
    /// Nothing in particular: by cost, the other workers have no room that is worth a deal.
    NoRoom,
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooFewWorkers { needed, live } => {
                write!(formatter, "No container gets a worker of its own: that takes {needed} workers, not {live}.")
            }
            Self::Held(container) => write!(formatter, "Container {container} stays because it is held."),
            Self::Spared(container) => {
                write!(formatter, "Container {container} stays this time because a player is near its border.")
            }
            Self::GroupOverBudget { members, cost } => write!(
                formatter,
                "The group of containers {} costs {cost}, which is over one worker's budget, and is kept whole.",
                list(members)
            ),
            Self::TooLittleGain { busiest } => {
                write!(formatter, "Worker {busiest} is the busiest, but a new deal would gain too little.")
            }
        }
    }
}

impl fmt::Display for HotWorker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Worker {} is at {} of its budget and cannot be relieved: ", self.worker, self.utilisation)?;
        match &self.cause {
            Cause::Group(members) => write!(formatter, "containers {} must stay together.", list(members)),
            Cause::Dedicated(container) => write!(formatter, "it is set aside for container {container}."),
            Cause::Held(container) => write!(formatter, "container {container} is held."),
            Cause::Spared(container) => write!(formatter, "a player is near the border of container {container}."),
            Cause::TooLarge(container) => write!(formatter, "container {container} is too large and cannot be split."),
            Cause::NoRoom => write!(formatter, "the other workers have too little room."),
        }
    }
}

fn list(containers: &[ContainerId]) -> String {
    Vec::from_iter(containers.iter().map(ContainerId::to_string)).join(", ")
}
