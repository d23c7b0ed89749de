//! The one entry type. Its methods are grouped by file: [`tick`] is the place to start reading.

mod agents;
mod areas;
mod builder;
mod cluster;
mod command;
mod machine;
mod paths;
mod state_hash;
mod tick;
mod world;

use std::fmt;

use throng_jobs::{Executor, Timings};
use throng_shaders::Compute;

pub use builder::Builder;
pub use cluster::{Cluster, Pose};
pub use command::{Command, Outcome};
pub use machine::Counters;

use crate::areas::Census;
use crate::congestion::Congestion;
use crate::events::Journal;
use crate::movement::{Movement, Report};
use crate::nav::{NavCache, Navs};
use crate::orders::{Crowd, Roster};
use crate::paths::PathCache;
use crate::routing::{Jobs, Routing};
use crate::shelf::Shelf;
use crate::spatial::Resort;
use crate::terrain::World;
use crate::{Swaps, WhenBlocked};

/// A world of tiles and the agents in it.
///
/// ```
/// use throng::{Agent, Goal, Simulation, Status};
///
/// let mut sim = Simulation::from_ascii("......\n.####.\n......")?;
/// let scout = sim.spawn(Agent::at((0, 0)))?;
/// sim.order(scout, Goal::tile((5, 2)))?;
/// sim.block((3, 0))?;
/// while sim.status(scout)? != Status::Arrived {
///     sim.step();
/// }
/// assert_eq!(sim.tick(), 7);
/// # Ok::<(), throng::Error>(())
/// ```
///
/// Every change is a [`Command`], checked and applied when it is called. One that is refused changes nothing, and a
/// bulk one applies whole or not at all. The state after a tick depends on the builder's settings and the commands
/// alone: not on threads, the backend or queries. Queries take `&self`, and any number of threads may make them.
pub struct Simulation {
    settings: Settings,
    tick: u64,
    world: World,
    navs: Navs,
    routing: Routing,
    routing_jobs: Jobs,
    crowd: Crowd,
    congestion: Congestion,
    journal: Journal,
    /// Whether anybody moved or tried to in the last tick, or a command has come since.
    is_lively: bool,

    // No result depends on the rest.
    executor: Executor,
    compute: Compute,
    resort: Resort,
    movement: Movement,
    report: Report,
    query_navs: NavCache,
    path_cache: PathCache,
    censuses: Shelf<Census>,
    timings: Timings,
    move_count: u64,
}

/// What a builder fixes for good.
#[derive(Clone, Copy, Debug, Default)]
struct Settings {
    seed: u64,
    swaps: Swaps,
    when_blocked: WhenBlocked,
}

impl Simulation {
    fn roster(&mut self) -> Roster<'_> {
        let Simulation { world, navs, routing, crowd, journal, tick, .. } = self;
        Roster { world, navs, routing, crowd, journal, tick: *tick }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Simulation");
        fields
            .field("size", &self.size())
            .field("tick", &self.tick)
            .field("agents", &self.agent_count())
            .finish_non_exhaustive()
    }
}
