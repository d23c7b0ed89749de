//! The fast path of [PIBT](super::pibt): walkers in the open who push each other, within a block and without swaps.
//!
//! Nearly all pushes are of this kind. This loop does for them just what single attempts would, and is small enough to
//! live in registers. It only speeds things up, and a test holds the two equal.

use multiversion::multiversion;

use super::chain::{CandidateSteps, ChainMember, way_back};
use super::queues;
use super::reservations::ReservationTable;
use crate::Rect;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::proposals::MoveDecision;

/// Takes a chain on from its `last` member, until it ends or that member's next candidate needs the plain code. If the
/// chain ends, this says whether it has moved.
#[inline(always)]
pub(super) fn extend(
    table: &ReservationTable<'_>,
    stack: &mut Vec<ChainMember>,
    last: &mut ChainMember,
    queues_stand: bool,
) -> Option<bool> {
    #[cfg(test)]
    crate::movement::fast_paths::FastPath::FastChain.is_on().then_some(())?;
    let bounds = table.bounds.as_ref()?;
    if queues_stand {
        extend_within::<true>(table, bounds, stack, last)
    } else {
        extend_within::<false>(table, bounds, stack, last)
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn extend_within<const QUEUES_STAND: bool>(
    table: &ReservationTable<'_>,
    bounds: &Rect,
    stack: &mut Vec<ChainMember>,
    last: &mut ChainMember,
) -> Option<bool> {
    let ReservationTable { scene, occupancy, proposals, .. } = table;
    let (grid, margin, mut member) = (scene.grid, scene.rules.block_margin_tiles as usize, *last);
    let mut chunk = occupancy.enter(member.tile_index.chunk());
    // Only the head's tile can make a swap conflict, since the other pushers' tiles are reserved.
    if let [head] = stack[..] {
        member.candidates = member.candidates.without(way_back(proposals.decision(head.slot).heading().dir()));
    }
    loop {
        let Intent { nearer, steps, preferred, team, .. } = member.intent.unpack();
        let neighbourhood = occupancy.neighbourhood(grid, chunk, member.tile_index, steps);
        let Some((dir, is_vacant)) = member.candidates.pick(neighbourhood, preferred) else {
            // Backtracking.
            table.stop(chunk, &member);
            let Some(pusher) = stack.pop() else { return Some(false) };
            (member, chunk) = (pusher, occupancy.enter(pusher.tile_index.chunk()));
            continue;
        };
        // Whoever has crossed this diagonal has reserved a tile beside it.
        if dir.is_diagonal()
            && (neighbourhood.reserved.has(dir.parts()[0]) | neighbourhood.reserved.has(dir.parts()[1]))
            && table.crosses_a_diagonal(member.tile_index, dir)
        {
            member.candidates.remove(dir);
            continue;
        }
        let target = grid.step(member.tile_index, dir);
        if target.chunk() != member.tile_index.chunk() {
            chunk = occupancy.enter(target.chunk());
        }
        if is_vacant {
            chunk.reserve(target, member.slot);
            proposals.decide(member.slot, MoveDecision::moved(Some(dir)));
            return Some(true);
        }
        let slot = chunk.occupant(target);
        let intent = proposals.intent(slot);
        let has_intent = proposals.decision(slot).has_intent();
        // Once a chain has met counterflow, nobody in it queues.
        let queues =
            QUEUES_STAND && member.intent.is(IntentFlags::QUEUES) && queues::joins_queue(member.intent, dir, intent);
        if (queues && proposals.decision(slot) == MoveDecision::WAITS) || (!has_intent && proposals.is_mid_step(slot)) {
            member.candidates.remove(dir);
            chunk = occupancy.enter(member.tile_index.chunk());
            continue;
        }
        if !has_intent
            || intent.is(!(IntentFlags::IMPATIENT | IntentFlags::STUCK))
            || (scene.crowd.is_mixed && !scene.crowd.teams.may_push(team, intent.unpack().team))
            // A chain starts in its block or beside it, so a short one cannot have left the margin.
            || (stack.len() + 2 > margin && !bounds.contains(grid.tile(target)))
        {
            *last = member;
            return None;
        }
        // Priority inheritance.
        chunk.reserve(target, member.slot);
        proposals.decide(member.slot, MoveDecision::moved(Some(dir)));
        if QUEUES_STAND {
            member.intent = queues::after_pushing(member.intent, queues);
        }
        stack.push(member);
        member =
            ChainMember { slot, tile_index: target, intent, candidates: CandidateSteps::giving_way(intent, nearer) };
        member.candidates.remove(dir.opposite());
        if queues {
            member = queues::queueing(member);
        }
    }
}
