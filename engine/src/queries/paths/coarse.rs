//! The coarse search: weighted A* from gate to gate, after HPA* (Botea, Müller and Schaeffer).
//!
//! A crossing is one node, and is expanded only into the chunk that it was crossed into: whatever it reaches on the
//! near side, its parent has reached more directly. No search runs over tiles, since the gates' trees give the first
//! and last legs as well as those between.

use smallvec::SmallVec;

use super::chart::Chart;
use super::distance::STEP;
use super::estimate::Estimate;
use super::frontier::{Frontier, Node, NodeId, Slot, Via};
use super::gates::{BLOCKS_PER_CHUNK, link_end_slot};
use super::tree::{STRAIGHT, UNREACHED};
use super::walk::Walk;
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;

/// The estimate is raised by this many 32nds. That spares most of the search, and costs little length.
const GREED: u64 = 3;

/// One coarse unit of cost in exact ones.
const COARSE_UNIT: u64 = STEP / STRAIGHT as u64;

/// A way through the gates between connected tiles, or `None` if they may be connected within one chunk.
pub(super) fn route(chart: Chart<'_>, frontier: &mut Frontier, from: TileIndex, to: TileIndex) -> Option<Walk> {
    let costs_to_gates = |tile_index: TileIndex| -> SmallVec<[u32; 32]> {
        let (gates, chunk) = (chart.gates(tile_index.chunk()), chart.nav.chunk(tile_index.chunk()));
        (0..gates.all.len()).map(|gate| gates.cost_to(chunk, tile_index, gate)).collect()
    };
    // The last leg is a tree's way backwards, and is taken to cost the same.
    let (first_legs, last_legs) = (costs_to_gates(from), costs_to_gates(to));
    let first_gate = |legs: &[u32]| legs.iter().position(|&cost| cost != UNREACHED);
    if from.chunk() == to.chunk() && first_gate(&first_legs) == first_gate(&last_legs) {
        return None;
    }

    let estimate = Estimate::new(chart, &[to]);
    let block_count = chart.nav.grid.chunk_count() * BLOCKS_PER_CHUNK;
    let [start_slot, goal_slot] = [0, 1].map(|offset| Slot { block: block_count as u32, block_len: 2, offset });
    frontier.reset(block_count + 1);
    frontier.offer(start_slot, Node { cost: 0, tile_index: from, parent: NodeId::NO_PARENT, via: Via::Start }, || 0);
    loop {
        let (parent, node) = frontier.settle(u64::MAX)?;
        if node.tile_index == to {
            return Some(refine(chart, &frontier.trail(parent)));
        }
        let mut offer = |slot: Slot, tile_index: TileIndex, via: Via, cost: u64| {
            let child = Node { cost: node.cost + cost, tile_index, parent, via };
            frontier.offer(slot, child, || estimate.at(tile_index) * (32 + GREED) / 32);
        };
        let gates = chart.gates(node.tile_index.chunk());
        let costs = if node.via == Via::Start {
            &first_legs
        } else {
            let entrance = gates.index_of(node.tile_index);
            if node.tile_index.chunk() == to.chunk() && last_legs[entrance] != UNREACHED {
                offer(goal_slot, to, Via::Stroll, u64::from(last_legs[entrance]) * COARSE_UNIT);
            }
            chart.for_each_link(node.tile_index, |end, cost| offer(link_end_slot(end), end, Via::Link, cost));
            gates.costs_from(entrance)
        };
        for (gate, &cost) in gates.all.iter().zip(costs).filter(|&(_, &cost)| cost != UNREACHED) {
            offer(gate.slot, gate.beyond, gate.via, u64::from(cost + u32::from(gate.toll)) * COARSE_UNIT);
        }
    }
}

/// Fills in the tiles between the nodes.
fn refine(chart: Chart<'_>, trail: &[Node]) -> Walk {
    let mut walk = Walk::new(trail[0].tile_index);
    for (index, node) in trail.iter().enumerate().skip(1) {
        let (parent, gates) = (trail[index - 1], chart.gates(walk.end().chunk()));
        match node.via {
            Via::Start => unreachable!("only the first node is the start"),
            Via::Link => walk.push(node.tile_index, node.cost - parent.cost),
            Via::Step(dir) => {
                let exit = gates.index_of(chart.nav.grid.step(node.tile_index, dir.opposite()));
                gates.follow(parent.tile_index, exit, |_, dir| walk.step(chart, dir));
                walk.step(chart, dir);
            }
            Via::Stroll if index + 1 < trail.len() => {
                gates.follow(parent.tile_index, gates.index_of(node.tile_index), |_, dir| walk.step(chart, dir));
            }
            Via::Stroll => {
                let mut backwards: SmallVec<[Dir; 64]> = SmallVec::new();
                gates.follow(node.tile_index, gates.index_of(parent.tile_index), |_, dir| backwards.push(dir));
                backwards.iter().rev().for_each(|dir| walk.step(chart, dir.opposite()));
            }
        }
    }
    walk
}
