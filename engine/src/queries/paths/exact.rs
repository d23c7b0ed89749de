//! The exact search: A* that jumps over even ground.
//!
//! This is jump point search (Harabor and Grastien), scanning a word of tiles at a time. Of all the equal ways across
//! even ground only one is tried, the one that takes its *leading* steps first: the diagonals, or with four moves the
//! vertical steps. Such a way turns only just past a corner. The proof of that looks no further than a tile's eight
//! neighbours, so costs, fences and links need no second algorithm: tiles near them stop every jump and are left in every
//! direction, and the rest of the map is as fast as before. Prices differ from tile to tile, and allow no jumps.

use super::context::QueryContext;
use super::frontier::{Frontier, NodeId, NodeKey, PathNode, Via};
use super::heuristic::Heuristic;
use super::jump_table::{LineBits, line_and_place};
use super::line::LegOrder;
use super::tile_path::TilePath;
use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};

/// The buffers of one query.
#[derive(Debug, Default)]
pub(super) struct QueryBuffers {
    pub frontier: Frontier,
    goals: GoalBits,
}

/// The goals, as bits that stop a jump.
#[derive(Debug, Default)]
struct GoalBits {
    /// By chunk, an index into `pages`. The first page is empty.
    page_of: Vec<u32>,
    pages: Vec<(usize, LineBits)>,
}

impl GoalBits {
    fn set(&mut self, chunk_count: usize, goals: &[TileIndex]) {
        self.pages.drain(..).for_each(|(chunk, _)| self.page_of[chunk] = 0);
        self.page_of.resize(chunk_count, 0);
        self.pages.push(Default::default());
        for &goal in goals {
            let page = &mut self.page_of[goal.chunk()];
            if *page == 0 {
                *page = self.pages.len() as u32;
                self.pages.push((goal.chunk(), LineBits::default()));
            }
            Dirs::STRAIGHT.iter().for_each(|dir| self.pages[*page as usize].1.insert(goal, dir));
        }
    }

    #[inline]
    fn page(&self, chunk: usize) -> &LineBits {
        &self.pages[self.page_of[chunk] as usize].1
    }

    #[inline]
    fn has(&self, tile_index: TileIndex) -> bool {
        self.page(tile_index.chunk()).has(tile_index)
    }
}

/// Yields the goals that can be reached, nearest first.
pub(super) struct JumpPointSearch<'a> {
    context: QueryContext<'a>,
    heuristic: Heuristic<'a>,
    goals: &'a GoalBits,
    frontier: &'a mut Frontier,
    /// The goal that was last yielded. Ways to others may lead through it.
    unexpanded: Option<(NodeId, PathNode)>,
}

