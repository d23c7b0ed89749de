//! Clears the way for a body that is larger than a tile. This decides results.
//!
//! PIBT has one agent in each member's way. A large body may have several, and one step aside may not take an agent out
//! of its way. So it has each of them step towards the nearer edge, and waits until all are clear. If one cannot move,
//! the others' steps are undone.

use smallvec::SmallVec;

use super::chain::{Attempt, CandidateSteps, ChainMember};
use super::pibt::{Arbiter, ChainRotation, Policy};
use super::reservations::ReservationTable;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, body_bounds};
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::one_way::OneWaySteps;
use crate::movement::proposals::{MoveDecision, StepDir};
use crate::world::terrain::MAX_BODY_SIZE;
use crate::{Rect, Team};

/// How far from its anchor an agent may look for a way out of a claimed area.
const REACH_TILES: i32 = 3 * MAX_BODY_SIZE as i32;

/// How a large body's attempt at a step has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyStep {
    Moved,
    /// Those in the way have begun to leave it.
    Waits,
    Failed,
}

/// An area that somebody wants to enter, and that its occupants are asked to leave.
#[derive(Clone, Copy)]
pub(crate) struct AreaClaim {
    pub area: Rect,
    /// The claimant's team, and the step by which it would enter.
    pub team: Team,
    pub step: StepDir,
    /// How many large bodies are pushing the claimant in turn.
    pub depth: u32,
}

/// Tries one step of a large body, which `depth` others are pushing. Only a straight step or a link pushes anybody.
pub(crate) fn move_body<P: Policy>(
    arbiter: &mut Arbiter<'_, P>,
    slot: Slot,
    intent: Intent,
    attempt: Attempt,
    depth: u32,
) -> BodyStep {
    let (ReservationTable { scene, occupancy, proposals, .. }, Attempt { step, target }) = (arbiter.table, attempt);
    let (grid, tile_index, size) = (scene.grid, scene.tile_index(slot), scene.size(slot));
    let others_under = |anchor: TileIndex| {
        grid.body(anchor, size).filter_map(|tile_index| occupancy.get(tile_index)).filter(move |&other| other != slot)
    };
    proposals.decide(slot, MoveDecision::STAYS);
    let diagonal = step.filter(|dir| dir.is_diagonal());
    let mut swept = diagonal.into_iter().flat_map(Dir::parts).map(|side| grid.step(tile_index, side));
    if swept.any(|anchor| others_under(anchor).next().is_some()) {
        return BodyStep::Failed;
    }
    if others_under(target).next().is_some() {
        let mut blockers: SmallVec<[Slot; 4]> = others_under(target).collect();
        blockers.sort_unstable_by_key(|&other| scene.id(other));
        blockers.dedup();
        let may_push = diagonal.is_none() && depth < scene.rules.body_push_depth && !intent.is(IntentFlags::GENTLE);
        let claim = AreaClaim { area: body_bounds(grid.tile(target), size), team: intent.team, step, depth };
        if !may_push || !clear_area(arbiter, claim, &blockers) {
            return BodyStep::Failed;
        } else if others_under(target).next().is_some() {
            return BodyStep::Waits;
        }
    }
    grid.body(tile_index, size).for_each(|tile_index| occupancy.set(tile_index, None));
    grid.body(target, size).for_each(|tile_index| arbiter.table.reserve(slot, tile_index, MoveDecision::moved(step)));
    arbiter.log_move(slot, step, target);
    BodyStep::Moved
}

/// Has each of `blockers` take a step towards leaving a claimed area, while chains keep out of it. If one cannot, all
/// these moves are undone, and it returns false. Calls nest, when a blocker is a large body itself.
pub(crate) fn clear_area<P: Policy>(arbiter: &mut Arbiter<'_, P>, claim: AreaClaim, blockers: &[Slot]) -> bool {
    let outer_area = arbiter.scratch.keep_clear.replace(claim.area);
    let (logged, landed) = (arbiter.scratch.undo_log.len(), arbiter.scratch.landings.len());
    let has_succeeded = blockers.iter().all(|&blocker| {
        // An earlier blocker may have pushed this one already.
        arbiter.scratch.undo_log.iter().any(|&(moved, _)| moved == blocker) || make_way(arbiter, blocker, claim)
    });
    if !has_succeeded {
        undo_moves(&arbiter.table, &arbiter.scratch.undo_log[logged..]);
        arbiter.scratch.undo_log.truncate(logged);
        arbiter.scratch.landings.truncate(landed);
    }
    arbiter.scratch.keep_clear = outer_area;
    if outer_area.is_none() {
        arbiter.scratch.undo_log.clear();
    }
    has_succeeded
}

