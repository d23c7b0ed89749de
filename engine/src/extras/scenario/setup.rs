//! Reads a scenario, and builds a simulation from it. Everything that can be refused is refused here, before the first
//! tick.

use std::cell::LazyCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;

use super::city::{checked_city, city};
use super::crowd::check_inside;
use super::description::{ListedAgent, Scenario};
use super::error::{Origin, Result, ScenarioError};
use super::level::Level;
use super::map_file::{RULES_NEED_AN_EDITOR, read_level};
use super::options::{Goals, OnArrival, Options, TiledRules};
use super::region::FloorRegion;
use super::runner::{LevelFacts, RunPlan, Runner};
use super::source::Source;
use super::targets::{AgentTarget, TargetPool, random_squares};
use super::tasks::TaskList;
use super::{crowd, file, league, resume};
use crate::{
    Agent, AgentId, Class, Edit, EventKinds, Executor, Map, Moves, Occupied, Order, Pricing, Rect, Rules, Simulation,
    Speed,
};

const DEFAULT_SQUARES: u32 = 16;
const MAX_SHARED_GOALS: u32 = 4_096;

/// Agents to spawn, and the target of each.
type Spawns = (Vec<Agent>, Vec<Option<AgentTarget>>);

impl Scenario {
    /// Reads a scenario file. Paths in it are relative to the file.
    ///
    /// # Errors
    /// If the file cannot be read, or as for [`parse`](Self::parse).
    pub fn read(path: impl AsRef<Path>) -> Result<Scenario, ScenarioError> {
        file::parse(Source::read(path.as_ref())?)
    }

    /// Reads a scenario that came from no file. Paths in it are relative to the working directory.
    ///
    /// # Errors
    /// If the text is no TOML, or has an unknown key or a bad value.
    pub fn parse(text: &str) -> Result<Scenario, ScenarioError> {
        file::parse(Source::new(text, Origin::default()))
    }

    /// Reads the files that the scenario names, checks everything, and builds its world at tick 0.
    ///
    /// # Errors
    /// If a file cannot be read, or the scenario asks for the impossible.
    pub fn start(&self) -> Result<Runner, ScenarioError> {
        let executor = self.options.threads.map_or(Ok(Executor::global()), Executor::threads);
        self.start_on(executor.map_err(|error| self.origin("threads").error(format!("`threads`: {error}")))?)
    }

