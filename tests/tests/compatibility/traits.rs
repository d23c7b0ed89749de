//! The traits that games count on. This file has only to compile.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;
use throng::*;

macro_rules! assert_bounds {
    ([$($bounds:tt)*] $($kind:ty),* $(,)?) => {
        const _: () = {
            const fn has<T: Debug + Send + Sync + $($bounds)*>() {}
            $(has::<$kind>();)*
        };
    };
}

assert_bounds! {
    ['static] Simulation, Replay, spatial::Store, spatial::Job, ecs::Seam, scenario::Runner, tactics::Assigner,
    tactics::MoveResolver, rooms::Rebuild, rooms::Rebuilt,
}

assert_bounds! {
    [Clone] Builder<'_>, Snapshot, Executor, Timings, Paths<'_>, Cluster<'_>, Pose, spatial::Space<'_, AgentId>,
    spatial::Query, spatial::Answers<AgentId, EntityId>, areas::AreaIndex, areas::Regions, areas::Areas<'_>,
    rooms::Router, scenario::Scenario, scenario::Options, tuning::Upkeep, tuning::AgentUpkeep,
}

assert_bounds! {
    [Clone + Eq + Hash] Map, Path, Outcome, Counters, Distance, Rules, Backend, EventKinds, spatial::Filter,
    spatial::Column<AgentId, u8>, spatial::Frustum, rooms::Exit, rooms::Hop, tactics::Requester, tactics::Candidate,
}

assert_bounds! {
    [Clone + Eq + Hash + Serialize + DeserializeOwned] Command, Agent, Class, Goal, Order, Edit, Event, Status, Speed, Rect,
    Terrain, Moves, Pricing, spatial::Entity, spatial::Point, spatial::Aabb, spatial::CellGrid,
}

assert_bounds! {
    [Copy + Ord + Hash + Display + Serialize + DeserializeOwned] Tile, AgentId, GoalId, ClassId, EntityId, ColumnId, Team,
    Key, spatial::Fixed, tactics::CandidateId,
}

assert_bounds! {
    [std::error::Error + 'static] Error, MapError, SaveError, ReplayError, Desync, PoolError, gpu::BackendError,
    gpu::Fault, rooms::RoomError, tactics::TacticsError, scenario::ScenarioError, throng_jobs::balance::SituationError,
}
