//! The open and closed lists of A*, in memory that follows the search and not the size of the world. Its tie-break
//! decides results.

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
    WithinChunk,
    Link,
}

/// Names a node by a block and an offset in it. A block gets its `block_len` slots when it is first touched.
#[derive(Clone, Copy, Debug)]
pub(super) struct NodeKey {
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
pub(super) struct PathNode {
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
    nodes: Vec<PathNode>,
    /// By node, its cost plus 1, or 0 once the node is settled.
    costs_to_beat: Vec<u64>,
    /// A max-heap, in which the least estimated total comes first, and then the newest node.
    ///
    /// ```text
    ///  127                  64 63     32 31          0
    /// | !(cost + heuristic)   |    0    | node index  |
    /// ```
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
        self.costs_to_beat.clear();
        self.queue.clear();
    }

    /// Keeps `node` if it is the cheapest so far under its key, and that node is not settled.
    #[inline(always)]
    pub fn offer(&mut self, key: NodeKey, node: PathNode, heuristic: impl FnOnce() -> u64) {
        let start = match self.starts[key.block as usize] {
            NONE => self.allocate(key),
            start => start,
        };
        let index = &mut self.slots[start as usize + usize::from(key.offset)];
        if *index == NONE {
            *index = self.nodes.len() as u32;
            self.nodes.push(node);
            self.costs_to_beat.push(node.cost + 1);
        } else if node.cost + 1 < self.costs_to_beat[*index as usize] {
            self.nodes[*index as usize] = node;
            self.costs_to_beat[*index as usize] = node.cost + 1;
        } else {
            return;
        }
        self.queue.push(u128::from(!(node.cost + heuristic())) << 64 | u128::from(*index));
    }

    /// Settles the most promising node, unless its cost and heuristic add up to more than `limit`.
    #[inline]
    pub fn settle(&mut self, limit: u64) -> Option<(NodeId, PathNode)> {
        loop {
            let entry = self.queue.pop().filter(|entry| !(entry >> 64) as u64 <= limit)?;
            let index = entry as u32;
            if std::mem::take(&mut self.costs_to_beat[index as usize]) != 0 {
                return Some((NodeId(index), self.nodes[index as usize]));
            }
        }
    }

    /// The nodes from the start to `last`.
    pub fn ancestry(&self, last: NodeId) -> Vec<PathNode> {
        let node = |id: NodeId| self.nodes.get(id.0 as usize).copied();
        let mut ancestry: Vec<PathNode> = std::iter::successors(node(last), |child| node(child.parent)).collect();
        ancestry.reverse();
        ancestry
    }

    #[cold]
    fn allocate(&mut self, key: NodeKey) -> u32 {
        let start = self.slots.len();
        self.slots.resize(start + usize::from(key.block_len), NONE);
        self.starts[key.block as usize] = start as u32;
        self.blocks_in_use.push(key.block);
        start as u32
    }
}
