//! What is remembered of knots from tick to tick. This is only data: `movement/rest` works on it.

use crate::AgentId;
use crate::base::cow::{Shared, SharedMap};
use crate::base::grid::TileIndex;
use crate::routing::GoalKey;

/// One step of a joint plan, between two anchors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlannedStep {
    pub agent: AgentId,
    pub from: TileIndex,
    pub to: TileIndex,
}

/// The steps that are left of a joint plan. They are legal one after another, and those that share no tile may be
/// taken at once.
pub(crate) type Plan = Vec<PlannedStep>;

/// What the looks at one agent have found, since it set out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Struggle {
    /// The least distance to its goal, in steps along its route.
    pub best_distance: u32,
    /// The tick of the last look.
    pub looked_at: u64,
    /// The count of [news](Knots::commands) then.
    pub news: u64,
    /// The hash of the last knot for which no plan was found. Searching that again would be in vain.
    pub hopeless: u64,
}

impl Default for Struggle {
    fn default() -> Struggle {
        Struggle { best_distance: u32::MAX, looked_at: 0, news: 0, hopeless: 0 }
    }
}

/// Where commands have made room, into which those who have settled may move up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Departures {
    /// The tiles that standing agents have left since the last tick, or were told to.
    pub tiles: Vec<TileIndex>,
    /// The shared goals that somebody has left, until all their agents have settled again. These hold no reference.
    pub goals: Vec<GoalKey>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Knots {
    /// Oldest first. No two have an agent or a tile ahead in common.
    pub plans: Shared<Vec<Plan>>,
    pub struggles: SharedMap<AgentId, Struggle>,
    /// Where each agent without a goal stood before it was pushed, until it has walked back or given that up.
    pub homes: SharedMap<AgentId, TileIndex>,
    pub departures: Departures,
    /// The work units that searches have overdrawn.
    pub debt: u32,
    /// How many commands there have been. Commands and arrivals are *news*.
    pub commands: u64,
    /// The last tick in or after which anything changed that could open a way.
    pub stirred_at: u64,
    /// Whether some agent that is blocked may not have tried again since then.
    pub owes_roll_call: bool,
}

impl Knots {
    pub fn stir(&mut self, tick: u64) {
        (self.stirred_at, self.owes_roll_call) = (tick, true);
    }

    /// Whether all who are blocked try again in this tick, since the world has just come to a stand.
    pub fn is_roll_call(&self, tick: u64) -> bool {
        self.owes_roll_call && self.stirred_at + 1 < tick
    }
}
