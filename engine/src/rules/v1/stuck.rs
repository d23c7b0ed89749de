//! Who is stuck, under version 1.

use crate::agents::occupancy::OccupancyGrid;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::scene::MovementScene;
use crate::routing::{FlowCell, Guidance};

/// Whether an agent that has waited long is not merely in a queue. Either it has come as far as it can on a barred way,
/// or somebody in its way has stood as long, and rests, is stuck, or wants the opposite.
pub(crate) fn is_stuck(
    scene: &MovementScene<'_>,
    occupancy: &OccupancyGrid,
    slot: Slot,
    intent: Intent,
    guidance: &Guidance<'_>,
) -> bool {
    let (agents, lane) = scene.agent(slot);
    let (tile_index, grid) = (agents.tile_index[lane], scene.grid);
    let ahead = if intent.is(IntentFlags::WANTS_LINK) {
        guidance.link(tile_index)
    } else {
        intent.best.first().map(|dir| grid.step(tile_index, dir))
    };
    let Some(ahead) = ahead else { return agents.is_barred(lane) };
    let mut blockers = grid.body(ahead, agents.size[lane]).filter_map(|tile_index| occupancy.get(tile_index));
    blockers.any(|other| {
        let (others, lane) = scene.agent(other);
        let opposes = || {
            let flow_cell = scene.flow_cell_on(other, others.tile_index[lane]);
            flow_cell == FlowCell::LINK || intent.best.iter().any(|dir| flow_cell.best().has(dir.opposite()))
        };
        let is_still = others.due[lane].tick() + u64::from(scene.rules.stuck_after_ticks) <= scene.tick;
        other != slot && is_still && (!scene.flags(other).walks() || scene.flags(other).is_stuck() || opposes())
    })
}
