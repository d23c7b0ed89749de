//! The goals of a run, and which one each agent has.
//!
//! Its numbers decide the commands that a run gives, so stored scenarios depend on them. They are no part of the rules.

use super::random::{Purpose, Rng, stream};
use super::region::FloorRegion;
use crate::{AgentId, Error, Goal, GoalId, Map, Order, Rect, Simulation, Tile};

/// A random square is the most open of this many candidates.
const SQUARE_CANDIDATES: usize = 64;
/// A candidate is judged by at most this many tiles a side, and against this many earlier squares.
const SQUARE_PROBES: i32 = 16;
const SQUARE_NEIGHBOURS: usize = 64;
/// After so many draws of a goal that the agent stands on, the others are listed and one of those is drawn.
const QUICK_DRAWS: usize = 4;
/// An agent that none of so many tiles suits stays where it is.
const MOST_DRAWS: usize = 4096;

/// Where an agent has been sent.
#[derive(Clone, Copy, Debug)]
pub(super) enum AgentTarget {
    Shared(Rect, GoalId),
    Own { tile: Tile, approaches: bool },
}

impl AgentTarget {
    pub fn contains(self, at: Tile) -> bool {
        match self {
            AgentTarget::Shared(area, _) => area.contains(at),
            AgentTarget::Own { tile, .. } => tile == at,
        }
    }

    pub fn order(self) -> Order {
        match self {
            AgentTarget::Shared(_, goal) => goal.into(),
            AgentTarget::Own { tile, approaches: false } => Goal::tile(tile).into(),
            AgentTarget::Own { tile, approaches: true } => Goal::tile(tile).approach().into(),
        }
    }
}

/// What new targets are drawn from.
#[derive(Clone, Debug)]
pub(super) enum TargetPool {
    Shared(Vec<(Rect, GoalId)>),
    Tiles(FloorRegion),
    /// Tiles that are dealt out in turn, and by agent id the index of its next one.
    Tasks {
        tiles: Vec<Tile>,
        next: Vec<u32>,
    },
}

impl TargetPool {
    pub fn shared(sim: &mut Simulation, areas: &[Rect]) -> Result<TargetPool, Error> {
        let goals = areas.iter().map(|&area| Ok((area, sim.add_goal(Goal::rect(area))?)));
        goals.collect::<Result<_, _>>().map(TargetPool::Shared)
    }

    pub fn tasks(tiles: Vec<Tile>, agent_count: usize) -> TargetPool {
        TargetPool::Tasks { next: (0..agent_count).map(|agent| (agent % tiles.len()) as u32).collect(), tiles }
    }

    pub fn areas(&self) -> impl Iterator<Item = Rect> {
        let shared = if let TargetPool::Shared(shared) = self { &shared[..] } else { &[] };
        shared.iter().map(|&(area, _)| area)
    }

    /// An agent's first target. It is one that the agent stands on only if there is no other.
    pub fn first(&mut self, seed: u64, agent: AgentId, at: Tile) -> Option<AgentTarget> {
        self.next(seed, agent, 0, at, |_| true).or_else(|| match self {
            TargetPool::Shared(shared) => shared.first().map(|&(area, goal)| AgentTarget::Shared(area, goal)),
            TargetPool::Tiles(_) | TargetPool::Tasks { .. } => None,
        })
    }

    /// A uniform choice among the targets that do not contain `at`. A single tile must be one that `suits`.
    /// Tasks leave no choice.
    pub fn next(
        &mut self,
        seed: u64,
        agent: AgentId,
        tick: u64,
        at: Tile,
        suits: impl Fn(Tile) -> bool,
    ) -> Option<AgentTarget> {
        let mut rng = stream(seed, Purpose::Goal, agent.get(), tick);
        match self {
            TargetPool::Shared(shared) => {
                let is_elsewhere = |(area, _): &(Rect, GoalId)| !area.contains(at);
                let quick = (0..QUICK_DRAWS).find_map(|_| pick(shared, &mut rng).filter(is_elsewhere));
                let listed = || pick(&shared.iter().copied().filter(is_elsewhere).collect::<Vec<_>>(), &mut rng);
                quick.or_else(listed).map(|(area, goal)| AgentTarget::Shared(area, goal))
            }
            TargetPool::Tasks { tiles, next } => {
                let (agent_count, index) = (next.len(), next.get_mut(agent.get() as usize)?);
                let tile = tiles[*index as usize];
                *index = ((*index as usize + agent_count) % tiles.len()) as u32;
                Some(AgentTarget::Own { tile, approaches: false })
            }
            TargetPool::Tiles(region) if region.len() < 2 => None,
            TargetPool::Tiles(region) => std::iter::repeat_with(|| region.tile(rng.below(region.len())))
                .take(MOST_DRAWS)
                .find(|&tile| tile != at && suits(tile))
                .map(|tile| AgentTarget::Own { tile, approaches: false }),
        }
    }
}

fn pick<T: Copy>(items: &[T], rng: &mut Rng) -> Option<T> {
    items.get(rng.below(items.len() as u32) as usize).copied()
}

/// Squares around random tiles of a region that is not empty. Open ground that no other square covers is preferred,
/// since a square that is mostly wall is a bottleneck and not a destination.
pub(super) fn random_squares(map: &Map, region: &FloorRegion, count: u32, seed: u64) -> Vec<Rect> {
    let (width, height) = (map.width() as i32, map.height() as i32);
    let side = (width.max(height) / 32).clamp(1, width.min(height));
    let probes = (0..side).step_by((side as usize).div_ceil(SQUARE_PROBES as usize));
    let mut squares: Vec<Rect> = Vec::new();
    for number in 0..count {
        let mut rng = stream(seed, Purpose::Square, number, 0);
        let candidates = (0..SQUARE_CANDIDATES).map(|_| {
            let middle = region.tile(rng.below(region.len()));
            let (x, y) = ((middle.x - side / 2).clamp(0, width - side), (middle.y - side / 2).clamp(0, height - side));
            Rect::new((x, y, middle.z), (x + side - 1, y + side - 1, middle.z))
        });
        let flaws = |square: &Rect| {
            let probed = probes.clone().flat_map(|dy| probes.clone().map(move |dx| square.low().offset(dx, dy)));
            let walls = probed.filter(|&tile| map.terrain(tile).is_some_and(|terrain| terrain.is_wall())).count();
            (squares.iter().rev().take(SQUARE_NEIGHBOURS).any(|other| other.overlaps(*square)), walls)
        };
        let best = candidates.min_by_key(flaws);
        squares.extend(best);
    }
    squares
}
