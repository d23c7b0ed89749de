//! Plays a scenario: its events before each tick, and what arrivals do after it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::description::ListedEvent;
use super::error::{Result, ScenarioError};
use super::options::OnArrival;
use super::stall::StallDetector;
use super::targets::{AgentTarget, TargetPool};
use crate::{AgentId, Edit, Event, Occupied, Order, Rect, Simulation, Tile};

/// An agent that reached its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Arrival {
    /// The agent.
    pub agent: AgentId,
    /// The tile that it stood on.
    pub at: Tile,
}

/// Why a run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// It has run the ticks that were asked for.
    TicksDone,
    /// Nobody will move again, and no event is to come.
    AtRest,
    /// Some agents still move, but none has got anywhere new in the time of 2,000 steps.
    Stalled,
}

/// What a runner keeps of its [`Level`](super::Level).
#[derive(Debug, Default)]
pub(super) struct LevelFacts {
    pub origin: Tile,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// What a runner does with its simulation.
#[derive(Debug)]
pub(super) struct RunPlan {
    pub level: LevelFacts,
    pub seed: u64,
    pub on_arrival: OnArrival,
    pub ticks: Option<u64>,
    pub pool: TargetPool,
    /// By agent id.
    pub targets: Vec<Option<AgentTarget>>,
    pub events: Vec<ListedEvent>,
}

/// A scenario in play. It drives its simulation through the public API alone, as a game would.
#[derive(Debug)]
pub struct Runner {
    sim: Simulation,
    pub(super) plan: RunPlan,
    /// In tick order.
    pub(super) pending: VecDeque<ListedEvent>,
    stall_detector: StallDetector,
    arrivals: Vec<Arrival>,
    pub(super) arrival_count: u64,
    orders: Vec<(AgentId, Order)>,
}

impl Runner {
    pub(super) fn new(sim: Simulation, mut plan: RunPlan) -> Result<Runner> {
        plan.events.sort_by_key(|event| event.tick);
        let (pending, stall_detector) = (std::mem::take(&mut plan.events).into(), StallDetector::default());
        let mut runner =
            Runner { sim, plan, pending, stall_detector, arrivals: Vec::new(), arrival_count: 0, orders: Vec::new() };
        runner.apply_events(0)?;
        Ok(runner)
    }

    /// Runs one tick.
    ///
    /// # Errors
    /// If an event builds over an agent that has nowhere to go, or sends a group where it does not fit.
    pub fn step(&mut self) -> Result<(), ScenarioError> {
        self.apply_events(self.sim.tick() + 1)?;
        self.sim.step();
        self.note_arrivals();
        if self.plan.on_arrival == OnArrival::Leave && !self.arrivals.is_empty() {
            self.sim.despawn_all(self.arrivals.iter().map(|arrival| arrival.agent))?;
        }
        if !self.orders.is_empty() {
            self.sim.order_all(self.orders.drain(..))?;
        }
        if self.plan.ticks.is_none() && self.pending.is_empty() {
            self.stall_detector.watch(&self.sim);
        }
        Ok(())
    }

    /// Why the run is over, or `None` while it is not. It can be stepped further all the same.
    pub fn ending(&self) -> Option<Ending> {
        match self.plan.ticks {
            Some(ticks) => (self.sim.tick() >= ticks).then_some(Ending::TicksDone),
            None if !self.pending.is_empty() => None,
            None if self.sim.agent_count() == 0 || self.sim.is_at_rest() => Some(Ending::AtRest),
            None => self.stall_detector.has_stalled().then_some(Ending::Stalled),
        }
    }

    /// The simulation.
    pub fn simulation(&self) -> &Simulation {
        &self.sim
    }

    /// The simulation, for changes between ticks. Agents spawned through it neither leave nor retarget.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.sim
    }

    /// Leaves these agents to the caller's own orders: they no longer leave or retarget.
    pub fn release(&mut self, agents: impl IntoIterator<Item = AgentId>) {
        for agent in agents {
            self.plan.targets.get_mut(agent.get() as usize).and_then(Option::take);
        }
    }

