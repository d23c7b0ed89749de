//! The description of an agent to spawn.

use super::{Order, Placement, Speed};
use crate::{ClassId, Key, Team, Tile};

/// An agent to be spawned.
///
/// ```
/// # use throng::{Agent, Goal, Key, Speed, Team};
/// let guard = Agent::at((3, 4)).team(Team::new(1)).keys([Key::new(7)]).speed(Speed::ratio(1, 8)?).order(Goal::tile((9, 9)));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Agent {
    pub(crate) at: Option<(Tile, Placement)>,
    pub(crate) class: ClassId,
    pub(crate) keys: Vec<Key>,
    pub(crate) team: Team,
    pub(crate) speed: Speed,
    pub(crate) priority: u8,
    pub(crate) order: Option<Order>,
}

impl Agent {
    /// An idle agent on `tile`, of class 0 and team 0, at full speed.
    pub fn at(tile: impl Into<Tile>) -> Agent {
        Agent { at: Some((tile.into(), Placement::Exact)), ..Agent::default() }
    }

    /// The same on the free tile nearest to `tile`.
    pub fn near(tile: impl Into<Tile>) -> Agent {
        Agent { at: Some((tile.into(), Placement::Nearest)), ..Agent::default() }
    }

    /// The same off the board, until it is [placed](crate::Simulation::place).
    pub fn parked() -> Agent {
        Agent::default()
    }

    /// Sets the movement class.
    pub fn class(self, class: ClassId) -> Agent {
        Agent { class, ..self }
    }

    /// Sets the keys that open doors.
    pub fn keys(self, keys: impl IntoIterator<Item = Key>) -> Agent {
        Agent { keys: keys.into_iter().collect(), ..self }
    }

    /// Sets the team.
    pub fn team(self, team: Team) -> Agent {
        Agent { team, ..self }
    }

    /// Sets the speed on ground of cost 1.
    pub fn speed(self, speed: Speed) -> Agent {
        Agent { speed, ..self }
    }

    /// Sets who goes first in a contest. Each level is worth 256 ticks of waiting, so low ones do not starve.
    ///
    /// Bodies larger than a tile go before those that are not.
    pub fn priority(self, priority: u8) -> Agent {
        Agent { priority, ..self }
    }

    /// Gives the agent its first order.
    pub fn order(self, order: impl Into<Order>) -> Agent {
        Agent { order: Some(order.into()), ..self }
    }
}
