//! Weighted A* over the anchors of a few pieces and the counts of the [pools](super::pools) between them.
//!
//! A step is queued before its pools are known, since finding those is most of the work, and most steps are never taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::mask::{Mask, Node};
use super::pools::{self, Pools};
use super::puzzle::{Distances, Failure, Shape, UNREACHED};
use crate::base::hash;

/// The most pieces that a search tells apart.
pub(super) const MAX_MOVERS: usize = 6;

// What a plan costs. A step still to come weighs more than one taken, which finds a good plan much sooner than the best.
const STEP: u32 = 4;
const STEP_TO_COME: u32 = 8;
const DISPLACED: u32 = 4;
const UPHEAVAL: u32 = 3;
const TILE_IN_LANE: u32 = 6;

// The work units of a position, and of each step from it.
const POSITION_UNITS: u32 = 6;
const STEP_UNITS: u32 = 1;

/// A piece that the search tells apart.
pub(super) struct Mover<'a> {
    pub shape: &'a Shape,
    pub anchor: Node,
    /// To its goal, if it has one.
    pub distances: Option<Distances>,
}

/// One stage of a puzzle.
pub(super) struct Problem<'a> {
    pub movers: Vec<Mover<'a>>,
    pub walls: Mask,
    /// The shape of the fluid pieces, and where they stand.
    pub fluid: Option<(&'a Shape, Mask)>,
    /// The tiles that the first mover would best take. The others are drawn out of them.
    pub lane: Mask,
    /// If there are such tiles, all fluid pieces must end with a way to one of them.
    pub exits: Mask,
}

#[derive(Clone, Debug)]
pub(super) struct Position {
    pub anchors: [Node; MAX_MOVERS],
    pub pools: Pools,
    parent: usize,
    cost: u32,
}

impl Position {
    /// The anchors decide which pools there are, so their counts are enough.
    fn key(&self) -> u64 {
        let anchors = self.anchors.iter().fold(0, |word, &anchor| word << 8 | u64::from(anchor));
        hash::words([anchors].into_iter().chain(self.pools.iter().map(|pool| pool.count.into())))
    }
}

/// What waits in the queue: a position, or a mover's step from it.
type Entry = (usize, Option<(u8, Node)>);

struct Search<'a> {
    problem: &'a Problem<'a>,
    positions: Vec<Position>,
    seen: FxHashSet<u64>,
    /// By the estimate of the whole cost, and then of what is to come.
    open: BinaryHeap<Reverse<(u32, u32, Entry)>>,
}

/// The positions from the start to one in which each mover is on its goal. It takes what it uses from `units`.
pub(super) fn solve(problem: &Problem<'_>, units: &mut u32) -> Result<Vec<Position>, Failure> {
    let anchors = std::array::from_fn(|index| problem.movers.get(index).map_or(0, |mover| mover.anchor));
    let pools = problem.fluid.map_or(Pools::new(), |(shape, fluid)| {
        pools::find(shape, shape.anchors_clear_of(problem.covered(&anchors)), fluid)
    });
    let mut search = Search { problem, positions: Vec::new(), seen: FxHashSet::default(), open: BinaryHeap::new() };
    search.add(Position { anchors, pools, parent: 0, cost: 0 });
    while let Some(Reverse((_, _, (index, step)))) = search.open.pop() {
        let work = match step {
            Some((mover, to)) => search.take_step(index, mover.into(), to),
            None if problem.is_solved(&search.positions[index]) => return Ok(search.path_to(index)),
            None => search.queue_steps(index),
        };
        *units = units.checked_sub(work).ok_or_else(|| {
            *units = 0;
            Failure::TooHard
        })?;
    }
    Err(Failure::Impossible)
}