/// Puts agents back where they began the tick. All are lifted off first, since one may stand where another stood.
fn undo_moves(table: &ReservationTable<'_>, moves: &[(Slot, TileIndex)]) {
    let ReservationTable { scene, occupancy, proposals, .. } = table;
    let cover = |slot: Slot, anchor: TileIndex, occupant: Option<Slot>| {
        scene.grid.body(anchor, scene.size(slot)).for_each(|tile_index| occupancy.set(tile_index, occupant));
    };
    for &(slot, target) in moves {
        cover(slot, target, None);
    }
    for &(slot, _) in moves {
        cover(slot, scene.tile_index(slot), Some(slot));
        proposals.undecide(slot);
    }
}

/// Has an agent take a step towards leaving a claimed area, and says whether it did. A large one may instead begin to
/// clear its own way.
fn make_way<P: Policy>(arbiter: &mut Arbiter<'_, P>, slot: Slot, claim: AreaClaim) -> bool {
    let (grid, tile_index) = (arbiter.table.scene.grid, arbiter.table.scene.tile_index(slot));
    let is_in_reach = arbiter.table.is_well_within_bounds(tile_index, REACH_TILES);
    let Some(intent) = arbiter.table.intent_if_pushable(slot, claim.team).filter(|_| is_in_reach) else { return false };
    // It acts for the claimant, so its own flags, such as being gentle, do not hold it back.
    ways_out(&arbiter.table, slot, intent, claim).into_iter().any(|dir| {
        if intent.is(IntentFlags::LARGE) {
            let intent = Intent { flags: IntentFlags::LARGE, ..intent };
            let attempt = Attempt { step: Some(dir), target: grid.step(tile_index, dir) };
            move_body(arbiter, slot, intent, attempt, claim.depth + 1) != BodyStep::Failed
        } else {
            let intent = Intent { flags: IntentFlags::IMPATIENT, ..intent };
            let head = ChainMember::new(slot, tile_index, intent, CandidateSteps::new([Dirs::only(dir)]));
            arbiter.pibt(head, ChainRotation::Forbidden)
        }
    })
}

/// The straight directions in which an agent can walk out of a claimed area, other than towards the claimant.
///
/// The best come first: those that no large body or foe clogs, then those that do not merely run ahead of the claimant,
/// then the shortest, and then those that bring the agent nearer to its own goal.
fn ways_out(table: &ReservationTable<'_>, slot: Slot, intent: Intent, claim: AreaClaim) -> SmallVec<[Dir; 4]> {
    let scene = &table.scene;
    let (tile_index, size, nav) = (scene.tile_index(slot), scene.size(slot), scene.nav(slot));
    let is_outside = |anchor: TileIndex| !claim.area.overlaps(body_bounds(nav.grid.tile(anchor), size));
    let is_clogged = |anchor: TileIndex| {
        let mut others = nav.grid.body(anchor, size).filter_map(|tile_index| table.occupancy.get(tile_index));
        others.any(|other| other != slot && (scene.size(other) > 1 || scene.is_foe(other, intent.team)))
    };
    let is_ahead = |dir: Dir| claim.step.is_some_and(|step| step.parts().contains(&dir));
    let with_key = |dir: Dir| {
        let steps = |at: TileIndex| nav.steps(at) | OneWaySteps::of(scene, slot, at).yielding;
        let walk = std::iter::successors(Some(tile_index), |&at| steps(at).has(dir).then(|| nav.grid.step(at, dir)));
        let steps = walk.clone().position(is_outside)?;
        // The whole way is checked. One that turned out clogged only halfway would be given up for the opposite one,
        // again and again.
        let is_clogged = walk.take(steps + 1).any(is_clogged);
        Some(((is_clogged, is_ahead(dir) && !intent.best.has(dir), steps, !intent.nearer.has(dir)), dir))
    };
    let mut ways: SmallVec<[_; 4]> =
        Dirs::STRAIGHT.iter().filter(|&dir| !is_ahead(dir.opposite())).filter_map(with_key).collect();
    ways.sort_unstable();
    ways.into_iter().map(|(_, dir)| dir).collect()
}
