//! What the seam asks of an ECS.

use std::hash::Hash;

use glam::{IVec2, IVec3, Vec2, Vec3};

use crate::{Agent, AgentId, Destination, Status, Tile};

/// An ECS world, as a [`Seam`](super::Seam) uses it.
///
/// Nothing is written while [`read`](Self::read) runs. Writes may be deferred, if they keep their order and take effect
/// before their entity is read again. A write to an entity that no longer exists must do nothing.
#[doc(alias = "adapter")]
pub trait Host {
    /// The handle of an entity.
    type Entity: Copy + Eq + Hash;

    /// Visits each entity whose [`Components`] have changed since the last call, or that was destroyed.
    ///
    /// The order does not matter. Visiting others, or one twice, does no harm.
    fn read(&mut self, visit: impl FnMut(Self::Entity, Components<'_>));

    /// Makes an entity for an agent that has none.
    fn create(&mut self) -> Self::Entity;

    /// Destroys an entity whose agent is gone.
    fn destroy(&mut self, entity: Self::Entity);

    /// Gives an entity its [`link`](Components::link), and takes its [`new_agent`](Components::new_agent) away.
    fn link(&mut self, entity: Self::Entity, agent: AgentId);

    /// Takes all of the adapter's components from an entity that has lost its agent.
    fn unlink(&mut self, entity: Self::Entity);

    /// Takes the [`new_agent`](Components::new_agent) and the [`link`](Components::link) from an entity that was refused
    /// an agent, and leaves it the rest.
    fn refuse(&mut self, entity: Self::Entity);

    /// Sets or adds the position of each of these entities. There can be as many as there are agents.
    fn set_positions(&mut self, positions: impl Iterator<Item = (Self::Entity, Tile)>);

    /// Sets or adds an entity's status.
    fn set_status(&mut self, entity: Self::Entity, status: Status);

    /// Sets, adds or removes an entity's [`goal`](Components::goal).
    fn set_goal(&mut self, entity: Self::Entity, goal: Option<Destination>);

    /// Adds or removes the mark of a [parked](Components::is_parked) entity.
    fn set_parked(&mut self, entity: Self::Entity, is_parked: bool);
}

/// Those components of an entity that the game may change. One that was destroyed has the default: none at all.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Components<'a> {
    /// Asks for an agent.
    pub new_agent: Option<&'a Agent>,
    /// New agents get their ids in the order of their ranks, then of their placements (parked, exact, nearest), and then
    /// of their tiles, properties and goals. Only between two that are equal in all of these does it matter which was
    /// read first, and then not to the simulation's state.
    pub rank: u64,
    /// The entity's agent. Removing it despawns the agent, and adding it adopts one that has no entity.
    pub link: Option<AgentId>,
    /// Where the agent is going. Changing it gives an order, and removing it stops the agent.
    pub goal: Option<&'a Destination>,
    /// Whether the agent is off the board. It comes back on the free tile nearest to the one that it left.
    pub is_parked: bool,
}

/// A game's own type for where an entity stands.
pub trait Position: Sized {
    /// The position of an entity that has had none.
    fn from_tile(tile: Tile) -> Self;

    /// Moves to `tile`. A type that holds more than the tile can keep the rest.
    #[inline]
    fn set_tile(&mut self, tile: Tile) {
        *self = Self::from_tile(tile);
    }
}

macro_rules! positions {
    ($($kind:ty: |$tile:ident| $position:expr;)*) => {$(
        impl Position for $kind {
            #[inline]
            fn from_tile($tile: Tile) -> $kind {
                $position
            }
        }
    )*};
}

positions! {
    Tile: |tile| tile;
    IVec2: |tile| IVec2::new(tile.x, tile.y);
    IVec3: |tile| tile.into();
    Vec2: |tile| IVec2::from_tile(tile).as_vec2();
    Vec3: |tile| IVec3::from(tile).as_vec3();
}
