//! The exact search: A* that jumps over even ground.
//!
//! This is jump point search (Harabor and Grastien), scanning a word of tiles at a time. Of all the equal ways across
//! even ground only one is tried, the one that takes its *leading* steps first: the diagonals, or with four moves the
//! vertical steps. Such a way turns only just past a corner. The proof of that looks no further than a tile's eight
//! neighbours, so costs, fences and links need no second algorithm: tiles near them stop every jump and are left in every
//! direction, and the rest of the map is as fast as before. Prices differ from tile to tile, and allow no jumps.
//!
//! Most straight jumps that branch off a leading one end at a wall. As in JPS+ (Rabin and Silva), a table knows which,
//! so that a leading jump passes over them. The table ends at the chunk's border, which keeps edits cheap.

use super::context::QueryContext;
use super::frontier::{Frontier, NodeId, NodeKey, PathNode, Via};
use super::goal_bits::GoalBits;
use super::heuristic::Heuristic;
use super::jump_table::{JumpTable, branches, line_and_place};
use super::line::LegOrder;
use super::tile_path::TilePath;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};

/// The buffers of one query.
#[derive(Debug, Default)]
pub(super) struct QueryBuffers {
    pub frontier: Frontier,
    goals: GoalBits,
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
        let jumps = context.jumps(tile_index.chunk());
        let dirs = self.pruned_dirs(jumps, node);
        // A copy of the jump for each direction, in which the offsets and the tables' layouts are constants.
        macro_rules! jump {
            ($($index:literal)*) => {$(
                if dirs.has(Dir::new($index)) {
                    self.jump(jumps, id, node, Dir::new($index));
                }
            )*};
        }
        jump!(0 1 2 3 4 5 6 7);
    }

    /// The neighbour pruning of the paper: the directions that no path reaches as cheaply without passing this node.
    #[inline]
    fn pruned_dirs(&self, jumps: &JumpTable, node: PathNode) -> Dirs {
        let nav = self.context.nav;
        let ways = nav.ways(node.tile_index);
        let heading = match node.via {
            Via::Step(heading) if !node.tile_index.is_in(&jumps.uneven) => heading,
            _ => return ways,
        };
        let turns = match branches(nav.grid.moves, heading) {
            Some(branches) => branches.into_iter().collect(),
            None => {
                let ways_before = nav.ways(nav.grid.step(node.tile_index, heading.opposite()));
                let new_sides = Dirs::across(heading) & !ways_before;
                new_sides.iter().flat_map(|side| [side, Dir::between(heading, side)]).collect()
            }
        };
        ways & (Dirs::only(heading) | turns)
    }

    /// In this and the other jumps, `jumps` is the table of the chunk in which the jump begins.
    #[inline(always)]
    fn jump(&mut self, jumps: &'a JumpTable, id: NodeId, node: PathNode, dir: Dir) {
        match branches(self.context.nav.grid.moves, dir) {
            Some(branches) => self.jump_leading(jumps, id, node, dir, branches),
            None => self.jump_straight(jumps, id, node.tile_index, node.cost, dir),
        }
    }

    /// Jumps in a leading direction, with a straight jump along both `branches` after each step.
    #[inline(always)]
    fn jump_leading(&mut self, mut jumps: &'a JumpTable, id: NodeId, node: PathNode, dir: Dir, branches: [Dir; 2]) {
        let (nav, mut tile_index, mut cost) = (self.context.nav, node.tile_index, node.cost);
        let mut steps_left = self.context.rules.longest_jump_steps;
        loop {
            let next = nav.grid.step(tile_index, dir);
            if next.chunk() != tile_index.chunk() {
                jumps = self.context.jumps(next.chunk());
            }
            // The table knows nothing of goals.
            let goals = self.goals.page(next.chunk());
            let passed = if goals.is_some() { 0 } else { jumps.steps_to_halt(next, dir).min(steps_left - 1) };
            tile_index = next.within_chunk(dir, passed as isize);
            // The tiles passed are even, so all cost what the last one does.
            cost += u64::from(passed + 1) * self.context.step_cost(tile_index, dir);
            steps_left -= passed + 1;
            if steps_left == 0 || tile_index.is_in(&jumps.uneven) || goals.is_some_and(|goals| goals.has(tile_index)) {
                return self.offer(id, tile_index, cost, Via::Step(dir));
            }
            self.jump_straight(jumps, id, tile_index, cost, branches[0]);
            self.jump_straight(jumps, id, tile_index, cost, branches[1]);
            if !nav.ways(tile_index).has(dir) {
                return;
            }
        }
    }

    /// Jumps straight from `from` and offers the first jump point or goal, unless a wall comes first.
    #[inline(always)]
    fn jump_straight(&mut self, mut jumps: &'a JumpTable, parent: NodeId, from: TileIndex, cost: u64, dir: Dir) {
        let (line, start) = line_and_place(from, dir);
        let (dx, dy) = dir.offset();
        let chunk_stride = dx as isize + dy as isize * self.context.nav.grid.chunks_x as isize;
        let (mut chunk, mut passed) = (from.chunk(), 0);
        // A wall right after the first tile ends the jump, but that tile is no jump point itself.
        let (mut from_here, mut ahead) = (u32::MAX << start, (u32::MAX - 1) << start);
        let place = loop {
            let goals = self.goals.page(chunk).map_or(0, |goals| goals.line(dir, line));
            let turns = (jumps.turns.line(dir, line) | goals) & ahead;
            let ends = jumps.ends.line(dir, line) & from_here;
            if turns | ends != 0 {
                if turns.trailing_zeros() > ends.trailing_zeros() {
                    return;
                }
                break turns.trailing_zeros() as usize;
            }
            (chunk, passed) = (chunk.wrapping_add_signed(chunk_stride), passed + CHUNK_SIDE);
            (jumps, from_here, ahead) = (self.context.jumps(chunk), u32::MAX, u32::MAX);
        };
        let to = TileIndex::new(chunk, from.local()).within_chunk(dir, place as isize - start as isize);
        // A jump stops before the cost changes, so every step costs what the last one does.
        let steps = (passed + place - start) as u64;
        self.offer(parent, to, cost + steps * self.context.step_cost(to, dir), Via::Step(dir));
    }

    #[inline(never)]
    fn offer(&mut self, parent: NodeId, tile_index: TileIndex, cost: u64, via: Via) {
        let key = NodeKey {
            block: tile_index.chunk() as u32,
            block_len: CHUNK_TILES as u16,
            offset: tile_index.local() as u16,
        };
        self.frontier.offer(key, PathNode { cost, tile_index, parent, via }, || self.heuristic.at(tile_index));
    }
}
