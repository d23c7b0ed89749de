//! Contests under version 1: whoever is pushed goes anywhere, and corridors are walked again in every contest.

mod bodies;
mod corridor;
mod detour;

use crate::base::direction::Dir;
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::arbitrate::chain::{CandidateSteps, ChainMember};
use crate::movement::arbitrate::pibt::{Arbiter, ChainRotation, Policy};
use crate::movement::arbitrate::reservations::ReservationTable;
use crate::movement::arbitrate::{blockers, links};
use crate::movement::intent::{Intent, IntentFlags, PackedIntent};
use crate::movement::proposals::MoveDecision;
use crate::movement::scene::CrowdView;

pub(crate) struct AlwaysPush;

impl Policy for AlwaysPush {
    const QUEUES_STAND: bool = false;

    #[inline(always)]
    fn take_turn(arbiter: &mut Arbiter<'_, Self>, slot: Slot, tile_index: TileIndex, intent: PackedIntent) {
        let mut head = ChainMember { slot, tile_index, intent, candidates: CandidateSteps::advancing(intent) };
        let has_moved = if arbiter.table.is_serial()
            && let Some(has_moved) = take_far_reaching_turn(arbiter, &mut head)
        {
            has_moved
        } else if intent.is(IntentFlags::TIGHT)
            && let Some(has_moved) = arbiter.swap(head)
        {
            has_moved
        } else {
            arbiter.pibt(head, ChainRotation::Allowed)
        };
        if !has_moved {
            if arbiter.table.scene.crowd.is_mixed {
                blockers::meet(arbiter, slot, tile_index, intent.unpack());
            }
            // An agent that is not going anywhere stays pushable, or it would shut out the less urgent ones who could.
            if intent.is(IntentFlags::GENTLE | IntentFlags::STUCK)
                && arbiter.table.proposals.decision(slot) == MoveDecision::STAYS
            {
                arbiter.table.release(slot, tile_index);
            }
        }
    }

    fn meets_blockers(crowd: CrowdView<'_>) -> bool {
        crowd.is_mixed
    }

    fn meet_blockers(arbiter: &mut Arbiter<'_, Self>, slot: Slot, tile_index: TileIndex, intent: Intent) {
        blockers::meet(arbiter, slot, tile_index, intent);
    }

    fn is_swap_required(table: &ReservationTable<'_>, pusher: Slot, pushed: Slot, start: TileIndex, dir: Dir) -> bool {
        corridor::is_swap_required(table, pusher, pushed, start, dir)
    }

    fn is_swap_possible(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, ahead: Dir) -> bool {
        corridor::is_swap_possible(table, slot, tile_index, ahead)
    }
}

/// Takes the whole turn of a large body, or of a flyer at a link, and says whether it moved.
///
/// Any other agent still has its chain to run. This lets that use a link, and pushes a large body out of its way.
#[inline(never)]
fn take_far_reaching_turn(arbiter: &mut Arbiter<'_, AlwaysPush>, head: &mut ChainMember) -> Option<bool> {
    let (ChainMember { slot, tile_index, .. }, intent) = (*head, head.intent.unpack());
    let scene = &arbiter.table.scene;
    let landing = intent.is(IntentFlags::WANTS_LINK).then(|| links::landing(scene, head)).flatten();
    head.intent = head.intent.with(IntentFlags::LINK_UNTRIED, landing.is_some());
    if let Some(landing) = landing.filter(|_| scene.flags(slot).flies()) {
        arbiter.log_move(slot, None, landing);
        Some(true)
    } else if intent.is(IntentFlags::LARGE) {
        Some(bodies::take_turn(arbiter, slot, tile_index, intent, landing))
    } else {
        bodies::push_large_blocker(arbiter, slot, tile_index, intent);
        None
    }
}
