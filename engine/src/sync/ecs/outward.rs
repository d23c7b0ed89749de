//! Writes what has changed in the simulation to the entities.

use std::hash::Hash;
use std::iter::once;
use std::mem::take;

use glam::Vec3;

use super::{Host, Report, Seam};
use crate::sync::delta::Tracker;
use crate::world::terrain::Stamp;
use crate::{AgentId, EventKinds, Pose, Simulation, Status};

/// How far the entities have followed a simulation: so many deltas of a series, and so many touches since.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    series: Stamp,
    deltas: u64,
    touches: usize,
}

impl<E: Copy + Eq + Hash> Seam<E> {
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

    /// Visits the entities that are not yet drawn where they stand, in no particular order. Call it for each frame.
    ///
    /// A pose is as from [`Simulation::pose`], but for the middle of the body, and a tile's middle is at whole numbers.
    pub fn poses(&mut self, sim: &Simulation, alpha: f32, mut draw: impl FnMut(E, Pose)) {
        if !take(&mut self.may_glide) {
            return;
        }
        let since = self.drawn_tick.min(sim.tick());
        for cluster in sim.clusters() {
            cluster.for_each_gliding(since, alpha, |agent, size, pose| {
                let overhang = f32::from(size - 1) / 2.0;
                if let Some(entity) = self.entities.get(agent) {
                    draw(entity, Pose { position: pose.position + Vec3::new(overhang, overhang, 0.0), ..pose });
                }
                self.may_glide = true;
            });
        }
        self.drawn_tick = sim.tick();
    }

    /// Makes the next call of [`poses`](Self::poses) visit every entity on the board.
    pub fn redraw(&mut self) {
        (self.drawn_tick, self.may_glide) = (0, true);
    }

    /// Notes the game's changes, and shows the simulation's.
    pub(super) fn exchange(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        sim.set_deltas(true);
        self.read(sim, host);
        self.show(sim, host);
    }

    /// Whether the simulation has been restored or replaced since it was last shown.
    pub(super) fn is_new_world(&self, sim: &Simulation) -> bool {
        self.shown.zip(sim.tracker()).is_some_and(|(shown, tracker)| shown.series != tracker.series)
    }

    pub(super) fn show(&mut self, sim: &Simulation, host: &mut impl Host<Entity = E>) {
        let tracker = sim.tracker().expect("the seam turned deltas on");
        let now = Progress { series: tracker.series, deltas: tracker.count, touches: tracker.touched.len() };
        if self.is_new_world(sim) {
            self.shown = None;
            self.leavers.clear();
            self.redirected.clear();
            self.reparked.clear();
        }
        let before = self.shown.replace(now);
        let mut agents = take(&mut self.doubtful);
        match before {
            Some(before) if before.deltas == now.deltas => agents.extend(&tracker.touched[before.touches..]),
            Some(before) if before.deltas + 1 == now.deltas => {
                self.show_steps(tracker, host);
                agents.extend(tracker.were_touched.iter().chain(&tracker.touched));
            }
            _ => {
                agents.extend(self.links.values().map(|link| link.agent).chain(sim.agent_ids()));
                self.redraw();
            }
        }
        agents.sort_unstable();
        agents.dedup();
        agents.drain(..).for_each(|agent| self.show_agent(agent, sim, host));
        self.doubtful = agents;

        if before.map_or(0, |before| before.deltas) < now.deltas {
            let events = sim.events().iter().filter(|event| event.kind() != EventKinds::MOVED);
            self.report.events.extend(events.filter_map(|&event| Some((self.entities.get(event.agent())?, event))));
        }
    }

    fn show_steps(&mut self, tracker: &Tracker, host: &mut impl Host<Entity = E>) {
        let steps = tracker.delta.moved();
        self.may_glide |= !steps.is_empty();
        host.set_positions(steps.iter().filter_map(|step| Some((self.entities.get(step.agent)?, step.to))));
    }

    fn show_agent(&mut self, agent: AgentId, sim: &Simulation, host: &mut impl Host<Entity = E>) {
        let (Ok(status), Ok(goal)) = (sim.status(agent), sim.open_goal(agent)) else {
            if let Some(entity) = self.entity(agent) {
                self.unlink(entity, agent);
                host.destroy(entity);
            }
            return;
        };
        if self.leavers.contains(&agent) {
            return;
        }
        let entity = self.entity(agent).unwrap_or_else(|| {
            let entity = host.create();
            self.link(entity, agent);
            entity
        });
        let link = self.links.get_mut(&entity).expect("the entity is linked");
        if let Some(tile) = sim.shown_tile(agent) {
            host.set_positions(once((entity, tile)));
            self.may_glide = true;
        }
        let shown = link.status.replace(status);
        if shown != Some(status) {
            host.set_status(entity, status);
        }
        if link.goal != goal && !self.redirected.contains(&agent) {
            link.goal.clone_from(&goal);
            host.set_goal(entity, goal);
        }
        if link.is_parked != (status == Status::Parked) && !self.reparked.contains(&agent) {
            link.is_parked = !link.is_parked;
            host.set_parked(entity, link.is_parked);
        }
        // Last, so that whoever watches for links finds the rest in place.
        if shown.is_none() {
            host.link(entity, agent);
        }
    }
}
