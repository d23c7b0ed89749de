//! The open and closed lists of A*, in memory that follows the search and not the size of the world.

use std::collections::BinaryHeap;

use crate::base::direction::Dir;
use crate::base::grid::TileIndex;

const NONE: u32 = u32::MAX;

/// How a node was reached from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Via {
    Start,
    /// On foot, with the last step in this direction.
    Step(Dir),
    /// On foot, within a chunk.
    Stroll,
    Link,
}

/// Names a node: a block of slots that is allotted when first touched, and a slot in it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub block: u32,
    pub block_len: u16,
    pub offset: u16,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeId(u32);

impl NodeId {
    pub const NO_PARENT: NodeId = NodeId(NONE);
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub cost: u64,
    pub tile_index: TileIndex,
    pub parent: NodeId,
    pub via: Via,
}

/// Among equal priorities the newest node goes first, which heads for the goal across a plateau.
#[derive(Debug, Default)]
pub(super) struct Frontier {
    /// By block, where it begins in `slots`.
    starts: Vec<u32>,
    blocks_in_use: Vec<u32>,
    /// Indices into `nodes`.
    slots: Vec<u32>,
    nodes: Vec<Node>,
    /// By node, the cost that an offer has to beat. 0 once the node is settled.
    bars: Vec<u64>,
    /// The priority inverted, then the node.
    queue: BinaryHeap<u128>,
}

impl Frontier {
    pub fn reset(&mut self, block_count: usize) {
        for block in self.blocks_in_use.drain(..) {
            self.starts[block as usize] = NONE;
        }
        self.starts.resize(block_count.max(self.starts.len()), NONE);
        self.slots.clear();
        self.nodes.clear();
        self.bars.clear();
        self.queue.clear();
    }

    /// Keeps `node` if it is the cheapest so far in its slot, and that slot is not settled.
    #[inline(always)]
    pub fn offer(&mut self, slot: Slot, node: Node, estimate: impl FnOnce() -> u64) {
        let start = match self.starts[slot.block as usize] {
            NONE => self.allot(slot),
            start => start,
        };
        let index = &mut self.slots[start as usize + usize::from(slot.offset)];
        if *index == NONE {
            *index = self.nodes.len() as u32;
            self.nodes.push(node);
            self.bars.push(node.cost + 1);
        } else if node.cost + 1 < self.bars[*index as usize] {
            self.nodes[*index as usize] = node;
            self.bars[*index as usize] = node.cost + 1;
        } else {
            return;
        }
        self.queue.push(u128::from(!(node.cost + estimate())) << 64 | u128::from(*index));
    }

    /// Settles the most promising node, unless its cost and estimate add up to more than `limit`.
    #[inline]
    pub fn settle(&mut self, limit: u64) -> Option<(NodeId, Node)> {
        loop {
            let entry = self.queue.pop().filter(|entry| !(entry >> 64) as u64 <= limit)?;
            let index = entry as u32;
            if std::mem::take(&mut self.bars[index as usize]) != 0 {
                return Some((NodeId(index), self.nodes[index as usize]));
            }
        }
    }

    /// The nodes from the start to `last`.
    pub fn trail(&self, last: NodeId) -> Vec<Node> {
        let node = |id: NodeId| self.nodes.get(id.0 as usize).copied();
        let mut trail: Vec<Node> = std::iter::successors(node(last), |child| node(child.parent)).collect();
        trail.reverse();
        trail
    }

    #[cold]
    fn allot(&mut self, slot: Slot) -> u32 {
        let start = self.slots.len();
        self.slots.resize(start + usize::from(slot.block_len), NONE);
        self.starts[slot.block as usize] = start as u32;
        self.blocks_in_use.push(slot.block);
        start as u32
    }
}
