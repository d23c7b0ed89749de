//! The public face of the seam, which runs its two directions in turn.

use std::hash::Hash;
use std::mem::take;

use rustc_hash::FxHashMap;

use super::Host;
use super::inward::{Inward, SpawnRequests};
use super::links::EntityLinks;
use super::outward::Outward;
use crate::{AgentId, ClassId, Error, Event, Pose, Simulation, SmoothPose, Tile};

/// The bridge between an ECS and a simulation: it links entities with agents, one to one, and syncs them both ways.
///
/// An entity is an opaque handle `E`, such as 64 bits. Handles are only ever compared for equality: commands are given,
/// and components written, in the order of agents' ids.
#[derive(Debug)]
#[doc(alias("bridge", "sync"))]
pub struct Seam<E = u64> {
    links: EntityLinks<E>,
    requests: SpawnRequests<E>,
    outward: Outward,
    report: Report<E>,
}

/// What has happened since the last write-back. Nothing is in two reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report<E = u64> {
    /// The last tick's [events](Simulation::events), less [`Event::Moved`], which positions tell.
    pub events: Vec<(E, Event)>,
    /// Changes to components that the simulation refused. The components are as they were before.
    pub refusals: Vec<(E, Error)>,
}

impl<E: Copy + Eq + Hash> Seam<E> {
    /// A seam without links. It turns on the deltas of the simulation that it is used with.
    pub fn new() -> Seam<E> {
        Seam {
            links: EntityLinks::new(),
            requests: SpawnRequests::new(),
            outward: Outward::default(),
            report: Report::default(),
        }
    }

    /// An entity's agent.
    pub fn agent(&self, entity: E) -> Option<AgentId> {
        self.links.agent(entity)
    }

    /// An agent's entity.
    pub fn entity(&self, agent: AgentId) -> Option<E> {
        self.links.entity(agent)
    }

    /// The entity whose agent covers a tile.
    ///
    /// # Errors
    /// If the tile is outside the world.
    pub fn entity_at(&self, sim: &Simulation, tile: impl Into<Tile>) -> Result<Option<E>, Error> {
        Ok(sim.agent_at(tile)?.and_then(|agent| self.entity(agent)))
    }

    /// Replaces handles that [`Host::create`] gave out, for a host that can make the real entities only afterwards.
    ///
    /// Each pair is a stand-in and its entity, which must have no agent.
    pub fn rename(&mut self, names: impl IntoIterator<Item = (E, E)>) {
        let names: FxHashMap<E, E> = names.into_iter().collect();
        for (&stand_in, &entity) in &names {
            if self.links.rename(stand_in, entity) {
                self.requests.by_entity.remove(&entity);
            }
        }
        self.report.events.iter_mut().for_each(|(entity, _)| *entity = *names.get(entity).unwrap_or(entity));
    }

    /// Gives the commands that the game's changes to components stand for. Call it once before each tick.
    ///
    /// Agents are despawned, parked, placed, spawned and ordered, in that order, and each kind in the order of ids. A
    /// command that is refused holds up no other, and is in the next [`Report`].
    pub fn submit(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        self.exchange(sim, host);
        self.inward().give_commands(sim, host);
        self.outward.show(&mut self.links, sim, &mut self.report.events, host);
    }

    /// Brings the entities in line with the simulation, whose state it does not change. Call it after each tick.
    ///
    /// It can be called at any other time too, and does no harm: what the game has changed and not yet submitted stays.
    /// If ticks were skipped, it takes time for every agent, and reports the events of the last tick only.
    ///
    /// After a restore, or with another simulation, an entity keeps its agent if that id exists and is destroyed if
    /// not, and agents without an entity get one. Changes to linked entities that were not yet submitted are dropped,
    /// since they were made to a world that is gone.
    pub fn write_back(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) -> Report<E> {
        self.exchange(sim, host);
        take(&mut self.report)
    }

    /// Visits the entities whose smooth poses may have changed, in no particular order. Call it for each frame.
    ///
    /// An entity's last visit, until it moves again, has it [at rest](SmoothPose::is_at_rest).
    pub fn smooth_poses(&mut self, sim: &Simulation, alpha: f32, draw: impl FnMut(E, SmoothPose)) {
        self.outward.smooth_poses(&self.links, sim, alpha, draw);
    }

    /// An entity's pose as of the last call of [`smooth_poses`](Self::smooth_poses), if it was on the board then.
    pub fn smooth_pose(&self, entity: E) -> Option<SmoothPose> {
        self.outward.smoother.pose(self.agent(entity)?)
    }

    /// Limits how fast a class turns in [`smooth_poses`](Self::smooth_poses).
    ///
    /// # Errors
    /// As [`Smoother::set_turn_rate`](crate::Smoother::set_turn_rate).
    pub fn set_turn_rate(&mut self, class: ClassId, radians_per_tick: f32) -> Result<(), Error> {
        self.outward.smoother.set_turn_rate(class, radians_per_tick)
    }

    /// Visits the entities that are not yet drawn where they stand, for a game that draws every step as it is taken.
    ///
    /// A pose is as from [`Simulation::pose`], but for the middle of the body, and a tile's middle is at whole numbers.
    pub fn poses(&mut self, sim: &Simulation, alpha: f32, draw: impl FnMut(E, Pose)) {
        self.outward.poses(&self.links, sim, alpha, draw);
    }

    /// Makes the next call of [`smooth_poses`](Self::smooth_poses), and of [`poses`](Self::poses), visit every entity on
    /// the board.
    pub fn redraw(&mut self) {
        self.outward.redraw();
    }

    /// Notes the game's changes, and shows the simulation's.
    fn exchange(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        sim.set_deltas(true);
        let is_new_world = self.outward.is_new_world(sim);
        if self.inward().read(sim, is_new_world, host) {
            self.redraw();
        }
        self.outward.show(&mut self.links, sim, &mut self.report.events, host);
    }

    fn inward(&mut self) -> Inward<'_, E> {
        Inward { links: &mut self.links, requests: &mut self.requests, refusals: &mut self.report.refusals }
    }
}

impl<E: Copy + Eq + Hash> Default for Seam<E> {
    fn default() -> Seam<E> {
        Seam::new()
    }
}

impl<E> Default for Report<E> {
    fn default() -> Report<E> {
        Report { events: Vec::new(), refusals: Vec::new() }
    }
}
