//! What an agent does in its turn. This decides results.

use super::chain::{CandidateSteps, ChainMember};
use super::pibt::{Arbiter, ChainRotation, Policy};
use super::reservations::ReservationTable;
use super::{blockers, bodies, corridor, links, sidestep};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags, PackedIntent};
use crate::movement::rest::watch::step_ticks;
use crate::movement::scene::CrowdView;

/// Queues stand, large bodies take their turns in the blocks, and what neither settles is left to joint plans.
pub(in crate::movement) struct Queueing;

impl Policy for Queueing {
    const QUEUES_STAND: bool = true;

    #[inline(always)]
    fn take_turn(arbiter: &mut Arbiter<'_, Self>, slot: Slot, tile_index: TileIndex, intent: PackedIntent) {
        let queues_stand =
            arbiter.queues_stand && !arbiter.scratch.counterflow.is_near(arbiter.table.scene.grid, tile_index);
        // An agent that pushes nobody stays pushable, or it would shut out the less urgent ones who could.
        let (queues, candidates) = (queues_stand | intent.is(IntentFlags::GENTLE), CandidateSteps::advancing(intent));
        let mut head = ChainMember { slot, tile_index, intent: intent.with(IntentFlags::QUEUES, queues), candidates };
        let has_moved = if intent.is(IntentFlags::LARGE | IntentFlags::WANTS_LINK)
            && let Some(has_moved) = take_turn_without_chain(arbiter, &mut head)
        {
            has_moved
        } else if intent.is(IntentFlags::TIGHT)
            && let Some(has_moved) = arbiter.swap(head)
        {
            has_moved
        } else {
            arbiter.pibt(head, ChainRotation::Allowed)
        };
        if !has_moved && Self::meets_blockers(arbiter.table.scene.crowd) {
            Self::meet_blockers(arbiter, slot, tile_index, intent.unpack());
        }
    }

    #[inline(always)]
    fn meets_blockers(crowd: CrowdView<'_>) -> bool {
        crowd.is_mixed || crowd.has_large_bodies
    }

    #[inline(never)]
    fn meet_blockers(arbiter: &mut Arbiter<'_, Self>, slot: Slot, tile_index: TileIndex, mut intent: Intent) {
        let ReservationTable { scene, proposals, .. } = arbiter.table;
        // Those in its way move no more often than it does, so in a large crowd a slow agent looks once a step.
        let (agents, lane) = scene.agent(slot);
        if !arbiter.table.is_serial() && agents.stalled[lane] & (step_ticks(agents.pace[lane]) - 1) != 0 {
            return;
        }
        intent.flags |= IntentFlags::QUEUES;
        if scene.crowd.is_mixed {
            blockers::meet(arbiter, slot, tile_index, intent);
        }
        if intent.is(IntentFlags::LARGE) || proposals.decision(slot).has_moved() {
            return;
        }
        if scene.crowd.has_large_bodies
            && let Some(side) = sidestep::way_past(&arbiter.table, slot, intent)
        {
            let head = ChainMember::new(slot, tile_index, intent, CandidateSteps::new([Dirs::only(side)]));
            arbiter.pibt(head, ChainRotation::Forbidden);
        }
    }

    fn is_swap_required(table: &ReservationTable<'_>, pusher: Slot, pushed: Slot, start: TileIndex, dir: Dir) -> bool {
        corridor::is_swap_required(table, pusher, pushed, start, dir)
    }

    fn is_swap_possible(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, ahead: Dir) -> bool {
        corridor::is_swap_possible(table, slot, tile_index, ahead)
    }
}

/// Takes the whole turn of a large body, or of a flyer at a link, and says whether it moved. Any other agent still has
/// its chain to run, and this lets that use a link.
#[inline(never)]
fn take_turn_without_chain(arbiter: &mut Arbiter<'_, Queueing>, head: &mut ChainMember) -> Option<bool> {
    let (scene, intent) = (&arbiter.table.scene, head.intent.unpack());
    let may_take_link = intent.is(IntentFlags::WANTS_LINK) && arbiter.table.is_serial();
    let landing = may_take_link.then(|| links::landing(scene, head)).flatten();
    head.intent = head.intent.with(IntentFlags::LINK_UNTRIED, landing.is_some());
    if let Some(landing) = landing.filter(|_| scene.flags(head.slot).flies()) {
        arbiter.log_move(head.slot, None, landing);
        return Some(true);
    }
    intent.is(IntentFlags::LARGE).then(|| bodies::take_turn(arbiter, head.slot, intent, landing))
}
