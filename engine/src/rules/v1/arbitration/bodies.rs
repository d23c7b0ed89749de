//! The turns of large bodies and of those who run into one, under version 1. All are in the serial pass.

use super::detour::{self, Dodge};
use crate::Rect;
use crate::agents::store::AgentColumns;
use crate::base::direction::Dirs;
use crate::base::grid::{TileIndex, body_bounds};
use crate::base::slot::Slot;
use crate::movement::arbitrate::chain::Attempt;
use crate::movement::arbitrate::clearing::{AreaClaim, BodyStep, clear_area, move_body};
use crate::movement::arbitrate::pibt::{Arbiter, Policy};
use crate::movement::arbitrate::reservations::ReservationTable;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::proposals::MoveDecision;
use crate::movement::scene::MovementScene;

/// Takes the turn of a large body, and says whether it moved. `landing` is where the link that it wants comes out.
pub(super) fn take_turn(
    arbiter: &mut Arbiter<'_, impl Policy>,
    slot: Slot,
    tile_index: TileIndex,
    intent: Intent,
    landing: Option<TileIndex>,
) -> bool {
    let grid = arbiter.table.scene.grid;
    if lets_pusher_pass(&arbiter.table, slot, landing.unwrap_or(grid.step(tile_index, intent.preferred))) {
        return false;
    }
    let detour = match detour::dodge(&arbiter.table, slot, tile_index, intent) {
        Some(Dodge::Wait) => return false,
        Some(Dodge::Step(dir)) => Dirs::only(dir),
        None => Dirs::NONE,
    };
    let Intent { best, nearer, preferred, .. } = intent;
    let tiers = [detour, best & Dirs::only(preferred), best.without(preferred), nearer & !best];
    let steps = tiers
        .into_iter()
        .flat_map(Dirs::iter)
        .map(|dir| Attempt { step: Some(dir), target: grid.step(tile_index, dir) });
    let attempts = landing.map(|target| Attempt { step: None, target }).into_iter().chain(steps);
    let outcome =
        attempts.map(|attempt| move_body(arbiter, slot, intent, attempt, 0)).find(|&it| it != BodyStep::Failed);
    // A body that is wedged in lets less urgent agents push it.
    if outcome.is_none() && intent.is(IntentFlags::IMPATIENT) {
        arbiter.table.proposals.undecide(slot);
    }
    outcome == Some(BodyStep::Moved)
}

/// Asks the large body in a small agent's way, if there is one, to take a step aside. The agent does so only once it is
/// impatient, or if it has the right of way and no other step that gets nearer.
pub(super) fn push_large_blocker(
    arbiter: &mut Arbiter<'_, impl Policy>,
    slot: Slot,
    tile_index: TileIndex,
    intent: Intent,
) {
    let ReservationTable { scene, occupancy, proposals, .. } = &arbiter.table;
    let Some(blocker) = scene.large_blocker(occupancy, slot, intent).filter(|_| !intent.is(IntentFlags::GENTLE)) else {
        return;
    };
    let has_right_of_way = !scene.flags(blocker).walks() || returns_after(scene, blocker, slot);
    if (has_right_of_way && !intent.nearer.has_several()) || intent.is(IntentFlags::IMPATIENT) {
        // The body must not push this agent in turn.
        proposals.decide(slot, MoveDecision::STAYS);
        let ahead = scene.grid.tile(scene.grid.step(tile_index, intent.preferred));
        let area = Rect::new(ahead, ahead);
        clear_area(arbiter, AreaClaim { area, team: intent.team, step: Some(intent.preferred), depth: 0 }, &[blocker]);
    }
}

/// Whether a body that was pushed off its goal waits with its step to `target`, since that would undo the push.
fn lets_pusher_pass(table: &ReservationTable<'_>, slot: Slot, target: TileIndex) -> bool {
    let (scene, (agents, lane)) = (&table.scene, table.scene.agent(slot));
    let around = body_bounds(scene.grid.tile(target), agents.size[lane]).widened(1).tiles();
    let mut others = around.filter_map(|tile| table.occupancy.get(scene.grid.index_of(tile)?));
    scene.flags(slot).has_settled_before()
        && agents.stalled[lane] < scene.rules.body_courtesy_ticks
        && others.any(|other| scene.flags(other).walks() && returns_after(scene, slot, other))
}

/// Whether an agent is on its way back to its goal, and set out later than `other`.
fn returns_after(scene: &MovementScene<'_>, slot: Slot, other: Slot) -> bool {
    let age = |(agents, lane): (&AgentColumns, usize)| (scene.tick as u32).wrapping_sub(agents.since[lane]);
    scene.flags(slot).has_settled_before() && age(scene.agent(slot)) < age(scene.agent(other))
}
