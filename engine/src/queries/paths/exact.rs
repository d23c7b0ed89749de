//! The exact search: A* that jumps over even ground.
//!
//! This is jump point search (Harabor and Grastien), scanning a word of tiles at a time. Of all the equal ways across
//! even ground only one is tried, the one that takes its *leading* steps first: the diagonals, or with four moves the
//! vertical steps. Such a way turns only just past a corner. The proof of that looks no further than a tile's eight
//! neighbours, so costs and links need no second algorithm: tiles near them stop every jump and are left in every
//! direction, and the rest of the map is as fast as before. Prices differ from tile to tile, and allow no jumps.

use super::chart::Chart;
use super::estimate::Estimate;
use super::frontier::{Frontier, Node, NodeId, Slot, Via};
use super::lanes::{LaneBits, lane_and_place};
use super::walk::{Order, Walk};
use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};

/// A run of leading steps goes back into the queue after this many, lest it sweep a plain that leads nowhere.
const LONGEST_LEAD: u32 = 32;

/// The buffers of one query.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub frontier: Frontier,
    goals: Goals,
}

/// The goals, as bits that stop a jump.
#[derive(Debug, Default)]
struct Goals {
    /// By chunk, an index into `pages`. The first page is empty.
    page_of: Vec<u32>,
    pages: Vec<(usize, LaneBits)>,
}

impl Goals {
    fn set(&mut self, chunk_count: usize, goals: &[TileIndex]) {
        self.pages.drain(..).for_each(|(chunk, _)| self.page_of[chunk] = 0);
        self.page_of.resize(chunk_count, 0);
        self.pages.push(Default::default());
        for &goal in goals {
            let page = &mut self.page_of[goal.chunk()];
            if *page == 0 {
                *page = self.pages.len() as u32;
                self.pages.push((goal.chunk(), LaneBits::default()));
            }
            Dirs::STRAIGHT.iter().for_each(|dir| self.pages[*page as usize].1.insert(goal, dir));
        }
    }

    #[inline]
    fn page(&self, chunk: usize) -> &LaneBits {
        &self.pages[self.page_of[chunk] as usize].1
    }

    #[inline]
    fn has(&self, tile_index: TileIndex) -> bool {
        self.page(tile_index.chunk()).has(tile_index)
    }
}

/// Yields the goals that can be reached, nearest first.
pub(super) struct Exact<'a> {
    chart: Chart<'a>,
    estimate: Estimate<'a>,
    goals: &'a Goals,
    frontier: &'a mut Frontier,
    /// The goal that was last yielded. Ways to others may lead through it.
    unexpanded: Option<(NodeId, Node)>,
}

