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
    /// Indices into `nodes`. They are never cleared: one counts only if that node's `slot` points back at it.
    slots: Vec<u32>,
    slots_in_use: usize,
    nodes: Vec<Entry>,
    /// A max-heap, in which the least estimated total comes first, and then the newest node.
    ///
    /// ```text
    ///  127                  64 63     32 31          0
    /// | !(cost + heuristic)   |    0    | node index  |
    /// ```
    queue: BinaryHeap<u128>,
    /// The best item since the last node was settled, or 0. It is often the next one, and then never enters the heap.
    best_new: u128,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    node: PathNode,
    slot: u32,
    is_settled: bool,
}

impl Frontier {
    pub fn reset(&mut self, block_count: usize) {
        for block in self.blocks_in_use.drain(..) {
            self.starts[block as usize] = NONE;
        }
        self.starts.resize(block_count.max(self.starts.len()), NONE);
        (self.slots_in_use, self.best_new) = (0, 0);
        self.nodes.clear();
        self.queue.clear();
    }

    /// Keeps `node` if it is the cheapest so far under its key, and that node is not settled.
    #[inline(always)]
    pub fn offer(&mut self, key: NodeKey, node: PathNode, heuristic: impl FnOnce() -> u64) {
        let start = match self.starts[key.block as usize] {
            NONE => self.allocate(key),
            start => start,
        };
        let slot = start + u32::from(key.offset);
        let index = &mut self.slots[slot as usize];
        match self.nodes.get_mut(*index as usize).filter(|entry| entry.slot == slot) {
            Some(entry) if entry.is_settled | (entry.node.cost <= node.cost) => return,
            Some(entry) => entry.node = node,
            None => {
                *index = self.nodes.len() as u32;
                self.nodes.push(Entry { node, slot, is_settled: false });
            }
        }
        let item = u128::from(!(node.cost + heuristic())) << 64 | u128::from(*index);
        let worse = item.min(self.best_new);
        self.best_new = item.max(self.best_new);
        if worse != 0 {
            self.queue.push(worse);
        }
    }

    /// Settles the most promising node, unless its cost and heuristic add up to more than `limit`.
    #[inline]
    pub fn settle(&mut self, limit: u64) -> Option<(NodeId, PathNode)> {
        loop {
            let index = self.pop().filter(|item| !(item >> 64) as u64 <= limit)? as u32;
            let entry = &mut self.nodes[index as usize];
            if !std::mem::replace(&mut entry.is_settled, true) {
                return Some((NodeId(index), entry.node));
            }
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<u128> {
        let new = std::mem::take(&mut self.best_new);
        if new == 0 {
            return self.queue.pop();
        }
        Some(self.queue.peek_mut().filter(|top| **top > new).map_or(new, |mut top| std::mem::replace(&mut top, new)))
    }

    /// The nodes from the start to `last`.
    pub fn ancestry(&self, last: NodeId) -> Vec<PathNode> {
        let node = |id: NodeId| self.nodes.get(id.0 as usize).map(|entry| entry.node);
        let mut ancestry: Vec<PathNode> = std::iter::successors(node(last), |child| node(child.parent)).collect();
        ancestry.reverse();
        ancestry
    }

    #[cold]
    fn allocate(&mut self, key: NodeKey) -> u32 {
        let start = self.slots_in_use;
        self.slots_in_use += usize::from(key.block_len);
        self.slots.resize(self.slots_in_use.max(self.slots.len()), NONE);
        self.starts[key.block as usize] = start as u32;
        self.blocks_in_use.push(key.block);
        start as u32
    }
}
