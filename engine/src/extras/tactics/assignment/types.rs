//! What goes into an assignment and what comes out, the same for both solvers.

use std::fmt;

use crate::base::ids::id;
use crate::{AgentId, Tile};

id! {
    /// Names a candidate. The game chooses the numbers.
    CandidateId(u32), "candidate"
}

/// An agent that wants a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Requester {
    agent: AgentId,
    tile: Tile,
    priority: u32,
}

impl Requester {
    /// A requester of priority 0 that stands on `tile`.
    pub fn new(agent: AgentId, tile: impl Into<Tile>) -> Self {
        Self { agent, tile: tile.into(), priority: 0 }
    }

    /// Sets the priority. Higher is served first.
    #[must_use]
    pub const fn with_priority(self, priority: u32) -> Self {
        Self { priority, ..self }
    }

    /// Who asks.
    pub const fn agent(&self) -> AgentId {
        self.agent
    }

    /// Where it stands.
    pub const fn tile(&self) -> Tile {
        self.tile
    }

    /// Its priority.
    pub const fn priority(&self) -> u32 {
        self.priority
    }
}

/// Something to be assigned to: a target, a piece of cover, a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Candidate {
    id: CandidateId,
    tile: Tile,
    capacity: u32,
}

impl Candidate {
    /// A candidate at `tile` with room for one requester.
    pub fn new(id: CandidateId, tile: impl Into<Tile>) -> Self {
        Self { id, tile: tile.into(), capacity: 1 }
    }

    /// Sets how many requesters it takes. With 0 it takes none, and is never scored.
    #[must_use]
    pub const fn with_capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    /// Its id.
    pub const fn id(&self) -> CandidateId {
        self.id
    }

    /// Where it is.
    pub const fn tile(&self) -> Tile {
        self.tile
    }

    /// How many requesters it takes.
    pub const fn capacity(&self) -> u32 {
        self.capacity
    }
}

/// The candidate that a requester was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pairing {
    /// The candidate's id.
    pub candidate: CandidateId,
    /// The candidate's tile.
    pub tile: Tile,
    /// What the scorer said of the pair.
    pub score: i64,
}

/// The outcome for one requester.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AssignmentRow {
    /// The requester.
    pub agent: AgentId,
    /// What it was given, or `None` if it is unassigned.
    pub pairing: Option<Pairing>,
}

/// Whether an assignment serves everyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coverage {
    /// No requester is unassigned.
    Complete,
    /// At least one requester is unassigned.
    Partial,
}

/// The result of one call to an [`Assigner`](super::Assigner).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignment {
    rows: Vec<AssignmentRow>,
}

impl Assignment {
    /// One row for each requester, in input order, the unassigned included.
    pub fn rows(&self) -> &[AssignmentRow] {
        &self.rows
    }

    /// Whether every requester was given a candidate.
    pub fn coverage(&self) -> Coverage {
        if self.assigned_count() == self.rows.len() { Coverage::Complete } else { Coverage::Partial }
    }

    /// How many requesters were given a candidate.
    pub fn assigned_count(&self) -> usize {
        self.pairings().count()
    }

    /// The sum of the assigned pairs' scores, in a type that cannot overflow.
    pub fn total_score(&self) -> i128 {
        self.pairings().map(|pairing| i128::from(pairing.score)).sum()
    }

    fn pairings(&self) -> impl Iterator<Item = Pairing> {
        self.rows.iter().filter_map(|row| row.pairing)
    }

    /// Starts again with everyone unassigned.
    pub(super) fn reset(&mut self, requesters: &[Requester]) {
        self.rows.clear();
        self.rows.extend(requesters.iter().map(|requester| AssignmentRow { agent: requester.agent, pairing: None }));
    }

    pub(super) fn place(&mut self, requester_index: usize, candidate: &Candidate, score: i64) {
        let pairing = Pairing { candidate: candidate.id, tile: candidate.tile, score };
        self.rows[requester_index].pairing = Some(pairing);
    }
}