    /// Like [`Scenario::start`], on this executor whatever `threads` says.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn start_on(&self, executor: Executor) -> Result<Runner, ScenarioError> {
        let options = &self.options;
        if let Some(path) = &options.load {
            return resume::resume(self, path, executor);
        }
        self.check_exclusive_options()?;
        let speed = checked_speed(options.speed.unwrap_or(1.0), &self.origin("speed"))?;
        let tasks = options.scen.as_ref().map(TaskList::read).transpose();
        let tasks = tasks.map_err(|error| error.named_at(&self.origin("scen")))?;
        let level = self.load_level(tasks.as_ref())?;
        self.check_tiles(&level)?;
        let listed = crowd::listed(self, tasks.as_ref(), &level)?;
        self.placed_on(&level).populate(level, listed, speed, executor)
    }

    /// A file is checked as it is read, but [`Options`] may come from anywhere.
    fn check_exclusive_options(&self) -> Result<()> {
        let cause = match &self.options {
            Options { scen: Some(_), starts: Some(_), .. } => "give either `scen` or `starts`, not both",
            Options { goals: Some(_), tasks: Some(_), .. } => "give either `goals` or `tasks`, not both",
            _ => return Ok(()),
        };
        Err(Origin::default().error(cause))
    }

    /// Builds the world and spawns the agents. The scenario's tiles must be in the world's coordinates.
    fn populate(
        &self,
        level: Level,
        listed: Option<Vec<ListedAgent>>,
        speed: Speed,
        executor: Executor,
    ) -> Result<Runner> {
        let tasks = self.options.tasks.as_ref().map(|path| league::read_tiles(path, &level)).transpose();
        let tasks = tasks.map_err(|error| error.named_at(&self.origin("tasks")))?;
        let tasks: Option<Vec<_>> =
            tasks.map(|tasks| tasks.into_iter().map(|(tile, _)| level.to_world(tile)).collect());
        let Level { map, origin, files, warnings, .. } = level;
        let inline = || self.origins.get("layers").cloned().unwrap_or_else(|| self.origin("map"));
        let map_origin = files.first().map_or_else(inline, |file| Origin::file(file));
        let (options, seed) = (&self.options, self.options.seed.unwrap_or_default());
        let usual = if listed.is_some() && tasks.is_none() { OnArrival::Stay } else { OnArrival::Retarget };
        let on_arrival = options.on_arrival.unwrap_or(usual);

        let region = LazyCell::new(|| FloorRegion::largest(&map, &self.doors, &self.links, &self.fences));
        let goals = match &options.goals {
            Some(goals) => Some(goals),
            None if tasks.is_some() => None,
            None if listed.is_none() => Some(&Goals::Squares(DEFAULT_SQUARES)),
            None => (on_arrival == OnArrival::Retarget).then_some(&Goals::Each),
        };
        if goals.is_some() && region.len() == 0 {
            return Err(map_origin.error("the map has no floor"));
        }
        let starts = if listed.is_none() { crowd::scattered(self, &region, &map_origin)? } else { Vec::new() };
        let areas = goals.map_or(Ok(Vec::new()), |goals| self.shared_areas(goals, &map, &region))?;

        let mut sim = self.build_world(&map, executor)?;
        let mut pool = match (tasks, goals) {
            (Some(tiles), _) => TargetPool::tasks(tiles, listed.as_ref().map_or(starts.len(), Vec::len)),
            (_, Some(Goals::Each)) => TargetPool::Tiles(region.clone()),
            _ => TargetPool::shared(&mut sim, &areas)?,
        };
        let (agents, targets) = match listed {
            Some(listed) => self.listed_agents(&listed, speed, &mut pool, &mut sim)?,
            None => (0..)
                .zip(starts)
                .map(|(id, at)| with_target(Agent::at(at).speed(speed), pool.first(seed, AgentId::new(id), at)))
                .unzip(),
        };
        sim.spawn_all(agents).map_err(|error| self.origin("agents").error(error))?;
        self.check_groups(&sim)?;

        let ticks = options.run_ticks(on_arrival);
        let (level, events) = (LevelFacts { origin, files, warnings }, self.events.clone());
        Runner::new(sim, RunPlan { level, seed, on_arrival, ticks, pool, targets, events })
    }

    fn load_level(&self, tasks: Option<&TaskList>) -> Result<Level> {
        let path = match (&self.map, &self.options.map_file, tasks) {
            (None, Some(path), _) => path.clone(),
            (None, None, Some(tasks)) if self.options.city.is_none() => tasks.map_file().ok_or_else(|| {
                tasks.origin.error("its map is not in the same folder: name one with --map or `map_file`")
            })?,
            _ if self.options.tiled != TiledRules::default() => {
                return Err(Origin::default().error(RULES_NEED_AN_EDITOR));
            }
            (Some(map), ..) => return Ok(Level::new(map.clone())),
            (None, None, _) => {
                let map =
                    self.options.city.map_or_else(|| Ok(city()), |side| checked_city(side, &self.origin("city")))?;
                return Ok(Level::new(map));
            }
        };
        read_level(&path, &self.options.tiled).map_err(|error| error.named_at(&self.origin("map_file")))
    }

    fn check_tiles(&self, level: &Level) -> Result<()> {
        let (mut keys, goals_origin) = (BTreeMap::new(), self.origin("goals"));
        if let Some(door) = self.doors.iter().find(|door| *keys.entry(door.at).or_insert(door.key) != door.key) {
            return Err(door.origin.error(format!("{} already has a door with another key", door.at)));
        }
        let doors = self.doors.iter().map(|door| ("the door", door.at, &door.origin));
        let links =
            self.links.iter().flat_map(|link| [link.from, link.to].map(|end| ("the link's end", end, &link.origin)));
        let fences =
            self.fences.iter().flat_map(|it| [it.from, it.to].map(|tile| ("the fence's tile", tile, &it.origin)));
        let events = self.events.iter().flat_map(|event| {
            let walls = event.block.iter().chain(&event.open).map(|&tile| ("the event's tile", tile, &event.origin));
            walls.chain(event.groups.iter().map(|group| ("the group's destination", group.order.to, &group.origin)))
        });
        let areas = if let Some(Goals::Rects(areas)) = &self.options.goals { &areas[..] } else { &[] };
        let goals =
            areas.iter().flat_map(|area| [area.low(), area.high()].map(|it| ("the goal's corner", it, &goals_origin)));
        let mut tiles = doors.chain(links).chain(fences).chain(events).chain(goals);
        tiles.try_for_each(|(what, tile, origin)| check_inside(level, what, tile, origin))
    }

    /// Refuses the group orders that are bound to fail when their tick comes, or to do nothing.
    fn check_groups(&self, sim: &Simulation) -> Result<()> {
        let count = sim.agent_count();
        for group in self.events.iter().flat_map(|event| &event.groups) {
            let cause = match group.order.members().iter().max() {
                _ if sim.rules() == Rules::V1 => "a `group` needs `rules` 2 or later".to_owned(),
                None => "this `group` has no `agents`".to_owned(),
                Some(last) if last.get() as usize >= count => {
                    format!("this `group` names {last}, but ids count from 0 and the scenario has only {count}")
                }
                Some(_) => continue,
            };
            return Err(group.origin.error(cause));
        }
        Ok(())
    }

    fn shared_areas(&self, goals: &Goals, map: &Map, region: &FloorRegion) -> Result<Vec<Rect>> {
        let origin = self.origin("goals");
        let check_count = |count: usize| match (1..=MAX_SHARED_GOALS as usize).contains(&count) {
            true => Ok(()),
            false => {
                Err(origin.error(format!("there must be from 1 to {MAX_SHARED_GOALS} shared `goals`, not {count}")))
            }
        };
        match goals {
            Goals::Each => Ok(Vec::new()),
            &Goals::Squares(count) => {
                check_count(count as usize)?;
                Ok(random_squares(map, region, count, self.options.seed.unwrap_or_default()))
            }
            Goals::Rects(areas) => check_count(areas.len()).map(|()| areas.clone()),
        }
    }

    fn build_world(&self, map: &Map, executor: Executor) -> Result<Simulation> {
        let options = &self.options;
        let mut builder = Simulation::builder_for(map)
            .moves(options.moves.unwrap_or(Moves::Eight))
            .rules(options.rules.unwrap_or_default())
            .seed(options.seed.unwrap_or_default())
            .pricing(if options.congestion == Some(false) { Pricing::Off } else { options.pricing.unwrap_or_default() })
            .backend(options.backend.unwrap_or_default())
            .executor(executor)
            .events(EventKinds::ARRIVED);
        if let Some(budget) = options.route_budget {
            builder = builder.route_budget(budget.get());
        }
        if let Some(mebibytes) = options.route_memory {
            builder = builder.route_memory(u64::from(mebibytes) << 20);
        }
        let mut sim = builder.build()?;
        let doors = self.doors.iter().map(|door| (Edit::door(door.at, door.key), &door.origin));
        let links = self.links.iter().map(|link| (Edit::link(link.from, link.to), &link.origin));
        let fences = self.fences.iter().map(|fence| (Edit::fence(fence.from, fence.to), &fence.origin));
        for (edit, origin) in doors.chain(links).chain(fences) {
            sim.edit([edit], Occupied::Refuse).map_err(|error| origin.error(error))?;
        }
        Ok(sim)
    }

    fn listed_agents(
        &self,
        listed: &[ListedAgent],
        usual_speed: Speed,
        pool: &mut TargetPool,
        sim: &mut Simulation,
    ) -> Result<Spawns> {
        let seed = self.options.seed.unwrap_or_default();
        let mut classes = BTreeMap::new();
        let describe = |(id, entry): (u32, &ListedAgent)| {
            let speed = entry.speed.map_or(Ok(usual_speed), |speed| checked_speed(speed, &entry.origin))?;
            let mut agent = Agent::at(entry.at).keys(entry.keys.iter().copied()).team(entry.team).speed(speed);
            if entry.size > 1 {
                agent = agent.class(match classes.entry(entry.size) {
                    Entry::Occupied(class) => *class.get(),
                    Entry::Vacant(slot) => {
                        let class = sim.add_class(Class::new().size(entry.size));
                        *slot.insert(class.map_err(|error| entry.origin.error(error))?)
                    }
                });
            }
            Ok(match entry.goal {
                _ if entry.holds => (agent.order(Order::Hold), None),
                Some(tile) => with_target(agent, Some(AgentTarget::Own { tile, approaches: entry.approaches })),
                None if self.options.goals.is_some() || self.options.tasks.is_some() => {
                    with_target(agent, pool.first(seed, AgentId::new(id), entry.at))
                }
                None => (agent, None),
            })
        };
        (0..).zip(listed).map(describe).collect()
    }
}

fn checked_speed(tiles_per_tick: f64, origin: &Origin) -> Result<Speed> {
    if tiles_per_tick > 0.0 && tiles_per_tick <= 1.0 {
        Speed::from_tiles_per_tick(tiles_per_tick).map_err(|error| origin.error(error))
    } else {
        Err(origin.error(format!("`speed` must be above 0 and at most 1 tile a tick, not {tiles_per_tick}")))
    }
}

fn with_target(agent: Agent, target: Option<AgentTarget>) -> (Agent, Option<AgentTarget>) {
    match target {
        Some(target) => (agent.order(target.order()), Some(target)),
        None => (agent, None),
    }
}