    /// The file that the map was read from, if any.
    pub fn map_file(&self) -> Option<&Path> {
        self.map_files().first().map(PathBuf::as_path)
    }

    /// That file, and [all that were read with it](super::Level::files).
    pub fn map_files(&self) -> &[PathBuf] {
        &self.plan.level.files
    }

    /// What [may have been misread](super::Level::warnings) in that file.
    pub fn map_warnings(&self) -> &[String] {
        &self.plan.level.warnings
    }

    /// The scenario's coordinates of the simulation's tile `(0, 0)`, which are [the editor's](super::Level::origin).
    pub fn origin(&self) -> Tile {
        self.plan.level.origin
    }

    /// How many agents the scenario began with.
    pub fn starting_agents(&self) -> usize {
        self.plan.targets.len()
    }

    /// The tick at which the run ends, unless it lasts until all are at rest.
    pub fn planned_ticks(&self) -> Option<u64> {
        self.plan.ticks
    }

    /// What arrivals do.
    pub fn on_arrival(&self) -> OnArrival {
        self.plan.on_arrival
    }

    /// The goals that agents share.
    pub fn shared_goals(&self) -> impl Iterator<Item = Rect> {
        self.plan.pool.areas()
    }

    /// Who arrived in the last tick, by id. They have already left or been sent on.
    pub fn arrivals(&self) -> &[Arrival] {
        &self.arrivals
    }

    /// The arrivals of all ticks. Unless agents stay, only standing on a tile of the goal counts.
    pub fn arrival_count(&self) -> u64 {
        self.arrival_count
    }

    /// All events of a tick make one edit, so that an agent is evicted once. Their orders then see the new walls.
    fn apply_events(&mut self, tick: u64) -> Result<()> {
        let due: Vec<_> = self.pending.drain(..self.pending.partition_point(|event| event.tick <= tick)).collect();
        let Some(first) = due.first() else { return Ok(()) };
        let edits =
            due.iter().flat_map(|event| event.block.iter().map(Edit::block).chain(event.open.iter().map(Edit::open)));
        self.sim.edit(edits, Occupied::Evict).map_err(|error| first.origin.error(error))?;
        for group in due.into_iter().flat_map(|event| event.groups) {
            let members = self.sim.order_group(group.order).map_err(|error| group.origin.error(error))?;
            self.release(members.into_iter().map(|(agent, _)| agent));
        }
        Ok(())
    }

    fn note_arrivals(&mut self) {
        self.arrivals.clear();
        let RunPlan { seed, on_arrival, pool, targets, .. } = &mut self.plan;
        for event in self.sim.events() {
            let &Event::Arrived { agent, at, .. } = event else { continue };
            if *on_arrival != OnArrival::Stay {
                let Some(slot @ &mut Some(target)) = targets.get_mut(agent.get() as usize) else { continue };
                if !target.contains(at) {
                    // It settled beside a goal that looked full, and is about to empty.
                    self.orders.push((agent, target.order()));
                    continue;
                }
                if *on_arrival == OnArrival::Retarget {
                    *slot = pool.next(*seed, agent, self.sim.tick(), at, |tile| can_reach(&self.sim, agent, tile));
                    self.orders.extend(slot.map(|target| (agent, target.order())));
                }
            }
            self.arrivals.push(Arrival { agent, at });
        }
        self.arrival_count += self.arrivals.len() as u64;
    }
}

/// Whether an agent can get to a tile. Tiles are drawn from where a body of size 1 can go, and a larger one reaches
/// less.
fn can_reach(sim: &Simulation, agent: AgentId, tile: Tile) -> bool {
    let (state, agent) = (sim.state(), sim.state().crowd.get(agent).expect("it has just arrived"));
    let nav = &state.navs[agent.nav];
    agent.size == 1
        || nav.grid.index_of(tile).is_some_and(|index| nav.stands(index) && nav.connects(agent.tile_index, index))
}
