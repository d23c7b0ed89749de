//! How an agent fights.

use serde::{Deserialize, Serialize};

use crate::Error;

/// How an agent on an [attack-move](crate::Order::AttackMove) treats enemies. Damage is the game's.
///
/// Distances are in a straight line between the nearest tiles of two bodies on one layer, rounded to whole tiles.
///
/// ```
/// # use throng::Attack;
/// let sword = Attack::within(10);
/// let bow = Attack::within(12).range(6).in_sight();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[must_use]
pub struct Attack {
    pub(crate) radius: u8,
    pub(crate) range: u8,
    pub(crate) needs_sight: bool,
}

impl Attack {
    /// The largest radius, and the largest range.
    pub const MAX_TILES: u8 = 32;

    /// That of an agent that does not fight.
    pub(crate) const NONE: Attack = Attack { radius: 0, range: 0, needs_sight: false };

    /// Turns aside for an enemy within `radius` tiles, unless the walk there is half as long again, and stops beside it.
    /// With a radius of 0 it keeps to its way.
    pub const fn within(radius: u8) -> Attack {
        Attack { radius, range: 1, needs_sight: false }
    }

    /// Stops as soon as an enemy is within `range` tiles, which is at least 1. Walls between do not matter.
    pub const fn range(self, range: u8) -> Attack {
        Attack { range, ..self }
    }

    /// An enemy is in range only if it is also in [sight](crate::Simulation::line_of_sight).
    pub const fn in_sight(self) -> Attack {
        Attack { needs_sight: true, ..self }
    }

    #[inline(always)]
    pub(crate) fn is_some(self) -> bool {
        self.range != 0
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        Error::unless(self.radius <= Attack::MAX_TILES, "an attack's radius", "at most 32")?;
        Error::unless((1..=Attack::MAX_TILES).contains(&self.range), "an attack's range", "from 1 to 32")
    }
}
