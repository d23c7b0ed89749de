//! The group orders that need more than their members' goals: they hold a formation, or are queued. This is only data.

use std::sync::Arc;

use super::description::{Pace, Time};
use crate::{AgentId, Attack, Tile};

/// One such order, until no member has it before itself.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    /// The tile that the group was sent to, which each member's goal names.
    pub rally: Tile,
    /// The open tile nearest to that.
    pub centre: Tile,
    /// In the order of ids.
    pub members: Arc<Vec<LegMember>>,
    /// The slowest member's.
    pub pace: Pace,
    pub is_matched: bool,
    pub attack: Option<Attack>,
    /// None unless the formation is held.
    pub guide: Option<Guide>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LegMember {
    pub id: AgentId,
    pub place: Tile,
    /// From the guide to its slot. One that cannot get to the destination has none.
    pub offset: Option<(i32, i32)>,
    /// Whether it has set out on this leg.
    pub has_begun: bool,
}

/// The point that a formation's slots move with. It walks like an agent, but takes no tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guide {
    pub tile: Tile,
    /// Where it began to go straight at the destination, if it does.
    pub line_from: Option<Tile>,
    /// The offset to the tile that it heads for.
    pub heading: (i32, i32),
    /// When its last step ends.
    pub due: Time,
    pub steps_left: u32,
}
