//! Gives each mover its turn, and chooses what it does in that turn. This decides results.

use super::chain::{CandidateSteps, ChainMember};
use super::order::TurnOrder;
use super::pibt::{Arbiter, ChainRotation};
use super::{blockers, bodies, links};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{IntentFlags, PackedIntent};
use crate::movement::proposals::MoveDecision;

/// Gives the turns that `order` lists. A mover that an earlier chain has decided gets none.
#[inline(always)]
pub(super) fn take_turns(arbiter: &mut Arbiter<'_>, order: &mut TurnOrder, tile_of: impl Fn(Slot) -> TileIndex) {
    let (proposals, crowd) = (arbiter.table.proposals, arbiter.table.scene.crowd);
    // In a mixed crowd, a mover that was pushed in vain has yet to meet its blockers. In a uniform one `stopped` is
    // `PROPOSED`, so the second test adds nothing, and the loop needs no branch.
    let stopped = if crowd.is_mixed { MoveDecision::STAYS } else { MoveDecision::PROPOSED };
    let needs_turn = move |slot| {
        let decision = proposals.decision(slot);
        (decision == MoveDecision::PROPOSED) | (decision == stopped)
    };
    while let Some(next) = order.next_few(&arbiter.table.scene, needs_turn) {
        for slot in next.iter().map(|ranked| ranked.slot()) {
            if proposals.decision(slot) == MoveDecision::PROPOSED {
                take_turn(arbiter, slot, tile_of(slot), proposals.intent(slot));
            } else if proposals.decision(slot) == stopped {
                blockers::meet(arbiter, slot, tile_of(slot), proposals.intent(slot).unpack());
            }
        }
    }
}

#[inline(always)]
fn take_turn(arbiter: &mut Arbiter<'_>, slot: Slot, tile_index: TileIndex, intent: PackedIntent) {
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

/// Takes the whole turn of a large body, or of a flyer at a link, and says whether it moved.
///
/// Any other agent still has its chain to run. This lets that use a link, and pushes a large body out of its way.
#[inline(never)]
fn take_far_reaching_turn(arbiter: &mut Arbiter<'_>, head: &mut ChainMember) -> Option<bool> {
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
