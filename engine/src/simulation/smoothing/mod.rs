//! Smooth poses. They only read the simulation, so they decide no result and may use floats.
//!
//! Each step gets a [curve], which is fitted to the agent's [course] once, when the step is first seen. A frame only
//! samples the curves. So the trail is the same at any frame rate that sees every step, and at any speed.
//!
//! The simulation tells a smoother nothing. Each of its [tracks] remembers the step that its curve is for, and finds
//! teleports, loads and rollbacks by comparing that with the agent's. A rollback that ends on the same steps is not seen.

mod course;
mod curve;
mod lanes;
mod pose;
mod scene;
mod surroundings;
mod tracks;

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use pose::SmoothPose;
use scene::Scene;
use tracks::{Tracks, advance};

use super::Simulation;
use super::cluster::fraction;
use crate::base::direction::set_bits;
use crate::base::id_map::IdMap;
use crate::base::slot::Slot;
use crate::world::terrain::Stamp;
use crate::{AgentId, ClassId, Error, Rect};

/// A thread takes this many clusters at a time, so a small crowd wakes no pool.
const BATCH_CLUSTERS: usize = 32;

/// Turns agents' steps into straight lines and curves, for drawing. It is no part of the state, and changes no result.
///
/// ```
/// use throng::{Agent, Goal, Simulation, Smoother};
///
/// let mut sim = Simulation::builder(32, 32).build()?;
/// let scout = sim.spawn(Agent::at((2, 2)).order(Goal::tile((29, 12))))?;
/// let mut smoother = Smoother::new();
/// for _ in 0..40 {
///     sim.step();
///     for alpha in [0.0, 0.5] {
///         smoother.update(&sim, alpha);
///         for (agent, pose) in smoother.poses() {
///             println!("{agent} is at {} and faces {}", pose.centre, pose.facing);
///         }
///     }
/// }
/// assert_eq!(smoother.pose(scout).map(|pose| pose.centre.to_array()), Some([29.0, 12.0, 0.0]));
/// # Ok::<(), throng::Error>(())
/// ```
///
/// A centre is never in a wall, nor more than a tile from the step that its agent is taking. An agent that is
/// teleported, placed or led through a link appears on its new tile at once.
#[derive(Default)]
#[doc(alias("interpolation", "path smoothing"))]
pub struct Smoother {
    /// One for each of the simulation's clusters, as they were in the last frame.
    clusters: Vec<Tracks>,
    /// By id.
    slots: IdMap,
    /// Where tracks are gathered when agents have changed slots.
    spare: Vec<Tracks>,
    turn_rates: Vec<f32>,
    last_frame: Option<Frame>,
}

#[derive(Clone, Copy)]
struct Frame {
    tick: u64,
    alpha: f32,
    bounds: Rect,
    layout: Stamp,
}

impl Smoother {
    /// A smoother that has seen nobody, and limits no class's turns.
    pub fn new() -> Smoother {
        Smoother::default()
    }

    /// Limits how fast the agents of a class turn, in radians a tick, from each one's next step on.
    ///
    /// It slows only their facing, and not their walk. Without a limit, or with an infinite one, a turn takes one step.
    ///
    /// # Errors
    /// If the rate is not above zero.
    pub fn set_turn_rate(&mut self, class: ClassId, radians_per_tick: f32) -> Result<(), Error> {
        Error::unless(radians_per_tick > 0.0, "a turn rate", "above 0 radians a tick")?;
        let class = usize::from(class.0);
        self.turn_rates.resize(self.turn_rates.len().max(class + 1), f32::MAX);
        self.turn_rates[class] = radians_per_tick.min(f32::MAX);
        Ok(())
    }

    /// Works out all poses for the moment when the fraction `alpha` of the time to the next tick has passed.
    ///
    /// Call it once for each frame, however many ticks have run since the last. `alpha` is kept between 0 and 1. It runs on
    /// the simulation's executor, and allocates only when the crowd has grown.
    pub fn update(&mut self, sim: &Simulation, alpha: f32) {
        let (state, agents) = (&sim.state, &sim.state.crowd.arena.clusters);
        let frame =
            Frame { tick: state.tick, alpha: fraction(alpha), bounds: sim.bounds(), layout: state.world.layout() };
        let last = self.last_frame.replace(frame);
        let ticks_since = |last: Frame| frame.tick.saturating_sub(last.tick) as f32 + frame.alpha - last.alpha;
        let turn_rates = std::mem::take(&mut self.turn_rates);
        let scene = Scene {
            state,
            alpha: frame.alpha,
            elapsed: last.map_or(1.0, |last| ticks_since(last).max(0.0)),
            turn_rates: &turn_rates,
            is_new_tick: last.is_none_or(|last| last.tick != frame.tick),
            is_rewound: last.is_some_and(|last| frame.tick < last.tick || frame.bounds != last.bounds),
            may_meet_walls: last.is_none_or(|last| last.layout != frame.layout || ticks_since(last) < 0.0),
        };
        self.clusters.resize(self.clusters.len().max(agents.len()), Tracks::EMPTY);
        let has_strays = AtomicBool::new(self.clusters.len() > agents.len());
        sim.executor.for_each_chunk(&mut self.clusters[..agents.len()], BATCH_CLUSTERS, |batch, clusters| {
            let (mut clusters, agents) = (clusters, &agents[batch * BATCH_CLUSTERS..]);
            for (index, own) in agents.iter().enumerate() {
                let Some(tracks) = clusters.split_off_first_mut() else { break };
                if tracks.is_for(own) {
                    advance(tracks, own, &scene, clusters.first().zip(agents.get(index + 1)));
                } else {
                    has_strays.store(true, Relaxed);
                }
            }
        });
        if has_strays.into_inner() {
            self.regroup(sim, &scene);
        }
        self.turn_rates = turn_rates;
    }

