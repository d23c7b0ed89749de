//! The coarse search: weighted A* from portal to portal, after HPA* (Botea, Müller and Schaeffer).
//!
//! A crossing is one node, and is expanded only into the chunk that it was crossed into: whatever it reaches on the
//! near side, its parent has reached more directly. No search runs over tiles, since the portals' trees give the first
//! and last legs as well as those between. Only among fences does the last leg need a tree of its own.

use smallvec::SmallVec;

use super::context::QueryContext;
use super::distance::STEP;
use super::frontier::{Frontier, NodeId, NodeKey, PathNode, Via};
use super::heuristic::Heuristic;
use super::portals::{BLOCKS_PER_CHUNK, link_end_key};
use super::tile_path::TilePath;
use super::tree::{STRAIGHT, ShortestPathTree, TreeBuilder, UNREACHED};
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;

/// Converts the costs of the trees to those of the exact search.
const COARSE_UNIT: u64 = STEP / STRAIGHT as u64;

/// A way through the portals between connected tiles, or `None` if they may be connected within one chunk.
pub(super) fn route(
    context: QueryContext<'_>,
    frontier: &mut Frontier,
    from: TileIndex,
    to: TileIndex,
) -> Option<TilePath> {
    let costs_to_portals = |tile_index: TileIndex| -> SmallVec<[u32; 32]> {
        let (portals, chunk) = (context.portals(tile_index.chunk()), context.nav.chunk(tile_index.chunk()));
        (0..portals.all.len()).map(|portal| portals.cost_to(chunk, tile_index, portal)).collect()
    };
    // The trees lead towards portals. The last leg follows one backwards, and is assumed to cost the same, unless fences
    // may bar that.
    let last_chunk = context.nav.chunk(to.chunk());
    if from.chunk() == to.chunk() && last_chunk.has_fences() {
        return None;
    }
    let last_tree = last_chunk.has_fences().then(|| Box::new(TreeBuilder::new(last_chunk).build(to.local())));
    let first_legs = costs_to_portals(from);
    let last_legs = match last_tree.as_deref() {
        Some((_, costs)) => context.portals(to.chunk()).all.iter().map(|it| costs[usize::from(it.local)]).collect(),
        None => costs_to_portals(to),
    };
    let first_portal = |legs: &[u32]| legs.iter().position(|&cost| cost != UNREACHED);
    if from.chunk() == to.chunk() && first_portal(&first_legs) == first_portal(&last_legs) {
        return None;
    }

    let heuristic = Heuristic::new(context, &[to]);
    let block_count = context.nav.grid.chunk_count() * BLOCKS_PER_CHUNK;
    let [start_key, goal_key] = [0, 1].map(|offset| NodeKey { block: block_count as u32, block_len: 2, offset });
    frontier.reset(block_count + 1);
    frontier.offer(start_key, PathNode { cost: 0, tile_index: from, parent: NodeId::NO_PARENT, via: Via::Start }, || 0);
    loop {
        let (parent, node) = frontier.settle(u64::MAX)?;
        if node.tile_index == to {
            return Some(refine(context, &frontier.ancestry(parent), last_tree.as_deref().map(|(tree, _)| tree)));
        }
        let mut offer = |key: NodeKey, tile_index: TileIndex, via: Via, cost: u64| {
            let child = PathNode { cost: node.cost + cost, tile_index, parent, via };
            frontier.offer(key, child, || heuristic.at(tile_index) * (32 + context.rules.greed_32nds) / 32);
        };
        let portals = context.portals(node.tile_index.chunk());
        let costs = if node.via == Via::Start {
            &first_legs
        } else {
            let entrance = portals.index_of(node.tile_index);
            if node.tile_index.chunk() == to.chunk() && last_legs[entrance] != UNREACHED {
                offer(goal_key, to, Via::WithinChunk, u64::from(last_legs[entrance]) * COARSE_UNIT);
            }
            context.for_each_link(node.tile_index, |end, cost| offer(link_end_key(end), end, Via::Link, cost));
            portals.costs_from(entrance)
        };
        for (portal, &cost) in portals.all.iter().zip(costs).filter(|&(_, &cost)| cost != UNREACHED) {
            if let Some(crossing_cost) = portal.crossing_cost {
                offer(portal.key, portal.beyond, portal.via, u64::from(cost + u32::from(crossing_cost)) * COARSE_UNIT);
            }
        }
    }
}

/// Fills in the tiles between the nodes.
fn refine(context: QueryContext<'_>, nodes: &[PathNode], last_tree: Option<&ShortestPathTree>) -> TilePath {
    let mut path = TilePath::new(nodes[0].tile_index);
    for (index, node) in nodes.iter().enumerate().skip(1) {
        let (parent, portals) = (nodes[index - 1], context.portals(path.end().chunk()));
        match node.via {
            Via::Start => unreachable!("only the first node is the start"),
            Via::Link => path.push(node.tile_index, node.cost - parent.cost),
            Via::Step(dir) => {
                let exit = portals.index_of(context.nav.grid.step(node.tile_index, dir.opposite()));
                portals.follow(parent.tile_index, exit, |_, dir| path.step(context, dir));
                path.step(context, dir);
            }
            Via::WithinChunk if index + 1 < nodes.len() => {
                portals.follow(parent.tile_index, portals.index_of(node.tile_index), |_, dir| path.step(context, dir));
            }
            Via::WithinChunk if let Some(tree) = last_tree => {
                tree.steps_from(parent.tile_index.local()).for_each(|dir| path.step(context, dir));
            }
            Via::WithinChunk => {
                let mut backwards: SmallVec<[Dir; 64]> = SmallVec::new();
                portals.follow(node.tile_index, portals.index_of(parent.tile_index), |_, dir| backwards.push(dir));
                backwards.iter().rev().for_each(|dir| path.step(context, dir.opposite()));
            }
        }
    }
    path
}
