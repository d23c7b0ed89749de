//! What goes into the move resolver and what comes out.

use std::ops::Range;

use crate::{AgentId, Tile};

/// An agent's request to step this tick.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MoveRequest {
    agent: AgentId,
    tile: Tile,
    priority: u32,
    options: Range<usize>,
}

impl MoveRequest {
    /// A request of priority 0 from an agent that stands on `tile`. `options` is its own stretch of the list of
    /// options that all requests share, and may be empty.
    pub fn new(agent: AgentId, tile: impl Into<Tile>, options: Range<usize>) -> Self {
        Self { agent, tile: tile.into(), priority: 0, options }
    }

    /// Sets the priority. Higher claims first.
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

    /// Its stretch of the list of options.
    pub const fn options(&self) -> Range<usize> {
        self.options.start..self.options.end
    }
}

/// A tile that an agent would step to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MoveOption {
    tile: Tile,
    rank: u32,
}

impl MoveOption {
    /// An option to step to `tile`. A lower `rank` is preferred.
    pub fn new(tile: impl Into<Tile>, rank: u32) -> Self {
        Self { tile: tile.into(), rank }
    }

    /// Where the step ends.
    pub const fn tile(&self) -> Tile {
        self.tile
    }

    /// Its rank.
    pub const fn rank(&self) -> u32 {
        self.rank
    }
}

/// What an agent is to do this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decision {
    /// It may take this option. No other request has the tile.
    Reserved(MoveOption),
    /// Each of its options was refused by the predicate or claimed by another request.
    Wait,
}

/// The outcome for one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MoveRow {
    /// Who asked.
    pub agent: AgentId,
    /// What it is to do.
    pub decision: Decision,
}

/// How much one tile was wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TileDemand {
    /// The tile.
    pub tile: Tile,
    /// How many requests had an allowed option for it, of any rank. At least 1.
    pub demand: u32,
    /// How many requests reserved it: 0 or 1.
    pub reservations: u32,
}

/// The result of one call to a [`MoveResolver`](super::MoveResolver).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    pub(super) rows: Vec<MoveRow>,
    pub(super) tiles: Vec<TileDemand>,
}

impl Resolution {
    /// One row for each request, in input order.
    pub fn rows(&self) -> &[MoveRow] {
        &self.rows
    }

    /// Every tile that an allowed option names, in [`Tile`]'s order.
    pub fn tiles(&self) -> &[TileDemand] {
        &self.tiles
    }

    /// Each wanted tile with its demand, in the form that a simulation's `add_congestion` takes.
    pub fn congestion(&self) -> impl ExactSizeIterator<Item = (Tile, u32)> + Clone {
        self.tiles.iter().map(|wanted| (wanted.tile, wanted.demand))
    }
}
