//! The push policy: whether an agent in a chain's way yields, and which steps it tries first. This decides results.

use super::chain::{Attempt, CandidateSteps, ChainMember, way_back};
use super::reservations::ReservationTable;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::swaps::Swaps;
use crate::routing::FlowCell;

/// A chain whose last member, the pusher, attempts a step onto an occupied tile.
pub(super) struct ChainPush<'a> {
    /// The intent of the chain's head.
    pub head: Intent,
    /// The members before the pusher.
    pub earlier: &'a [ChainMember],
    pub pusher: &'a ChainMember,
    pub attempt: Attempt,
}

/// The agent in `slot` as the chain's next member, if it can be pushed.
///
/// `must_step_aside` is asked, with the agent's intent, only at a corridor: whether its own way would block the
/// pusher's.
#[inline]
pub(super) fn pushed_member(
    table: &ReservationTable<'_>,
    ChainPush { head, earlier, pusher, attempt }: ChainPush<'_>,
    slot: Slot,
    must_step_aside: impl FnOnce(Intent) -> bool,
) -> Option<ChainMember> {
    let (scene, tile_index) = (&table.scene, attempt.target);
    let (pusher_intent, back) = (pusher.intent.unpack(), way_back(attempt.step));
    let intent = table.is_within_bounds(tile_index).then(|| table.intent_if_pushable(slot, pusher_intent.team))??;

    // A gentle head only nudges along those who queue for the same obstacle. One at a wall to breach pushes nobody.
    let is_in_queue =
        !intent.is(IntentFlags::RESTS | IntentFlags::ROUTE_ENDS | IntentFlags::LOST) && (intent.best & back).is_empty();
    let may_be_nudged = || !head.is(IntentFlags::BREACHES) && intent.is(IntentFlags::GENTLE) && is_in_queue;
    if intent.is(IntentFlags::LARGE) || (head.is(IntentFlags::GENTLE) && !may_be_nudged()) {
        return None;
    }
    // An agent that is about to settle yields only to its own crowd. It would otherwise vie for its tile for ever.
    let shares_its_goal = |member: &ChainMember| scene.share_a_goal(slot, member.slot);
    if intent.is(IntentFlags::ROUTE_ENDS) && !shares_its_goal(pusher) {
        return None;
    }
    // A settled agent only closes up for its own crowd. If anybody else is in the chain, it makes way like any other,
    // so that a stranger can get out of the crowd.
    let has_settled =
        intent.is(IntentFlags::ROUTE_ENDS) || (intent.is(IntentFlags::RESTS) && scene.flags(slot).is_settled());
    if has_settled && shares_its_goal(pusher) && earlier.iter().all(shares_its_goal) {
        return Some(ChainMember::new(slot, tile_index, intent, closing_up(table, slot, tile_index, intent)));
    }

    // Where the pusher will go next. In the open, its present directions are a good guess, and need no look-up.
    let onward = if intent.is(IntentFlags::TIGHT | IntentFlags::RESTS) {
        scene.flow_cell_on(pusher.slot, tile_index).best()
    } else {
        pusher_intent.nearer
    };
    let Intent { best, nearer, spare, steps, .. } = intent;
    let aside = if scene.swaps == Swaps::Always { !onward } else { !onward & !back };
    let candidates = if intent.is(IntentFlags::BREACHES) {
        CandidateSteps::new([best, spare & aside])
    } else if head.is(IntentFlags::GENTLE) {
        CandidateSteps::new([best, nearer])
    } else if intent.is(IntentFlags::TIGHT) && must_step_aside(intent) {
        CandidateSteps::new([steps & !nearer & aside, steps & !nearer, steps])
    } else if scene.swaps == Swaps::InDeadlock {
        CandidateSteps::giving_way(intent.pack(), onward).putting_last(back & steps)
    } else {
        CandidateSteps::giving_way(intent.pack(), onward)
    };
    let may_take_link = intent.is(IntentFlags::NEAR_LINK) && table.is_serial();
    Some(ChainMember {
        slot,
        tile_index,
        intent: intent.pack().with(IntentFlags::LINK_UNTRIED, may_take_link),
        candidates,
    })
}

/// The steps by which a settled agent makes room for its own crowd: deeper into the crowd, or else towards a vacancy.
#[inline(never)]
fn closing_up(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, intent: Intent) -> CandidateSteps {
    let (scene, (agents, lane)) = (&table.scene, table.scene.agent(slot));
    let route = &scene.routing.goals[agents.route(lane).expect("it shares a walker's goal")];
    let flow_cell = |tile_index: TileIndex| route.toward_vacancy(tile_index, scene.grid.tile(tile_index));
    let stays_in_crowd = |&dir: &Dir| {
        let next = scene.grid.step(tile_index, dir);
        flow_cell(next) == FlowCell::END
            || table.occupancy.get(next).is_some_and(|other| scene.flags(other).is_settled())
    };
    let here = flow_cell(tile_index);
    let inward: Dirs = (here.nearer() & intent.steps).iter().filter(stays_in_crowd).collect();
    // The last tier is for a way to a vacancy that leads over empty tiles outside the crowd.
    CandidateSteps::new([inward & here.best(), inward, here.best() & intent.steps])
}