    /// An agent's pose in the last frame. None if it was not on the board then.
    pub fn pose(&self, agent: AgentId) -> Option<SmoothPose> {
        self.find(agent).map(|(tracks, lane)| tracks.pose(lane))
    }

    /// The poses of all agents that were on the board in the last frame.
    ///
    /// They are in the order that the simulation's [`clusters`](Simulation::clusters) had then.
    pub fn poses(&self) -> impl Iterator<Item = (AgentId, SmoothPose)> {
        self.clusters.iter().flat_map(|tracks| (0..).zip(tracks.ids()).map(|(lane, &id)| (id, tracks.pose(lane))))
    }

    /// Those of the [`poses`](Self::poses) that may differ from the frame before. An agent's last is at rest.
    pub fn changed(&self) -> impl Iterator<Item = (AgentId, SmoothPose)> {
        self.clusters
            .iter()
            .flat_map(|tracks| set_bits(tracks.changed).map(|lane| (tracks.ids()[lane], tracks.pose(lane))))
    }

    /// Whether all agents are at rest and have stopped turning, so that no pose changes until the simulation does.
    pub fn is_still(&self) -> bool {
        self.clusters.iter().all(Tracks::is_still)
    }

    /// Lets the time up to a frame pass in which all are [still](Self::is_still), so that it counts towards no later turn.
    pub(crate) fn skip_frame(&mut self, sim: &Simulation, alpha: f32) {
        if let Some(frame) = &mut self.last_frame {
            (frame.tick, frame.alpha) = (sim.tick(), fraction(alpha));
        }
    }

    fn find(&self, agent: AgentId) -> Option<(&Tracks, usize)> {
        self.slots.get(agent.0).map(Slot).map(|slot| (&self.clusters[slot.cluster()], slot.lane()))
    }

    /// Moves the tracks to the slots that their agents have now, and advances the clusters in which that changes any.
    fn regroup(&mut self, sim: &Simulation, scene: &Scene<'_>) {
        let (arena, mut spare) = (&sim.state.crowd.arena, std::mem::take(&mut self.spare));
        spare.resize(arena.clusters.len(), Tracks::EMPTY);
        sim.executor.for_each_chunk(&mut spare, BATCH_CLUSTERS, |batch, spare| {
            for (index, tracks) in (batch * BATCH_CLUSTERS..).zip(spare) {
                let agents = &arena.clusters[index];
                if !self.clusters[index].is_for(agents) {
                    tracks.gather(agents, |agent| self.find(agent));
                    advance(tracks, agents, scene, None);
                }
            }
        });
        for (index, tracks) in self.clusters.iter().enumerate() {
            let agents = arena.clusters.get(index);
            if agents.is_some_and(|agents| tracks.is_for(agents)) {
                continue;
            }
            for gone in tracks.ids().iter().filter(|&&agent| arena.slot(agent).is_none()) {
                self.slots.remove(gone.0);
            }
            for (lane, agent) in agents.iter().flat_map(|agents| &agents.id[..agents.len]).enumerate() {
                self.slots.insert(agent.0, Slot::new(index, lane).0);
            }
        }
        self.clusters.truncate(spare.len());
        sim.executor.for_each_chunk(&mut self.clusters, BATCH_CLUSTERS, |batch, clusters| {
            for (index, tracks) in (batch * BATCH_CLUSTERS..).zip(clusters) {
                if !tracks.is_for(&arena.clusters[index]) {
                    tracks.clone_from(&spare[index]);
                }
            }
        });
        self.spare = spare;
    }
}

impl fmt::Debug for Smoother {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smoother").field("turn_rates", &self.turn_rates).finish_non_exhaustive()
    }
}
