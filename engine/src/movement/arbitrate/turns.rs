//! Gives each mover its turn. This decides results.

use super::order::TurnOrder;
use super::pibt::{Arbiter, Policy};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::proposals::MoveDecision;

/// Gives the turns that `order` lists. A mover that an earlier chain has decided gets none.
#[inline(always)]
pub(super) fn take_turns<P: Policy>(
    arbiter: &mut Arbiter<'_, P>,
    order: &mut TurnOrder,
    tile_of: impl Fn(Slot) -> TileIndex,
) {
    let (proposals, crowd) = (arbiter.table.proposals, arbiter.table.scene.crowd);
    // In a mixed crowd, a mover that was pushed in vain has yet to meet its blockers. In a uniform one `stopped` is
    // `PROPOSED`, so the other tests add nothing, and the loop needs no branch.
    let stopped =
        if P::meets_blockers(crowd) { [MoveDecision::STAYS, MoveDecision::WAITS] } else { [MoveDecision::PROPOSED; 2] };
    let needs_turn = move |slot| {
        let decision = proposals.decision(slot);
        (decision == MoveDecision::PROPOSED) | (decision == stopped[0]) | (decision == stopped[1])
    };
    while let Some(next) = order.next_few(&arbiter.table.scene, needs_turn) {
        for slot in next.iter().map(|ranked| ranked.slot()) {
            if proposals.decision(slot) == MoveDecision::PROPOSED {
                P::take_turn(arbiter, slot, tile_of(slot), proposals.intent(slot));
            } else if stopped.contains(&proposals.decision(slot)) {
                P::meet_blockers(arbiter, slot, tile_of(slot), proposals.intent(slot).unpack());
            }
        }
    }
}
