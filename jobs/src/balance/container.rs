//! What the game says about one box of its world.

use super::{Bounds, ContainerId, Cost, PartyId, Ratio, TieId};

/// A kind of thing that makes a container costly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Occupant {
    /// A human player.
    Human,
    /// A bot that plays as a player does.
    Bot,
    /// A character that the server runs.
    Character,
    /// Anything else.
    Other,
}

impl Occupant {
    pub(super) const ALL: [Self; 4] = [Self::Human, Self::Bot, Self::Character, Self::Other];
}

/// A box of space, which one worker simulates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container {
    id: ContainerId,
    bounds: Bounds,
    occupants: [u32; Occupant::ALL.len()],
    pub(super) reported_cost: Option<Cost>,
    pub(super) multiplier: Ratio,
    ties: Vec<TieId>,
    parties: Vec<PartyId>,
    player_positions: Vec<[i32; 3]>,
    is_dedicated: bool,
    held_until: u64,
}

impl Container {
    /// An empty container that may go anywhere.
    pub const fn new(id: ContainerId, bounds: Bounds) -> Self {
        Self {
            id,
            bounds,
            occupants: [0; Occupant::ALL.len()],
            reported_cost: None,
            multiplier: Ratio::ONE,
            ties: Vec::new(),
            parties: Vec::new(),
            player_positions: Vec::new(),
            is_dedicated: false,
            held_until: 0,
        }
    }

    /// Sets how many occupants of one kind it holds.
    #[must_use]
    pub fn with_occupants(mut self, kind: Occupant, count: u32) -> Self {
        self.occupants[kind as usize] = count;
        self
    }

    /// Sets a cost that replaces the base and the occupants.
    #[must_use]
    pub fn with_reported_cost(self, cost: Cost) -> Self {
        Self { reported_cost: Some(cost), ..self }
    }

    /// Scales its cost, whether counted or reported.
    #[must_use]
    pub fn with_multiplier(self, multiplier: Ratio) -> Self {
        Self { multiplier, ..self }
    }

    /// Keeps it on one worker with every container that has this tie.
    #[must_use]
    pub fn with_tie(mut self, tie: TieId) -> Self {
        self.ties.push(tie);
        self
    }

    /// Says that it holds a member of `party`, which keeps it on one worker with the others that do.
    #[must_use]
    pub fn with_party(mut self, party: PartyId) -> Self {
        self.parties.push(party);
        self
    }

    /// Says where one of its players stands, so that no border is moved close by. This adds no cost.
    #[must_use]
    pub fn with_player_at(mut self, position: [i32; 3]) -> Self {
        self.player_positions.push(position);
        self
    }

    /// Asks for a worker of its own.
    #[must_use]
    pub fn with_own_worker(self) -> Self {
        Self { is_dedicated: true, ..self }
    }

    /// Keeps it with its owner before `tick`, as long as that owner lives.
    #[must_use]
    pub fn with_hold_until(self, tick: u64) -> Self {
        Self { held_until: tick, ..self }
    }

    /// Its name.
    pub const fn id(&self) -> ContainerId {
        self.id
    }

    /// Its box.
    pub const fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many occupants of one kind it holds.
    pub const fn occupants(&self, kind: Occupant) -> u32 {
        self.occupants[kind as usize]
    }

    /// Its ties.
    pub fn ties(&self) -> &[TieId] {
        &self.ties
    }

    /// The parties that have a member in it.
    pub fn parties(&self) -> &[PartyId] {
        &self.parties
    }

    /// Where its players stand.
    pub fn player_positions(&self) -> &[[i32; 3]] {
        &self.player_positions
    }

    /// Whether it asks for a worker of its own.
    pub const fn is_dedicated(&self) -> bool {
        self.is_dedicated
    }

    /// The first tick at which it may move.
    pub const fn held_until(&self) -> u64 {
        self.held_until
    }
}
