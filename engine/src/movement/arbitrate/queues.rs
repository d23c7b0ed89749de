//! Who stands in a queue when pushed, and who makes way. This decides results.
//!
//! Pushing through gains nothing among agents who go the same way: they only trade places, and the jam boils. So it is
//! kept for counterflow, and for those who want to cross a queue.

use super::chain::ChainMember;
use super::reservations::ReservationTable;
use crate::base::direction::Dir;
use crate::movement::intent::{IntentFlags, PackedIntent};
use crate::movement::proposals::StepDir;

/// Whether an agent that is `pushed` by a step in `dir` may only go its own way.
#[inline(always)]
pub(super) fn joins_queue(pusher: PackedIntent, dir: Dir, pushed: PackedIntent) -> bool {
    let (own, its) = (pusher.unpack().nearer, pushed.unpack().nearer);
    let crosses = (own & its).is_empty() & pusher.is(IntentFlags::IMPATIENT);
    pusher.is(IntentFlags::QUEUES) & !its.has(dir.opposite()) & !its.is_empty() & own.has(dir) & !crosses
}

/// A pusher that has met counterflow is in no mere queue. If it fails it keeps its tile, or the less urgent agent would
/// push it back.
#[inline(always)]
pub(super) fn after_pushing(pusher: PackedIntent, has_joined_queue: bool) -> PackedIntent {
    if has_joined_queue { pusher } else { pusher.with(IntentFlags::QUEUES, false) }
}

/// A member that has joined a queue.
#[inline(always)]
pub(super) fn queueing(member: ChainMember) -> ChainMember {
    let candidates = member.candidates.without(!member.intent.unpack().nearer);
    ChainMember { intent: member.intent.with(IntentFlags::QUEUES, true), candidates, ..member }
}

/// Takes from a member that is `pushed` the candidates that would only stir a queue, or carry an idle agent along. None
/// if it has already found that it must wait.
#[inline]
pub(super) fn hold_back(
    table: &ReservationTable<'_>,
    pusher: &ChainMember,
    step: StepDir,
    mut pushed: ChainMember,
) -> Option<ChainMember> {
    let scene = &table.scene;
    // The swap technique may have told it to let the pusher by, and the front rank at a wall shifts for those behind.
    let goes_its_way = !(pushed.candidates.first_tier() & pushed.intent.unpack().nearer).is_empty()
        && !pushed.intent.is(IntentFlags::BREACHES);
    if goes_its_way && step.is_some_and(|dir| joins_queue(pusher.intent, dir, pushed.intent)) {
        return (!table.proposals.decision(pushed.slot).waits()).then_some(queueing(pushed));
    }
    // One that has settled comes back by itself, and in a corridor there is no other way.
    if pushed.intent.is(IntentFlags::RESTS)
        && !pushed.intent.is(IntentFlags::TIGHT)
        && !scene.flags(pushed.slot).is_settled()
    {
        pushed.candidates = pushed.candidates.without(scene.flow_cell_on(pusher.slot, pushed.tile_index).best());
    }
    Some(pushed)
}
