//! What a runner knows beyond its simulation, as the payload of a snapshot. **The order of the fields and variants here
//! is the format.**

use serde::{Deserialize, Serialize};

use super::description::{ListedEvent, ListedGroup};
use super::error::Origin;
use super::region::FloorRegion;
use super::runner::{LevelFacts, RunPlan, Runner};
use super::targets::{AgentTarget, TargetPool};
use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::{GoalId, Rect, Simulation, Tile};

/// Tells a runner's payload from a game's. Another layout would get another tag.
const TAG: &[u8; 8] = b"THRRUN01";
/// The same layout after the level's origin, for a run whose origin is not zero.
const TAG_WITH_ORIGIN: &[u8; 8] = b"THRRUN02";
/// That layout with each event's group orders after its walls, for a run that has some still to give.
const TAG_WITH_GROUPS: &[u8; 8] = b"THRRUN03";

#[derive(Serialize, Deserialize)]
enum StoredTarget {
    Shared(Rect, GoalId),
    Own { tile: Tile, approaches: bool },
}

#[derive(Serialize, Deserialize)]
enum StoredPool {
    Shared(Vec<(Rect, GoalId)>),
    Tiles { runs: Vec<(Tile, u32)>, len: u32 },
    Tasks { tiles: Vec<Tile>, next: Vec<u32> },
}

pub(super) fn write(runner: &Runner) -> Vec<u8> {
    let RunPlan { seed, on_arrival, pool, targets, .. } = &runner.plan;
    // The oldest layout that will do, so that older releases read what they can.
    let tag = match runner.pending.iter().any(|event| !event.groups.is_empty()) {
        true => TAG_WITH_GROUPS,
        false if runner.origin() != Tile::default() => TAG_WITH_ORIGIN,
        false => TAG,
    };
    let mut out = Writer(tag.to_vec());
    if tag != TAG {
        out.put(&runner.origin());
    }
    let mut targets: Vec<_> = targets.iter().map(|target| target.map(StoredTarget::from)).collect();
    // A game may have spawned more agents through the runner.
    targets.resize_with(targets.len().max(runner.simulation().agent_count()), || None);
    out.put(&(runner.arrival_count, seed, on_arrival, StoredPool::from(pool), targets));
    out.list(&runner.pending, |event, out| {
        out.put(&(event.tick, &event.block, &event.open));
        if tag == TAG_WITH_GROUPS {
            out.list(&event.groups, |group, out| out.put(&group.order));
        }
    });
    out.0
}

/// The count of arrivals and the plan, or `None` if the payload is a game's own. `file` is blamed for its events.
pub(super) fn read(payload: &[u8], sim: &Simulation, file: &Origin) -> Decoded<Option<(u64, RunPlan)>> {
    let Some((tag @ (TAG | TAG_WITH_ORIGIN | TAG_WITH_GROUPS), bytes)) = payload.split_first_chunk() else {
        return Ok(None);
    };
    let mut input = Reader(bytes);
    let origin = if tag != TAG { input.take()? } else { Tile::default() };
    let (arrival_count, seed, on_arrival) = (input.counter()?, input.take()?, input.take()?);

    let pool = TargetPool::from(input.take::<StoredPool>()?);
    let is_in_world = match &pool {
        TargetPool::Tiles(region) => region.is_sound(sim.bounds()),
        TargetPool::Shared(_) => pool.areas().all(|area| area.clamped(sim.bounds()) == area),
        TargetPool::Tasks { tiles, next } => {
            tiles.iter().all(|&tile| sim.bounds().contains(tile)) && next.iter().all(|&it| (it as usize) < tiles.len())
        }
    };
    require(is_in_world, "the goals' region")?;

    let targets: Vec<Option<StoredTarget>> = input.take()?;
    require(targets.len() >= sim.agent_count(), "the number of agents")?;
    let targets = targets.into_iter().map(|target| target.map(AgentTarget::from)).collect();

    let events = input.list(|input| {
        let (tick, block, open) = input.take()?;
        let group = |input: &mut Reader<'_>| input.take().map(|order| ListedGroup { order, origin: file.clone() });
        let groups = if tag == TAG_WITH_GROUPS { input.list(group)? } else { Vec::new() };
        Ok(ListedEvent { tick, block, open, groups, origin: file.clone() })
    })?;
    input.finish()?;
    let level = LevelFacts { origin, ..LevelFacts::default() };
    Ok(Some((arrival_count, RunPlan { level, seed, on_arrival, ticks: None, pool, targets, events })))
}

impl From<AgentTarget> for StoredTarget {
    fn from(target: AgentTarget) -> StoredTarget {
        match target {
            AgentTarget::Shared(area, goal) => StoredTarget::Shared(area, goal),
            AgentTarget::Own { tile, approaches } => StoredTarget::Own { tile, approaches },
        }
    }
}

impl From<StoredTarget> for AgentTarget {
    fn from(target: StoredTarget) -> AgentTarget {
        match target {
            StoredTarget::Shared(area, goal) => AgentTarget::Shared(area, goal),
            StoredTarget::Own { tile, approaches } => AgentTarget::Own { tile, approaches },
        }
    }
}

impl From<&TargetPool> for StoredPool {
    fn from(pool: &TargetPool) -> StoredPool {
        match pool {
            TargetPool::Shared(goals) => StoredPool::Shared(goals.clone()),
            TargetPool::Tiles(region) => StoredPool::Tiles { runs: region.runs.clone(), len: region.len },
            TargetPool::Tasks { tiles, next } => StoredPool::Tasks { tiles: tiles.clone(), next: next.clone() },
        }
    }
}

impl From<StoredPool> for TargetPool {
    fn from(pool: StoredPool) -> TargetPool {
        match pool {
            StoredPool::Shared(goals) => TargetPool::Shared(goals),
            StoredPool::Tiles { runs, len } => TargetPool::Tiles(FloorRegion { runs, len }),
            StoredPool::Tasks { tiles, next } => TargetPool::Tasks { tiles, next },
        }
    }
}
