//! What movement tells the rest of the tick.
//!
//! The commit runs in parallel, and changes only each agent's own columns. Whatever else follows from a step or a wait
//! is reported, and dealt with later, on one thread and in the order of ids.

use crate::AgentId;
use crate::agents::lifecycle::Notice;
use crate::agents::store::StepTaken;
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::congestion::Sampling;
use crate::routing::RouteKey;

/// What a commit counts and reports.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReportOptions {
    pub tick: u64,
    /// Which agents' traffic is counted, if any is.
    pub sampling: Option<Sampling>,
    /// Whether to list each step that was taken.
    pub moves: bool,
    /// How long a blocked agent waits before it gives up, if it ever does.
    pub give_up_ticks: Option<u16>,
}

/// Why a walker is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    /// It has waited for a while.
    Waits,
    /// Many of its steps have got it no nearer.
    Mills,
    /// It has done either for long, or has long been on its way. It is *audited*, however busy the place is.
    Overdue,
}

/// The outcome of a tick's movement. Its lists are in no particular order.
#[derive(Debug, Default)]
pub(crate) struct MovementReport {
    /// What may change an agent's state.
    pub notices: Vec<(AgentId, Notice)>,
    /// Routes that lack a flow cell, and the tiles where they do.
    pub route_requests: Vec<(RouteKey, TileIndex)>,
    /// Empty unless [`ReportOptions::moves`] asks for them.
    pub steps_taken: Vec<StepTaken>,
    /// Those who stand before a wall or mark that their route leads through.
    pub breachers: Vec<Slot>,
    /// Each agent that was stopped by one whom it may not push, and that one.
    pub contacts: Vec<(AgentId, AgentId)>,
    /// The walkers to look at, and why.
    pub held_up: Vec<(Slot, Trouble)>,
    pub move_count: u64,
    /// Whether anybody moved, or tried to, or is in the middle of a step.
    pub had_activity: bool,
}

impl MovementReport {
    /// Adds all of `other`, and leaves it empty.
    pub(super) fn absorb(&mut self, other: &mut MovementReport) {
        let MovementReport {
            notices,
            route_requests,
            steps_taken,
            breachers,
            contacts,
            held_up,
            move_count,
            had_activity,
        } = other;
        self.notices.append(notices);
        self.route_requests.append(route_requests);
        self.steps_taken.append(steps_taken);
        self.breachers.append(breachers);
        self.contacts.append(contacts);
        self.held_up.append(held_up);
        self.move_count += std::mem::take(move_count);
        self.had_activity |= std::mem::take(had_activity);
    }
}
