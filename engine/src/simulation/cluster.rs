//! All agents at once, as slices, and between tiles for drawing.

use std::fmt;

use glam::{Vec2, Vec3};

use super::Simulation;
use crate::agents::description::Time;
use crate::agents::store::AgentColumns;
use crate::base::direction::Dir;
use crate::persist::state::State;
use crate::{AgentId, Error, Status, Team, Tile};

/// Up to 64 agents that are stored together. All its slices have one length and one order.
///
/// Who is in which cluster changes as agents move, and is not part of the state.
#[derive(Clone, Copy)]
#[doc(alias("SoA", "chunk"))]
pub struct Cluster<'a> {
    sim: &'a Simulation,
    agents: &'a AgentColumns,
}

/// Where an agent is between two tiles. It follows every stair of the walk, which a [`Smoother`](crate::Smoother) does not.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("interpolation", "transform"))]
pub struct Pose {
    /// In tiles. At rest it is the agent's tile.
    ///
    /// Whole coordinates are the middles of tiles, as everywhere, so the centre of its body is `(size - 1) / 2` further
    /// along x and y. A game whose tiles have their corners at whole numbers adds `size / 2` instead.
    pub position: Vec3,
    /// The unit vector of its last step. Before its first, and after a link, it is east.
    pub heading: Vec2,
}

impl Simulation {
    /// Every agent on the board, in no particular order.
    ///
    /// ```
    /// # let sim = throng::Simulation::from_ascii("..")?;
    /// for cluster in sim.clusters() {
    ///     for (id, pose) in cluster.ids().iter().zip(cluster.poses(0.5)) {
    ///         println!("{id} is drawn at {}", pose.position);
    ///     }
    /// }
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn clusters(&self) -> impl Iterator<Item = Cluster<'_>> {
        self.state
            .crowd
            .arena
            .clusters
            .iter()
            .filter(|agents| agents.len > 0)
            .map(|agents| Cluster { sim: self, agents })
    }

    /// Where to draw an agent when the fraction `alpha` of the time to the next tick has passed.
    ///
    /// It glides at an even speed from the tile that it left to the one that it holds, over the time that the step
    /// takes. `alpha` is kept between 0 and 1.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist, or [`Error::Parked`] if it is off the board.
    pub fn pose(&self, agent: AgentId, alpha: f32) -> Result<Pose, Error> {
        self.state.crowd.on_board(agent)?;
        let slot = self.state.crowd.arena.slot(agent).expect("it is on the board");
        Ok(Cluster { sim: self, agents: &self.state.crowd.arena.clusters[slot.cluster()] }.pose(slot.lane(), alpha))
    }
}

impl<'a> Cluster<'a> {
    /// The agents' ids.
    pub fn ids(self) -> &'a [AgentId] {
        &self.agents.id[..self.agents.len]
    }

    /// Their [positions](Simulation::position).
    pub fn tiles(self) -> &'a [Tile] {
        &self.agents.tile[..self.agents.len]
    }

    /// Their statuses.
    pub fn statuses(self) -> &'a [Status] {
        self.agents.statuses()
    }

    /// Their teams.
    pub fn teams(self) -> &'a [Team] {
        &self.agents.team[..self.agents.len]
    }

    /// The sides of their bodies.
    pub fn sizes(self) -> &'a [u8] {
        &self.agents.size[..self.agents.len]
    }

    /// Their [poses](Simulation::pose).
    pub fn poses(self, alpha: f32) -> impl ExactSizeIterator<Item = Pose> + use<'a> {
        (0..self.agents.len).map(move |lane| self.pose(lane, alpha))
    }

    /// Visits the id, size and pose of each agent that was still on the move in tick `since`, or was put down then.
    #[inline]
    pub(crate) fn for_each_gliding(self, since: u64, alpha: f32, mut visit: impl FnMut(AgentId, u8, Pose)) {
        let is_gliding = |lane: &usize| self.agents.due[*lane] >= Time::of_tick(since);
        let Some(first) = (0..self.agents.len).find(is_gliding) else { return };
        self.agents.prefetch_for_commit();
        for lane in (first..self.agents.len).filter(is_gliding) {
            visit(self.agents.id[lane], self.agents.size[lane], self.pose(lane, alpha));
        }
    }

    #[inline(always)]
    fn pose(self, lane: usize, alpha: f32) -> Pose {
        let (agents, tick) = (self.agents, self.sim.state.tick);
        let point = |tile: Tile| Vec3::new(tile.x as f32, tile.y as f32, tile.z as f32);
        let (from, to) = (point(self.sim.state.world.grid.tile(agents.previous[lane])), point(agents.tile[lane]));
        let alpha = fraction(alpha);
        let ticks_left = agents.due[lane].ticks_since(Time::of_tick(tick)) - alpha;
        // A shove is the step of a tick that is yet to come.
        let ticks_ago = (tick as u32).wrapping_sub(agents.moved_at[lane]).cast_signed();
        let ticks_done = ticks_ago as f32 + alpha - agents.handover[lane].ticks_left();
        let position = match agents.handover[lane].heading() {
            _ if ticks_left <= 0.0 => to,
            Some(before) if ticks_done < 0.0 => {
                from + velocity_before(&self.sim.state, agents, lane, before).extend(0.0) * ticks_done
            }
            _ => from.lerp(to, ticks_done.max(0.0) / (ticks_done.max(0.0) + ticks_left)),
        };
        Pose { position, heading: vector(agents.heading[lane].dir().unwrap_or_default()).normalize() }
    }
}

/// Keeps a game's fraction of a tick between 0 and 1. NaN is 0.
#[inline(always)]
pub(super) fn fraction(alpha: f32) -> f32 {
    if alpha > 0.0 { alpha.min(1.0) } else { 0.0 }
}

/// In tiles a tick, on an agent's step before the last, which was in `dir`.
pub(super) fn velocity_before(state: &State, agents: &AgentColumns, lane: usize, dir: Dir) -> Vec2 {
    let slowness = state.navs[agents.nav[lane]].abilities.slowness(&state.world, agents.previous[lane]);
    vector(dir) / Time(agents.pace[lane].of_step(slowness, dir.is_diagonal())).ticks_since(Time(0))
}

#[inline]
fn vector(dir: Dir) -> Vec2 {
    let (dx, dy) = dir.offset();
    Vec2::new(dx as f32, dy as f32)
}

impl fmt::Debug for Cluster<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("ids", &self.ids()).finish_non_exhaustive()
    }
}