impl<'a> Exact<'a> {
    /// There must be a goal.
    pub fn new(chart: Chart<'a>, workspace: &'a mut Workspace, from: TileIndex, goals: &[TileIndex]) -> Exact<'a> {
        let chunk_count = chart.nav.grid.chunk_count();
        workspace.goals.set(chunk_count, goals);
        workspace.frontier.reset(chunk_count);
        let estimate = Estimate::new(chart, goals);
        let Workspace { frontier, goals } = workspace;
        let mut search = Exact { chart, estimate, goals, frontier, unexpanded: None };
        search.offer(NodeId::NO_PARENT, from, 0, Via::Start);
        search
    }

    /// The next goal, unless it costs more than `limit`. After `None` the search is spent.
    pub fn next_goal(&mut self, limit: u64) -> Option<(NodeId, Node)> {
        loop {
            if let Some((id, node)) = self.unexpanded {
                self.expand(id, node);
            }
            let (id, node) = *self.unexpanded.insert(self.frontier.settle(limit)?);
            if self.goals.has(node.tile_index) {
                return Some((id, node));
            }
        }
    }

    /// Every step of the way to a goal.
    pub fn walk_to(&self, goal: NodeId) -> Walk {
        let trail = self.frontier.trail(goal);
        let mut walk = Walk::new(trail[0].tile_index);
        for node in &trail[1..] {
            if node.via == Via::Link {
                walk.push(node.tile_index, node.cost - walk.cost());
            } else {
                let is_clear = walk.head_for(self.chart, node.tile_index, Order::LeadFirst);
                assert!(is_clear && walk.cost() == node.cost, "a jump is a clear line");
            }
        }
        walk
    }

    fn expand(&mut self, id: NodeId, node: Node) {
        let (chart, tile_index) = (self.chart, node.tile_index);
        chart.for_each_link(tile_index, |to, cost| self.offer(id, to, node.cost + cost, Via::Link));
        if chart.prices.is_some() {
            for dir in chart.nav.ways(tile_index).iter() {
                let onto = chart.nav.grid.step(tile_index, dir);
                self.offer(id, onto, node.cost + chart.step_cost(onto, dir), Via::Step(dir));
            }
            return;
        }
        for dir in self.worthwhile(node).iter() {
            match self.branches(dir) {
                Some(branches) => self.lead(id, node, dir, branches),
                None => self.run(id, tile_index, node.cost, dir),
            }
        }
    }

    /// The directions in which no earlier turn would have been as good.
    fn worthwhile(&self, node: Node) -> Dirs {
        let nav = self.chart.nav;
        let ways = nav.ways(node.tile_index);
        let heading = match node.via {
            Via::Step(heading) if !self.is_uneven(node.tile_index) => heading,
            _ => return ways,
        };
        let turns = match self.branches(heading) {
            Some(branches) => branches.into_iter().collect(),
            None => {
                let ways_before = nav.ways(nav.grid.step(node.tile_index, heading.opposite()));
                let new_sides = Dirs::across(heading) & !ways_before;
                new_sides.iter().flat_map(|side| [side, Dir::between(heading, side)]).collect()
            }
        };
        ways & (Dirs::only(heading) | turns)
    }

    /// For a leading direction, the two in which runs branch off after each step.
    #[inline]
    fn branches(&self, dir: Dir) -> Option<[Dir; 2]> {
        match self.chart.nav.grid.moves {
            Moves::Eight => dir.is_diagonal().then(|| dir.parts()),
            Moves::Four => (dir == Dir::SOUTH || dir == Dir::NORTH).then_some([Dir::EAST, Dir::WEST]),
        }
    }

    fn lead(&mut self, id: NodeId, node: Node, dir: Dir, branches: [Dir; 2]) {
        let (nav, mut tile_index, mut cost) = (self.chart.nav, node.tile_index, node.cost);
        for steps in 1..=LONGEST_LEAD {
            tile_index = nav.grid.step(tile_index, dir);
            cost += self.chart.step_cost(tile_index, dir);
            if steps == LONGEST_LEAD || self.is_uneven(tile_index) || self.goals.has(tile_index) {
                self.offer(id, tile_index, cost, Via::Step(dir));
                break;
            }
            branches.into_iter().for_each(|branch| self.run(id, tile_index, cost, branch));
            if !nav.ways(tile_index).has(dir) {
                break;
            }
        }
    }

    /// Runs straight from `from` and offers the first turn or goal, unless a wall comes first.
    #[inline]
    fn run(&mut self, parent: NodeId, from: TileIndex, cost: u64, dir: Dir) {
        let (lane, start) = lane_and_place(from, dir);
        let (dx, dy) = dir.offset();
        let chunk_stride = dx as isize + dy as isize * self.chart.nav.grid.chunks_x as isize;
        let (mut chunk, mut passed) = (from.chunk(), 0);
        // The tile under foot can end the run, but is no turn.
        let (mut from_here, mut ahead) = (u32::MAX << start, (u32::MAX - 1) << start);
        let place = loop {
            let lanes = self.chart.lanes(chunk);
            let turns = (lanes.turns.lane(dir, lane) | self.goals.page(chunk).lane(dir, lane)) & ahead;
            let ends = lanes.ends.lane(dir, lane) & from_here;
            if turns | ends != 0 {
                if turns.trailing_zeros() > ends.trailing_zeros() {
                    return;
                }
                break turns.trailing_zeros() as usize;
            }
            (chunk, passed) = (chunk.wrapping_add_signed(chunk_stride), passed + CHUNK_SIDE);
            (from_here, ahead) = (u32::MAX, u32::MAX);
        };
        let shift = (place as isize - start as isize) * (dx as isize + dy as isize * CHUNK_SIDE as isize);
        let to = TileIndex::new(chunk, from.local().wrapping_add_signed(shift));
        // A run stops before the cost changes, so every step costs what the last one does.
        let steps = (passed + place - start) as u64;
        self.offer(parent, to, cost + steps * self.chart.step_cost(to, dir), Via::Step(dir));
    }

    #[inline]
    fn is_uneven(&self, tile_index: TileIndex) -> bool {
        tile_index.is_in(&self.chart.lanes(tile_index.chunk()).uneven)
    }

    #[inline]
    fn offer(&mut self, parent: NodeId, tile_index: TileIndex, cost: u64, via: Via) {
        let slot =
            Slot { block: tile_index.chunk() as u32, block_len: CHUNK_TILES as u16, offset: tile_index.local() as u16 };
        self.frontier.offer(slot, Node { cost, tile_index, parent, via }, || self.estimate.at(tile_index));
    }
}
