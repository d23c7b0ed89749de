//! Who may take a step that a fence bars it from taking back. This decides results.
//!
//! Arbitration, corridors and knots all rely on being able to undo a step, and see only the
//! [steps that can be](crate::world::nav::Nav::steps). To those, an agent's intent adds a one-way step in two cases:
//!
//! - Its route leads that way.
//! - It is *cornered*, as on a conveyor or before a turnstile, and could otherwise never make way. So a crowd pushes
//!   nobody off a cliff.
//!
//! In neither case does it take one after which its goal would be out of reach. Without an edit, a goal that could be
//! reached therefore stays so, whatever outdated field or straight line an agent follows.

use super::scene::MovementScene;
use crate::agents::store::AgentRecord;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::routing::Routing;
use crate::world::nav::Navs;

/// The one-way steps from one tile, for one agent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OneWaySteps {
    /// Those that it may take if its route leads there.
    pub safe: Dirs,
    /// Those that it may be pushed into.
    pub yielding: Dirs,
    /// Those that it must not take.
    pub traps: Dirs,
}

impl OneWaySteps {
    #[inline]
    pub fn of(scene: &MovementScene<'_>, slot: Slot, from: TileIndex) -> OneWaySteps {
        let steps = scene.nav(slot).one_way_steps(from);
        if steps.is_empty() { OneWaySteps::default() } else { OneWaySteps::sort(scene, slot, from, steps) }
    }

    #[cold]
    fn sort(scene: &MovementScene<'_>, slot: Slot, from: TileIndex, steps: Dirs) -> OneWaySteps {
        let (agents, lane) = scene.agent(slot);
        let is_safe =
            |&dir: &Dir| !strands(scene.routing, scene.navs, &agents.get(lane), (from, scene.grid.step(from, dir)));
        let safe: Dirs = steps.iter().filter(is_safe).collect();
        let is_cornered = !(scene.nav(slot).steps(from) & Dirs::STRAIGHT).has_several();
        OneWaySteps { safe, yielding: if is_cornered { safe } else { Dirs::NONE }, traps: steps & !safe }
    }
}

/// Whether a step would put a goal of an agent out of its reach.
pub(super) fn strands(routing: &Routing, navs: &Navs, agent: &AgentRecord, (from, to): (TileIndex, TileIndex)) -> bool {
    let mut routes = agent.held_routes().map(|route| &routing.goals[route]);
    routes.any(|route| route.is_reachable(navs, from) && !route.is_reachable(navs, to))
}
