//! Turns the steps and contacts that movement reports into events. The life cycle adds all other events.

use crate::agents::store::StepTaken;
use crate::movement::{MovementReport, MovementScene, breached_anchor};
use crate::sync::events::Journal;
use crate::world::terrain::World;
use crate::{Event, EventKinds, Obstacle};

/// Empties those lists of the report. The agents must still be as the commit left them.
pub(super) fn add_step_events(
    report: &mut MovementReport,
    scene: MovementScene<'_>,
    world: &World,
    journal: &mut Journal,
) {
    if !journal.kinds.contains(EventKinds::MOVED) {
        report.steps_taken.clear();
    }
    for StepTaken { agent, from, to } in report.steps_taken.drain(..) {
        journal.add(Event::Moved { agent, from: world.grid.tile(from), to: world.grid.tile(to) });
    }
    for slot in report.breachers.drain(..) {
        let (agents, lane) = scene.agent(slot);
        let agent = agents.get(lane);
        let ahead = breached_anchor(&scene, slot).into_iter().flat_map(|anchor| world.grid.body(anchor, agent.size));
        if let Some(wall) =
            ahead.into_iter().find(|&tile_index| !scene.navs[agent.nav].abilities.covers(world, tile_index))
        {
            journal.add(Event::Contact { agent: agent.id, with: Obstacle::Tile(world.grid.tile(wall)) });
        }
    }
    for (agent, other) in report.contacts.drain(..) {
        journal.add(Event::Contact { agent, with: Obstacle::Agent(other) });
    }
}
