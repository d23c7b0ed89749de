//! The public face, and the tick. Start reading at [`tick`].
//!
//! [`Simulation`] is the one type that is implemented in many files: each holds one section of its reference page, and
//! only checks arguments and calls into the other folders. [`command`] is the way in for every change.

mod additions;
mod agents;
mod areas;
mod builder;
mod cluster;
mod combat;
mod command;
mod command_scope;
#[cfg(feature = "gpu")]
mod gpu_prices;
mod hashes;
mod machine;
mod paths;
mod saves;
mod smoothing;
mod space;
mod step_events;
mod sync;
mod tick;
mod world;

use std::fmt;

use throng_jobs::{Executor, Timings};
use throng_shaders::Compute;

pub use builder::Builder;
pub use cluster::{Cluster, Pose};
pub use combat::Combat;
pub use command::{Command, Outcome};
pub use command_scope::CommandKinds;
#[cfg(feature = "gpu")]
pub use gpu_prices::GpuPrices;
pub use machine::Counters;
pub use smoothing::{SmoothPose, Smoother};

use crate::agents::lifecycle::combat::TeamBodies;
use crate::agents::store::Resort;
use crate::base::lru_cache::LruCache;
use crate::movement::{Movement, MovementReport};
use crate::persist::save::Recording;
use crate::persist::state::{FixedSettings, State};
use crate::queries::areas::RegionGraph;
use crate::queries::paths::PathCache;
use crate::queries::spatial::{AgentIndex, EntityMaintenance, Job};
use crate::world::nav::NavCache;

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
    state: State,
    jobs: Vec<Job>,

    // No result depends on the rest.
    executor: Executor,
    compute: Compute,
    resort: Resort,
    agent_index: AgentIndex,
    maintenance: EntityMaintenance,
    movement: Movement,
    team_bodies: TeamBodies,
    report: MovementReport,
    query_navs: NavCache,
    path_cache: PathCache,
    region_graphs: LruCache<RegionGraph>,
    timings: Timings,
    recording: Option<Recording>,
}

impl Simulation {
    fn new(state: State, executor: Executor, compute: Compute) -> Simulation {
        Simulation {
            state,
            executor,
            compute,
            jobs: Vec::new(),
            resort: Default::default(),
            agent_index: Default::default(),
            maintenance: Default::default(),
            movement: Default::default(),
            team_bodies: Default::default(),
            report: Default::default(),
            query_navs: Default::default(),
            path_cache: Default::default(),
            region_graphs: Default::default(),
            timings: Default::default(),
            recording: None,
        }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Simulation");
        fields
            .field("size", &(self.width(), self.height(), self.layers()))
            .field("tick", &self.state.tick)
            .field("agents", &self.agent_count())
            .finish_non_exhaustive()
    }
}
