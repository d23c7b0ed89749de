//! Meeting an agent that cannot be pushed: a foe, or a slower walker in mid-step.

use super::candidates::Options;
use super::pibt::{Arbiter, Frame};
use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, Mood};

impl Arbiter<'_> {
    /// Reports the foe that has stopped an agent, and steps round a foe or a slower agent that walks: routes know only
    /// those that stand.
    #[inline(never)]
    pub fn meet_blockers(&mut self, slot: Slot, tile_index: TileIndex, intent: Intent) {
        let (scene, grid, occupancy) = (self.scene, &self.scene.arena.grid, &self.scene.arena.occupancy);
        let (size, pace) = (scene.size(slot), |(agents, lane): (&AgentColumns, usize)| agents.pace[lane]);
        let (mut foe, mut slower) = (None, None);
        let mut meet = |tile_index: TileIndex| {
            let Some(other) = occupancy.get(tile_index).filter(|&other| other != slot) else { return };
            foe = foe.or(scene.is_foe(other, intent.team).then_some(other));
            slower = slower.or((pace(scene.agent(other)) > pace(scene.agent(slot))).then_some(other));
        };
        let link = intent.is(Mood::WANTS_LINK).then(|| scene.wanted_link(slot)).flatten();
        for ahead in link.into_iter().chain(intent.nearer.iter().map(|dir| grid.step(tile_index, dir))) {
            if size == 1 { meet(ahead) } else { grid.body(ahead, size).for_each(&mut meet) }
        }
        self.workspace.contacts.extend(foe.map(|foe| (scene.arena.id(slot), scene.arena.id(foe))));
        let Some(foe) = foe.or(slower) else { return };
        let is_standing = !self.plans.decision(foe).has_moved();
        if is_standing && scene.flags(foe).walks() && !intent.is(Mood::LARGE | Mood::GENTLE | Mood::WANTS_LINK) {
            let leads_round = |&side: &Dir| {
                let beside = grid.step(tile_index, side);
                let is_clear = |onward: Dir| occupancy.get(grid.step(beside, onward)).is_none();
                let onward =
                    (scene.flow_cell_on(slot, beside).best() | Dirs::only(intent.first)).without(side.opposite());
                occupancy.get(beside).is_none() && (onward & scene.nav(slot).steps(beside)).iter().any(is_clear)
            };
            let sides = (intent.steps & Dirs::across(intent.first)).iter().filter(leads_round).collect();
            self.push(Frame::new(slot, tile_index, intent, Options::new([sides])), false);
        }
    }
}
