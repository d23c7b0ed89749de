//! What a mover does when it is stopped by an agent that it cannot push: a foe, or a slower walker in mid-step. This
//! decides results.

use super::chain::{CandidateSteps, ChainMember};
use super::pibt::{Arbiter, ChainRotation, Policy};
use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::propose::wanted_link;

/// Reports a contact with the foe that has stopped an agent. If the foe or a slower agent is a walker, the agent also
/// tries to step round it, since routes avoid only those who stand still.
#[inline(never)]
pub(crate) fn meet<P: Policy>(arbiter: &mut Arbiter<'_, P>, slot: Slot, tile_index: TileIndex, intent: Intent) {
    let (scene, grid, occupancy) = (&arbiter.table.scene, arbiter.table.scene.grid, arbiter.table.occupancy);
    let (size, pace) = (scene.size(slot), |(agents, lane): (&AgentColumns, usize)| agents.pace[lane]);
    let (mut foe, mut slower) = (None, None);
    let mut look_at = |tile_index: TileIndex| {
        let Some(other) = occupancy.get(tile_index).filter(|&other| other != slot) else { return };
        foe = foe.or(scene.is_foe(other, intent.team).then_some(other));
        slower = slower.or((pace(scene.agent(other)) > pace(scene.agent(slot))).then_some(other));
    };
    let landing = intent.is(IntentFlags::WANTS_LINK).then(|| wanted_link(scene, slot)).flatten();
    for ahead in landing.into_iter().chain(intent.nearer.iter().map(|dir| grid.step(tile_index, dir))) {
        if size == 1 { look_at(ahead) } else { grid.body(ahead, size).for_each(&mut look_at) }
    }
    arbiter.scratch.contacts.extend(foe.map(|foe| (scene.id(slot), scene.id(foe))));

    let Some(blocker) = foe.or(slower) else { return };
    if !arbiter.table.proposals.decision(blocker).has_moved()
        && scene.flags(blocker).walks()
        && !intent.is(IntentFlags::LARGE | IntentFlags::GENTLE | IntentFlags::WANTS_LINK)
    {
        let leads_round = |&side: &Dir| {
            let beside = grid.step(tile_index, side);
            let is_clear = |onward: Dir| occupancy.get(grid.step(beside, onward)).is_none();
            let onward =
                (scene.flow_cell_on(slot, beside).best() | Dirs::only(intent.preferred)).without(side.opposite());
            occupancy.get(beside).is_none() && (onward & scene.nav(slot).steps(beside)).iter().any(is_clear)
        };
        let sides = (intent.steps & Dirs::across(intent.preferred)).iter().filter(leads_round).collect();
        let head = ChainMember::new(slot, tile_index, intent, CandidateSteps::new([sides]));
        arbiter.pibt(head, ChainRotation::Forbidden);
    }
}
