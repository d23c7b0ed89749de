//! A game's own things, as it describes them.

use serde::{Deserialize, Serialize};

use super::cells::CellGrid;
use super::layout::{Incoming, SpatialItem, Tag};
use crate::base::geometry::Point;
use crate::{AgentId, EntityId, Error, Team};

/// A point or a box that queries can find, such as a projectile or a pickup. It takes no part in movement.
///
/// ```
/// # use throng::{Team, spatial::{Entity, Fixed}};
/// let shield = Entity::at((10, 4)).half_extents((Fixed::HALF, Fixed::ONE)).team(Team::new(2)).categories(0b10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Entity {
    /// Its centre, which must be in the grid. The rest of it may stick out.
    pub position: Point,
    /// How far it reaches from its centre along each axis, from 0 to [`CellGrid::MAX_LENGTH`].
    pub half_extents: Point,
    /// Its side, for [filters](super::Filter).
    pub team: Team,
    /// A bit for each of the game's categories that it is in, for filters.
    pub categories: u16,
}

impl Entity {
    /// A point, of team 0 and with the category mask 1.
    pub fn at(position: impl Into<Point>) -> Entity {
        Entity { position: position.into(), half_extents: Point::default(), team: Team::default(), categories: 1 }
    }

    /// Makes it a box.
    pub fn half_extents(self, half_extents: impl Into<Point>) -> Entity {
        Entity { half_extents: half_extents.into(), ..self }
    }

    /// Puts it in a team.
    pub fn team(self, team: Team) -> Entity {
        Entity { team, ..self }
    }

    /// Replaces its category mask.
    pub fn categories(self, categories: u16) -> Entity {
        Entity { categories, ..self }
    }

    /// Checks it, and converts it to the form that a layout holds.
    #[inline]
    pub(super) fn arrival(&self, id: u32, grid: &CellGrid) -> Result<Incoming, Error> {
        let half = self.half_extents.bits();
        let is_valid = half.iter().all(|half| (0..=CellGrid::MAX_LENGTH.0).contains(half));
        Error::unless(is_valid, "an entity's half extents", "from 0 to 4,096")?;
        let (cell, at) = grid.locate(self.position.bits()).ok_or(Error::OutsideGrid(self.position))?;
        let tag = Tag::new(self.team, self.categories);
        Ok(Incoming { cell, item: SpatialItem { id, at, tag, half: half.map(|half| half as i32) } })
    }
}

/// The two kinds of thing in space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// Those that the simulation moves.
    Agents,
    /// Those that the game moves.
    Entities,
}

/// [`AgentId`] or [`EntityId`]. This trait is sealed.
pub trait Member: bytemuck::Pod + Ord + Send + Sync + sealed::Sealed {
    /// What it names.
    const KIND: Kind;
}

impl Member for AgentId {
    const KIND: Kind = Kind::Agents;
}

impl Member for EntityId {
    const KIND: Kind = Kind::Entities;
}

mod sealed {
    #[expect(unnameable_types, reason = "that is the seal")]
    pub trait Sealed {}

    impl Sealed for crate::AgentId {}
    impl Sealed for crate::EntityId {}
}