impl Problem<'_> {
    /// The walls and the movers' bodies.
    pub fn covered(&self, anchors: &[Node; MAX_MOVERS]) -> Mask {
        self.movers.iter().zip(anchors).map(|(mover, &anchor)| mover.shape.body(anchor)).collect::<Mask>() | self.walls
    }

    fn is_solved(&self, Position { anchors, pools, .. }: &Position) -> bool {
        let is_there =
            |(mover, &anchor): (&Mover<'_>, &Node)| mover.distances.is_none_or(|it| it[usize::from(anchor)] == 0);
        self.movers.iter().zip(anchors).all(is_there)
            && (self.exits.is_empty() || pools.iter().all(|pool| pool.count == 0 || pool.tiles.overlaps(self.exits)))
    }

    /// One mover's share of the cost to come. There is none if it could no longer get to its goal.
    fn estimate(&self, mover: usize, anchor: Node) -> Option<u32> {
        match &self.movers[mover].distances {
            Some(distances) => Some(distances[usize::from(anchor)])
                .filter(|&it| it != UNREACHED)
                .map(|it| u32::from(it) * STEP_TO_COME),
            None => Some((self.movers[mover].shape.body(anchor) & self.lane).len() * TILE_IN_LANE),
        }
    }

    fn cost_to_come(&self, position: &Position) -> u32 {
        let movers = (0..self.movers.len()).filter_map(|mover| self.estimate(mover, position.anchors[mover]));
        movers.sum::<u32>() + self.fluid.map_or(0, |(_, fluid)| pools::upheaval(&position.pools, fluid) * UPHEAVAL)
    }

    fn step_cost(&self, entered: Mask) -> u32 {
        STEP + self.fluid.map_or(0, |(_, fluid)| (entered & fluid).len() * DISPLACED)
    }
}

impl Search<'_> {
    fn add(&mut self, position: Position) {
        if self.seen.insert(position.key()) {
            let to_come = self.problem.cost_to_come(&position);
            self.open.push(Reverse((position.cost + to_come, to_come, (self.positions.len(), None))));
            self.positions.push(position);
        }
    }

    /// Returns the work units.
    fn queue_steps(&mut self, index: usize) -> u32 {
        let (problem, position, queued) = (self.problem, &self.positions[index], self.open.len());
        let (covered, to_come) = (problem.covered(&position.anchors), problem.cost_to_come(position));
        for (number, (mover, &from)) in problem.movers.iter().zip(&position.anchors).enumerate() {
            let of_others = to_come - problem.estimate(number, from).unwrap_or(0);
            for to in mover.shape.steps[usize::from(from)].iter() {
                let entered = mover.shape.body(to) - mover.shape.body(from);
                if let Some(own) = problem.estimate(number, to).filter(|_| !entered.overlaps(covered)) {
                    let whole = position.cost + problem.step_cost(entered) + of_others + own;
                    self.open.push(Reverse((whole, of_others + own, (index, Some((number as u8, to))))));
                }
            }
        }
        (self.open.len() - queued) as u32 * STEP_UNITS
    }

    /// Adds the positions that a step can lead to, and returns the work units.
    fn take_step(&mut self, parent: usize, mover: usize, to: Node) -> u32 {
        let (problem, before) = (self.problem, &self.positions[parent]);
        let (shape, mut anchors) = (problem.movers[mover].shape, before.anchors);
        let (old, new) = (shape.body(anchors[mover]), shape.body(to));
        let cost = before.cost + problem.step_cost(new - old);
        anchors[mover] = to;
        let Some((fluid_shape, _)) = problem.fluid else {
            self.add(Position { anchors, pools: Pools::new(), parent, cost });
            return POSITION_UNITS / 2;
        };
        let ways: SmallVec<[Pools; 2]> = pools::drained(fluid_shape, &before.pools, new - old);
        let units = (1 + ways.len() as u32) * POSITION_UNITS / 2;
        for drained in ways {
            self.add(Position { anchors, pools: pools::flooded(fluid_shape, drained, old - new), parent, cost });
        }
        units
    }

    fn path_to(&self, last: usize) -> Vec<Position> {
        let indices = std::iter::successors(Some(last), |&index| (index > 0).then(|| self.positions[index].parent));
        let mut path: Vec<_> = indices.map(|index| self.positions[index].clone()).collect();
        path.reverse();
        path
    }
}
