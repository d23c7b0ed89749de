//! Goals, as a game describes them.

use serde::{Deserialize, Serialize};

use crate::base::grid::Grid;
use crate::{AgentId, Error, Rect, Team, Tile};

/// Where an agent wants to be.
///
/// An agent alone with its goal ends on one of the goal's tiles. Agents with equal goals share their routes, and those
/// for whom the goal has no room settle around it. They move up when the game takes somebody off it.
///
/// ```
/// # use throng::{AgentId, Goal};
/// # let hero = AgentId::new(0);
/// let at_the_well = Goal::tile((40, 12)).within(1);
/// let away_from_the_hero = Goal::agent(hero).flee(20);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[must_use]
#[doc(alias("target", "destination"))]
pub struct Goal {
    pub(crate) place: Place,
    pub(crate) range: u8,
    pub(crate) flees: bool,
    pub(crate) approaches: bool,
    /// If this is one member's place in a group, or the set of all their places, the tile that the group was sent to.
    pub(crate) rally: Option<Tile>,
}

/// What a [`Goal`] is measured from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// A box, which may be one tile.
    Rect(Rect),
    /// Tiles in order, without repeats.
    Set(Box<[Tile]>),
    /// Another agent.
    Agent(AgentId),
    /// The agents on the board to which this team is hostile.
    EnemyOf(Team),
}

impl Goal {
    /// One tile.
    pub fn tile(tile: impl Into<Tile>) -> Goal {
        let tile = tile.into();
        Goal::rect(Rect::new(tile, tile))
    }

    /// Whichever tile of the box is nearest by walking.
    pub fn rect(rect: Rect) -> Goal {
        Goal::new(Place::Rect(rect))
    }

    /// Whichever of the tiles is nearest by walking.
    pub fn set(tiles: impl IntoIterator<Item = impl Into<Tile>>) -> Goal {
        let mut tiles: Vec<Tile> = tiles.into_iter().map(Into::into).collect();
        tiles.sort_unstable();
        tiles.dedup();
        if let [only] = tiles[..] { Goal::tile(only) } else { Goal::new(Place::Set(tiles.into())) }
    }

    /// Next to another agent on the board, wherever it goes, as by [`within(1)`](Self::within). While it is parked, and
    /// once it is despawned, the goal stays where it last stood.
    pub fn agent(agent: AgentId) -> Goal {
        Goal::new(Place::Agent(agent)).within(1)
    }

    /// Next to whichever enemy of `team` is nearest by walking. All who have this goal share one flow field, however many
    /// enemies there are. Without any it is unreachable.
    ///
    /// The goal moves with the enemies: a tick later for every 256 of them, and at most 32 ticks late.
    pub fn nearest_enemy(team: Team) -> Goal {
        Goal::new(Place::EnemyOf(team)).within(1)
    }

    /// Counts as reached at `range` tiles or less, in a straight line rounded to whole tiles, on the same layer.
    /// Walls between do not matter. A large body measures from its nearest tile.
    pub fn within(self, range: u8) -> Goal {
        Goal { range, flees: false, ..self }
    }

    /// Turns the goal round: it is reached anywhere beyond `range` tiles, measured as for [`within`](Self::within).
    ///
    /// Routes lead to the rim of that range on its own layer. Where the walls allow no way there, it is unreachable.
    pub fn flee(self, range: u8) -> Goal {
        Goal { range, flees: true, ..self }
    }

    /// While the goal is unreachable, walks to the reachable tile nearest to it, and is `Unreachable` there.
    pub fn approach(self) -> Goal {
        Goal { approaches: true, ..self }
    }

    /// What it is measured from.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The range that was given to [`within`](Self::within) or [`flee`](Self::flee), or 0.
    pub fn range(&self) -> u8 {
        self.range
    }

    /// Whether it is [turned round](Self::flee).
    pub fn flees(&self) -> bool {
        self.flees
    }

    /// Whether it is [approached](Self::approach) while it is unreachable.
    pub fn approaches(&self) -> bool {
        self.approaches
    }

    fn new(place: Place) -> Goal {
        Goal { place, range: 0, flees: false, approaches: false, rally: None }
    }

    /// The agent that the goal follows.
    pub(crate) fn leader(&self) -> Option<AgentId> {
        if let Place::Agent(agent) = self.place { Some(agent) } else { None }
    }

    /// The team whose nearest enemy it is.
    pub(crate) fn hunter(&self) -> Option<Team> {
        if let Place::EnemyOf(team) = self.place { Some(team) } else { None }
    }

    /// Whether it is the places of a whole group, to which its members march together.
    pub(crate) fn is_march(&self) -> bool {
        self.rally.is_some() && matches!(self.place, Place::Set(_))
    }

    /// The one tile that the goal is at, if it is.
    pub(crate) fn only_tile(&self) -> Option<Tile> {
        if let Place::Rect(rect) = self.place { Some(rect.low()).filter(|&low| low == rect.high()) } else { None }
    }

    /// Checks everything except that the agent to follow exists.
    pub(crate) fn check(&self, grid: &Grid) -> Result<(), Error> {
        let inside = |tile: &Tile| grid.checked_index(tile).map(drop);
        match &self.place {
            Place::Rect(rect) => [rect.low(), rect.high()].iter().try_for_each(inside),
            Place::Set(tiles) => {
                let is_set = !tiles.is_empty() && tiles.is_sorted_by(|a, b| a < b);
                Error::unless(is_set, "a goal's set", "one or more distinct tiles")?;
                tiles.iter().try_for_each(inside)
            }
            Place::Agent(_) | Place::EnemyOf(_) => {
                Error::unless(self.range > 0 || self.flees, "the range around an agent", "at least 1")
            }
        }
    }
}