impl<'a> JumpPointSearch<'a> {
    /// There must be a goal.
    pub fn new(
        context: QueryContext<'a>,
        buffers: &'a mut QueryBuffers,
        from: TileIndex,
        goals: &[TileIndex],
    ) -> JumpPointSearch<'a> {
        let chunk_count = context.nav.grid.chunk_count();
        buffers.goals.set(chunk_count, goals);
        buffers.frontier.reset(chunk_count);
        let heuristic = Heuristic::new(context, goals);
        let QueryBuffers { frontier, goals } = buffers;
        let mut search = JumpPointSearch { context, heuristic, goals, frontier, unexpanded: None };
        search.offer(NodeId::NO_PARENT, from, 0, Via::Start);
        search
    }

    /// The next goal, unless it costs more than `limit`. After `None` the search must not be used.
    pub fn next_goal(&mut self, limit: u64) -> Option<(NodeId, PathNode)> {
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
    pub fn walk_to(&self, goal: NodeId) -> TilePath {
        let nodes = self.frontier.ancestry(goal);
        let mut path = TilePath::new(nodes[0].tile_index);
        for node in &nodes[1..] {
            if node.via == Via::Link {
                path.push(node.tile_index, node.cost - path.cost());
            } else {
                let is_clear = path.head_for(self.context, node.tile_index, LegOrder::LeadFirst);
                assert!(is_clear && path.cost() == node.cost, "a jump is a clear line");
            }
        }
        path
    }

    fn expand(&mut self, id: NodeId, node: PathNode) {
        let (context, tile_index) = (self.context, node.tile_index);
        context.for_each_link(tile_index, |to, cost| self.offer(id, to, node.cost + cost, Via::Link));
        if context.prices.is_some() {
            for dir in context.nav.ways(tile_index).iter() {
                let onto = context.nav.grid.step(tile_index, dir);
                self.offer(id, onto, node.cost + context.step_cost(onto, dir), Via::Step(dir));
            }
            return;
        }
        for dir in self.pruned_dirs(node).iter() {
            match self.branches(dir) {
                Some(branches) => self.jump_leading(id, node, dir, branches),
                None => self.jump_straight(id, tile_index, node.cost, dir),
            }
        }
    }

    /// The neighbour pruning of the paper: the directions that no path reaches as cheaply without passing this node.
    fn pruned_dirs(&self, node: PathNode) -> Dirs {
        let nav = self.context.nav;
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

    /// For a leading direction, the two in which straight jumps branch off after each step.
    #[inline]
    fn branches(&self, dir: Dir) -> Option<[Dir; 2]> {
        match self.context.nav.grid.moves {
            Moves::Eight => dir.is_diagonal().then(|| dir.parts()),
            Moves::Four => (dir == Dir::SOUTH || dir == Dir::NORTH).then_some([Dir::EAST, Dir::WEST]),
        }
    }

    /// Jumps in a leading direction, with a straight jump along both `branches` after each step.
    fn jump_leading(&mut self, id: NodeId, node: PathNode, dir: Dir, branches: [Dir; 2]) {
        let (nav, mut tile_index, mut cost) = (self.context.nav, node.tile_index, node.cost);
        let longest = self.context.rules.longest_jump_steps;
        for steps in 1..=longest {
            tile_index = nav.grid.step(tile_index, dir);
            cost += self.context.step_cost(tile_index, dir);
            if steps == longest || self.is_uneven(tile_index) || self.goals.has(tile_index) {
                self.offer(id, tile_index, cost, Via::Step(dir));
                break;
            }
            branches.into_iter().for_each(|branch| self.jump_straight(id, tile_index, cost, branch));
            if !nav.ways(tile_index).has(dir) {
                break;
            }
        }
    }

    /// Jumps straight from `from` and offers the first jump point or goal, unless a wall comes first.
    #[inline]
    fn jump_straight(&mut self, parent: NodeId, from: TileIndex, cost: u64, dir: Dir) {
        let (line, start) = line_and_place(from, dir);
        let (dx, dy) = dir.offset();
        let chunk_stride = dx as isize + dy as isize * self.context.nav.grid.chunks_x as isize;
        let (mut chunk, mut passed) = (from.chunk(), 0);
        // A wall right after the first tile ends the jump, but that tile is no jump point itself.
        let (mut from_here, mut ahead) = (u32::MAX << start, (u32::MAX - 1) << start);
        let place = loop {
            let jumps = self.context.jumps(chunk);
            let turns = (jumps.turns.line(dir, line) | self.goals.page(chunk).line(dir, line)) & ahead;
            let ends = jumps.ends.line(dir, line) & from_here;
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
        // A jump stops before the cost changes, so every step costs what the last one does.
        let steps = (passed + place - start) as u64;
        self.offer(parent, to, cost + steps * self.context.step_cost(to, dir), Via::Step(dir));
    }

    #[inline]
    fn is_uneven(&self, tile_index: TileIndex) -> bool {
        tile_index.is_in(&self.context.jumps(tile_index.chunk()).uneven)
    }

    #[inline]
    fn offer(&mut self, parent: NodeId, tile_index: TileIndex, cost: u64, via: Via) {
        let key = NodeKey {
            block: tile_index.chunk() as u32,
            block_len: CHUNK_TILES as u16,
            offset: tile_index.local() as u16,
        };
        self.frontier.offer(key, PathNode { cost, tile_index, parent, via }, || self.heuristic.at(tile_index));
    }
}
