//! Who takes part in a run: listed agents checked against the map, or random ones.

use rustc_hash::FxHashMap;

use super::description::{ListedAgent, Scenario};
use super::error::{Origin, Result};
use super::league;
use super::level::Level;
use super::region::FloorRegion;
use super::tasks::TaskList;
use crate::{Rect, Tile};

const DEFAULT_AGENTS: u32 = 100_000;
/// By default a crowd covers at most one tile in this many.
const DEFAULT_TILES_PER_AGENT: u32 = 8;

/// The agents that the scenario or its task list names, on the world's tiles, or `None` if there is no list.
pub(super) fn listed(scenario: &Scenario, tasks: Option<&TaskList>, level: &Level) -> Result<Option<Vec<ListedAgent>>> {
    let (mut agents, origin) = match (tasks, &scenario.options.starts, &scenario.agents) {
        (Some(list), ..) => (from_tasks(list, level)?, list.origin.clone()),
        (None, Some(path), _) => {
            let starts = league::read_tiles(path, level).map_err(|error| error.named_at(&scenario.origin("starts")))?;
            (starts.into_iter().map(|(at, origin)| ListedAgent::new(at, None, origin)).collect(), Origin::file(path))
        }
        (None, None, Some(agents)) => (agents.clone(), scenario.origin("agent")),
        (None, None, None) => return Ok(None),
    };
    if let Some(wanted) = scenario.options.agents {
        if wanted as usize > agents.len() {
            return Err(origin.error(format!("{wanted} agents are asked for, but only {} are listed", agents.len())));
        }
        agents.truncate(wanted as usize);
    }
    check_places(&agents, scenario, level)?;
    for agent in &mut agents {
        (agent.at, agent.goal) = (level.to_world(agent.at), agent.goal.map(|goal| level.to_world(goal)));
    }
    Ok(Some(agents))
}

/// Where random agents start.
pub(super) fn scattered(scenario: &Scenario, region: &FloorRegion, map_origin: &Origin) -> Result<Vec<Tile>> {
    let count = match scenario.options.agents {
        Some(count) => count,
        None if scenario.is_in_default_city() => DEFAULT_AGENTS,
        None => (region.len() / DEFAULT_TILES_PER_AGENT).clamp(1, DEFAULT_AGENTS),
    };
    if count > region.len() {
        let origin = scenario.origins.get("agents").unwrap_or(map_origin);
        let room = format!("the map's largest connected region has {} tiles", region.len());
        return Err(origin.error(format!("more agents than tiles: {count} are asked for, and {room}")));
    }
    Ok(region.sample(count, scenario.options.seed.unwrap_or_default()))
}

/// `tile` is in the editor's coordinates.
pub(super) fn check_inside(level: &Level, what: &str, tile: Tile, origin: &Origin) -> Result<()> {
    if level.terrain(tile).is_some() {
        return Ok(());
    }
    let Level { map, origin: first, .. } = level;
    let last = level.to_editor((map.width() as i32 - 1, map.height() as i32 - 1, map.layers() as i32 - 1));
    Err(origin.error(format!("{what} {tile} is outside the map, whose tiles are {first} to {last}")))
}

fn from_tasks(list: &TaskList, level: &Level) -> Result<Vec<ListedAgent>> {
    if list.tasks().is_empty() {
        return Err(list.origin.error("the task list has no rows"));
    }
    list.check_level(level)?;
    let agent = |task: &super::Task| ListedAgent::new(task.start, Some(task.goal), list.origin.at_line(task.line));
    Ok(list.tasks().iter().map(agent).collect())
}

/// The simulation would refuse the same, but could not say on which line.
fn check_places(agents: &[ListedAgent], scenario: &Scenario, level: &Level) -> Result<()> {
    let doors: FxHashMap<_, _> = scenario.doors.iter().map(|door| (door.at, door.key)).collect();
    let mut holders = FxHashMap::default();
    for (id, agent) in agents.iter().enumerate() {
        let refuse = |cause: String| Err(agent.origin.error(format!("agent {id} {cause}")));
        let reach = i32::from(agent.size) - 1;
        for tile in Rect::new(agent.at, agent.at.offset(reach, reach)).tiles() {
            check_inside(level, "the start", tile, &agent.origin)?;
            if level.terrain(tile).is_some_and(|terrain| terrain.is_wall()) {
                return refuse(format!("starts on a wall at {tile}"));
            }
            if doors.get(&tile).is_some_and(|key| !agent.keys.contains(key)) {
                return refuse(format!("starts in the door at {tile} without its key"));
            }
            if let Some(other) = holders.insert(tile, id) {
                let line = agents[other].origin.line.unwrap_or_default();
                return refuse(format!("starts on the same tile, {tile}, as agent {other} on line {line}"));
            }
        }
        agent.goal.map_or(Ok(()), |goal| check_inside(level, "the goal", goal, &agent.origin))?;
    }
    Ok(())
}
