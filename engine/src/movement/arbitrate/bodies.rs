//! The turn of a body that is larger than a tile. This decides results.
//!
//! It tries these in order, and stops at the first that works:
//!
//! 1. A step onto vacant tiles, if need be after those who go its way have had their turns.
//! 2. A [step aside](super::sidestep), round a large body or a foe.
//! 3. [Clearing](super::clearing) its way of those who rest or come towards it.
//!
//! While small agents leave its way, it claims the tiles that they have left, or others would fill them at once. It has
//! its turn before theirs in every tick, so the claim holds until it steps.

use super::chain::Attempt;
use super::clearing::{BodyStep, move_body};
use super::pibt::{Arbiter, Policy};
use super::sidestep;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::proposals::MoveDecision;

/// How far from its anchor an agent may look in its turn.
const REACH_TILES: i32 = 16;

/// At most this many bodies in a row are asked to go first, since each is a call on the stack.
const LONGEST_FILE: u32 = 32;

/// Says whether it moved. `landing` is where the link that it wants comes out.
pub(super) fn take_turn<P: Policy>(
    arbiter: &mut Arbiter<'_, P>,
    slot: Slot,
    intent: Intent,
    landing: Option<TileIndex>,
) -> bool {
    let proposals = arbiter.table.proposals;
    proposals.decide(slot, MoveDecision::STAYS);
    let outcome = match landing {
        Some(target) => move_body(arbiter, slot, intent, Attempt { step: None, target }, 0),
        None if advance(arbiter, slot, intent) || step_aside(arbiter, slot, intent) => BodyStep::Moved,
        None => push_ahead(arbiter, slot, intent),
    };
    if outcome == BodyStep::Failed {
        proposals.decide(slot, MoveDecision::WAITS);
    }
    outcome == BodyStep::Moved
}

/// The steps of a set, from the preferred one on.
fn in_order(steps: Dirs, preferred: Dir) -> impl Iterator<Item = Dir> + Clone {
    (steps & Dirs::only(preferred)).iter().chain(steps.without(preferred).iter())
}

fn advance<P: Policy>(arbiter: &mut Arbiter<'_, P>, slot: Slot, intent: Intent) -> bool {
    [intent.best, intent.nearer & !intent.best].into_iter().any(|tier| {
        let steps = in_order(tier, intent.preferred);
        steps.clone().any(|dir| step_if_clear(arbiter, slot, dir))
            || steps.into_iter().any(|dir| let_leaders_go(arbiter, slot, dir) && step_if_clear(arbiter, slot, dir))
    })
}

fn step_aside<P: Policy>(arbiter: &mut Arbiter<'_, P>, slot: Slot, intent: Intent) -> bool {
    sidestep::way_past(&arbiter.table, slot, intent).is_some_and(|side| step_if_clear(arbiter, slot, side))
}

/// A diagonal needs no more than its new tiles: one that crossed it would have to begin or end under the body.
fn step_if_clear<P: Policy>(arbiter: &mut Arbiter<'_, P>, slot: Slot, dir: Dir) -> bool {
    let scene = &arbiter.table.scene;
    let anchor = scene.tile_index(slot);
    let is_clear = arbiter.table.in_the_way(slot, anchor, scene.size(slot), dir).next().is_none();
    if is_clear {
        arbiter.put_body(slot, Attempt { step: Some(dir), target: scene.grid.step(anchor, dir) });
    }
    is_clear
}

/// Gives those in the way of a step their turns now, if all of them have yet to have one. Says whether it did.
fn let_leaders_go<P: Policy>(arbiter: &mut Arbiter<'_, P>, slot: Slot, dir: Dir) -> bool {
    let table = arbiter.table;
    let (scene, proposals) = (&table.scene, table.proposals);
    let (anchor, size) = (scene.tile_index(slot), scene.size(slot));
    let leads = |other: Slot| {
        proposals.decision(other) == MoveDecision::PROPOSED && {
            let its = proposals.intent(other).unpack();
            !its.nearer.is_empty()
                && !its.nearer.has(dir.opposite())
                && table.is_well_within_bounds(scene.tile_index(other), REACH_TILES)
        }
    };
    if arbiter.scratch.file_length == LONGEST_FILE || !table.in_the_way(slot, anchor, size, dir).all(leads) {
        return false;
    }
    arbiter.scratch.file_length += 1;
    for other in table.in_the_way(slot, anchor, size, dir).filter(|&other| leads(other)) {
        P::take_turn(arbiter, other, scene.tile_index(other), proposals.intent(other));
    }
    arbiter.scratch.file_length -= 1;
    true
}

/// Has those in the way of a straight step leave it, and claims the tiles that are vacant.
fn push_ahead<P: Policy>(arbiter: &mut Arbiter<'_, P>, slot: Slot, intent: Intent) -> BodyStep {
    let table = arbiter.table;
    let (scene, is_impatient) = (&table.scene, intent.is(IntentFlags::IMPATIENT));
    let (anchor, size) = (scene.tile_index(slot), scene.size(slot));
    let forward = intent.best.iter().flat_map(Dir::parts).collect::<Dirs>() & intent.nearer;
    let steps = in_order(forward, intent.preferred).filter(|_| !intent.is(IntentFlags::GENTLE));
    for dir in steps {
        let blockers = table.in_the_way(slot, anchor, size, dir);
        // Only a joint plan gets a large body off a goal of its own for long enough.
        let comes_back = |other: Slot| {
            let (others, lane) = scene.agent(other);
            others.size[lane] > 1 && others.route(lane).is_some_and(|route| !scene.routing.goals.is_shared(route))
        };
        let stands_firm = |other: Slot| {
            scene.is_foe(other, intent.team)
                || table.proposals.decision(other) == MoveDecision::PLANNED
                || (scene.flags(other).is_settled() && (scene.share_a_goal(slot, other) || comes_back(other)))
        };
        if blockers.clone().any(stands_firm) {
            continue;
        }
        let are_small = blockers.clone().all(|other| scene.size(other) == 1);
        let is_queue = blockers.clone().all(|other| sidestep::goes_along(&table, other, dir));
        let attempt = Attempt { step: Some(dir), target: scene.grid.step(anchor, dir) };
        match if is_queue { BodyStep::Failed } else { move_body(arbiter, slot, intent, attempt, 0) } {
            BodyStep::Moved => return BodyStep::Moved,
            BodyStep::Failed if !are_small || (is_queue && !is_impatient) => {}
            BodyStep::Failed | BodyStep::Waits => {
                scene.grid.leading_edge(anchor, size, dir).for_each(|tile_index| arbiter.claim(slot, tile_index));
                return BodyStep::Waits;
            }
        }
    }
    BodyStep::Failed
}
