//! A policy's output.

use std::fmt;

use super::{ContainerId, Cost, HotWorker, Note, Owners, WorkerId};

/// What to move, and what the operator should know.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// At most one move for each container, in order of id.
    pub moves: Vec<Move>,
    /// What was asked for or called for, and not done.
    pub notes: Vec<Note>,
    /// The workers that stay hot after the moves, hottest first.
    pub hot_workers: Vec<HotWorker>,
}

impl Plan {
    /// A plan of these moves, with nothing to report.
    pub fn new(moves: impl IntoIterator<Item = Move>) -> Self {
        let mut moves = Vec::from_iter(moves);
        moves.sort_by_key(|step| step.container);
        Self { moves, ..Self::default() }
    }

    /// Records every move as done.
    pub fn apply(&self, owners: &mut Owners) {
        owners.extend(self.moves.iter().map(|step| (step.container, step.to)));
    }
}

/// One container's change of worker. It displays as a sentence that explains it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// What moves.
    pub container: ContainerId,
    /// Its owner, if it has one that is live.
    pub from: Option<WorkerId>,
    /// Its next owner.
    pub to: WorkerId,
    /// Why.
    pub reason: Reason,
}

impl Move {
    /// A move for the plan of a game's own [`Policy`](super::Policy).
    pub const fn new(container: ContainerId, from: Option<WorkerId>, to: WorkerId, reason: Reason) -> Self {
        Self { container, from, to, reason }
    }
}

/// Why a container moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It had no live owner.
    Unowned,
    /// The rest of its group is there.
    JoinsGroup,
    /// It, or a container in its group, asked for a worker of its own.
    Dedicated,
    /// Its worker is set aside for this container.
    MakesRoomFor(ContainerId),
    /// The curve was cut anew.
    #[non_exhaustive]
    Rebalance {
        /// The busiest worker's cost without the new deal.
        peak_before: Cost,
        /// The busiest worker's cost with it.
        peak_after: Cost,
    },
    /// The words of a game's own [`Policy`](super::Policy), to follow "because".
    Other(String),
}

impl fmt::Display for Move {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { container, from, to, reason } = self;
        match from {
            Some(from) => write!(formatter, "Container {container} moves from worker {from} to worker {to}")?,
            None => write!(formatter, "Container {container} goes to worker {to}")?,
        }
        match reason {
            Reason::Unowned => write!(formatter, " because it had no live owner."),
            Reason::JoinsGroup => write!(formatter, " to join its group."),
            Reason::Dedicated => write!(formatter, ", which is set aside for it."),
            Reason::MakesRoomFor(other) => write!(formatter, " to leave container {other} a worker of its own."),
            Reason::Rebalance { peak_before, peak_after } => {
                write!(
                    formatter,
                    " in a deal that lowers the busiest worker's cost from {peak_before} to {peak_after}."
                )
            }
            Reason::Other(words) => write!(formatter, " because {words}."),
        }
    }
}
