//! Writes what has changed in the simulation to the entities. It decides no result: it only reads the simulation.

use std::hash::Hash;
use std::iter::once;
use std::mem::take;

use glam::Vec3;

use super::Host;
use super::links::EntityLinks;
use crate::sync::delta::Tracker;
use crate::world::terrain::Stamp;
use crate::{AgentId, Event, EventKinds, Pose, Simulation, SmoothPose, Smoother};

/// How far the entities have followed a simulation.
#[derive(Clone, Copy, Debug)]
struct DeltaCursor {
    series: Stamp,
    /// The deltas of that series that they have seen.
    deltas: u64,
    /// How many of the agents that commands have touched since the last delta they have seen.
    touches: usize,
}

/// The direction from the simulation to the game.
#[derive(Debug, Default)]
pub(super) struct Outward {
    shown: Option<DeltaCursor>,
    /// An agent whose last step ended before this tick is already drawn where it stands.
    drawn_tick: u64,
    /// False only if all agents are.
    may_glide: bool,
    pub smoother: Smoother,
    /// False only if no agent has come, gone or moved since the smoother's last frame.
    may_stir: bool,
    /// Whether the next smooth frame visits those at rest too.
    redraws_smoothly: bool,
}

impl Outward {
    pub fn poses<E: Copy + Eq + Hash>(
        &mut self,
        links: &EntityLinks<E>,
        sim: &Simulation,
        alpha: f32,
        mut draw: impl FnMut(E, Pose),
    ) {
        if !take(&mut self.may_glide) {
            return;
        }
        let since = self.drawn_tick.min(sim.tick());
        for cluster in sim.clusters() {
            cluster.for_each_gliding(since, alpha, |agent, size, pose| {
                let overhang = f32::from(size - 1) / 2.0;
                if let Some(entity) = links.entity(agent) {
                    draw(entity, Pose { position: pose.position + Vec3::new(overhang, overhang, 0.0), ..pose });
                }
                self.may_glide = true;
            });
        }
        self.drawn_tick = sim.tick();
    }

    pub fn smooth_poses<E: Copy + Eq + Hash>(
        &mut self,
        links: &EntityLinks<E>,
        sim: &Simulation,
        alpha: f32,
        mut draw: impl FnMut(E, SmoothPose),
    ) {
        // A fighter turns to a new opponent without any step.
        if !take(&mut self.may_stir) && !sim.combat().has_fighters() {
            return self.smoother.skip_frame(sim, alpha);
        }
        self.smoother.update(sim, alpha);
        self.may_stir = !self.smoother.is_still();
        let visit = |(agent, pose)| links.entity(agent).into_iter().for_each(|entity| draw(entity, pose));
        if take(&mut self.redraws_smoothly) {
            self.smoother.poses().for_each(visit);
        } else {
            self.smoother.changed().for_each(visit);
        }
    }

    pub fn redraw(&mut self) {
        (self.drawn_tick, self.redraws_smoothly) = (0, true);
        self.note_motion();
    }

    fn note_motion(&mut self) {
        (self.may_glide, self.may_stir) = (true, true);
    }

    /// Whether the simulation has been restored or replaced since it was last shown.
    pub fn is_new_world(&self, sim: &Simulation) -> bool {
        self.shown.zip(sim.tracker()).is_some_and(|(shown, tracker)| shown.series != tracker.series)
    }

    /// Writes all that has changed since the last call, and adds the events of a tick that is new since then.
    pub fn show<E: Copy + Eq + Hash>(
        &mut self,
        links: &mut EntityLinks<E>,
        sim: &Simulation,
        reported: &mut Vec<(E, Event)>,
        host: &mut impl Host<Entity = E>,
    ) {
        let tracker = sim.tracker().expect("the seam turned deltas on");
        let now = DeltaCursor { series: tracker.series, deltas: tracker.count, touches: tracker.touched.len() };
        if self.is_new_world(sim) {
            self.shown = None;
            links.drop_pending_changes();
        }
        let before = self.shown.replace(now);
        let mut agents = take(&mut links.stale);
        match before {
            Some(before) if before.deltas == now.deltas => agents.extend(&tracker.touched[before.touches..]),
            Some(before) if before.deltas + 1 == now.deltas => {
                self.show_steps(links, tracker, host);
                agents.extend(tracker.were_touched.iter().chain(&tracker.touched));
            }
            // Deltas were missed, so any agent may have changed.
            _ => {
                agents.extend(links.agents().chain(sim.agent_ids()));
                self.redraw();
            }
        }
        agents.sort_unstable();
        agents.dedup();
        agents.drain(..).for_each(|agent| self.show_agent(links, agent, sim, host));
        links.stale = agents;

        if before.map_or(0, |before| before.deltas) < now.deltas {
            let events = sim.events().iter().filter(|event| event.kind() != EventKinds::MOVED);
            reported.extend(events.filter_map(|&event| Some((links.entity(event.agent())?, event))));
        }
    }

    fn show_steps<E: Copy + Eq + Hash>(
        &mut self,
        links: &EntityLinks<E>,
        tracker: &Tracker,
        host: &mut impl Host<Entity = E>,
    ) {
        let steps = tracker.delta.moved();
        if !steps.is_empty() {
            self.note_motion();
        }
        let mut entity_of = links.entities_in_order();
        host.set_positions(steps.iter().filter_map(move |step| Some((entity_of(step.agent)?, step.to))));
    }

    fn show_agent<E: Copy + Eq + Hash>(
        &mut self,
        links: &mut EntityLinks<E>,
        agent: AgentId,
        sim: &Simulation,
        host: &mut impl Host<Entity = E>,
    ) {
        let (Ok(status), Ok(goal)) = (sim.status(agent), sim.open_goal(agent)) else {
            if let Some(entity) = links.entity(agent) {
                links.unlink(entity, agent);
                host.destroy(entity);
            }
            self.may_stir = true;
            return;
        };
        if links.despawns.contains(&agent) {
            return;
        }
        let entity = links.entity(agent).unwrap_or_else(|| {
            let entity = host.create();
            links.link(entity, agent);
            entity
        });
        if let Some(tile) = sim.shown_tile(agent) {
            host.set_positions(once((entity, tile)));
            self.note_motion();
        }
        links.write_components(entity, status, goal, host);
    }
}
