//! Exits, as a game describes them and as routes name them.

use super::ids::{ExitId, RoomId};

/// Where an exit leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Destination {
    /// Always to this room.
    Room(RoomId),
    /// The game decides at the moment of use, and routes count on this room.
    Usually(RoomId),
    /// The game decides at the moment of use, and routes leave the exit out.
    Variable,
}

impl Destination {
    pub(super) fn room(self) -> Option<RoomId> {
        match self {
            Destination::Room(room) | Destination::Usually(room) => Some(room),
            Destination::Variable => None,
        }
    }
}

impl From<RoomId> for Destination {
    fn from(room: RoomId) -> Destination {
        Destination::Room(room)
    }
}

/// Whether an exit stops some actors, and whether the router may remember whom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lock {
    /// Anyone passes.
    #[default]
    Open,
    /// The verdict on an actor seldom changes, as with a key, and is cached.
    Static,
    /// The verdict can change at any moment, and is asked for whenever it could matter.
    Dynamic,
}

/// A directed edge: a one-way passage out of a room. A two-way door is two exits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "edge")]
pub struct Exit {
    pub(super) from: RoomId,
    pub(super) destination: Destination,
    pub(super) cost: u32,
    pub(super) lock: Lock,
}

impl Exit {
    /// An open exit that costs 1.
    pub fn new(from: RoomId, to: impl Into<Destination>) -> Exit {
        Exit { from, destination: to.into(), cost: 1, lock: Lock::Open }
    }

    /// The exit with another cost, which must be at least 1.
    #[must_use]
    pub const fn with_cost(self, cost: u32) -> Exit {
        Exit { cost, ..self }
    }

    /// The exit with another lock.
    #[must_use]
    pub const fn with_lock(self, lock: Lock) -> Exit {
        Exit { lock, ..self }
    }

    /// The room that the exit leaves.
    pub const fn source(&self) -> RoomId {
        self.from
    }

    /// Where the exit leads.
    pub const fn destination(&self) -> Destination {
        self.destination
    }

    /// What taking the exit costs.
    pub const fn cost(&self) -> u32 {
        self.cost
    }

    /// The exit's lock.
    pub const fn lock(&self) -> Lock {
        self.lock
    }
}

/// One exit of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hop {
    /// The exit to take.
    pub exit: ExitId,
    /// The room that it leads to, or usually leads to.
    pub to: RoomId,
    /// What it costs.
    pub cost: u32,
}
