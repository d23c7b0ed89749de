//! Dijkstra's algorithm over any graph whose nodes are dense indices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

const UNREACHED: u64 = u64::MAX;

/// The start of a way: a node, what standing there already costs, and its label.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed<Label> {
    pub node: u32,
    pub cost: u64,
    pub label: Label,
}

/// A search and its buffers. A warm one does not allocate, and takes time only for the nodes that it reaches.
///
/// Each node keeps the `Label` of the edge or seed that reached it most cheaply: a parent to trace a path, a first
/// hop to fill a table, or `()`. The queue breaks ties by node index, and among equal ways the first offered stays,
/// so results depend on the graph and the order of its edges alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search<Label = ()> {
    costs: Vec<u64>,
    labels: Vec<Label>,
    reached: Vec<u32>,
    /// A cost above a node. One number compares without a branch, and a pair does not.
    queue: BinaryHeap<Reverse<u128>>,
}

impl<Label: Copy + Default> Search<Label> {
    /// [`start`](Self::start) and [`resume`](Self::resume) in one.
    #[cfg(any(test, feature = "rooms"))]
    pub fn run(
        &mut self,
        node_count: usize,
        seeds: impl IntoIterator<Item = Seed<Label>>,
        expand: impl FnMut(&mut Settled<'_, Label>) -> ControlFlow<()>,
    ) -> Option<u32> {
        self.start(node_count, seeds);
        self.resume(expand)
    }

    /// Forgets the last run, and begins one from `seeds`.
    pub fn start(&mut self, node_count: usize, seeds: impl IntoIterator<Item = Seed<Label>>) {
        self.reset(node_count);
        for seed in seeds {
            self.offer(seed.node, seed.cost, seed.label);
        }
    }

    /// Settles the nodes that the seeds reach, cheapest first, and calls `expand` on each to learn its edges.
    ///
    /// Returns the node at which `expand` broke off, if it did. Nodes not settled by then hold upper bounds, until it is
    /// called again.
    pub fn resume(&mut self, mut expand: impl FnMut(&mut Settled<'_, Label>) -> ControlFlow<()>) -> Option<u32> {
        while let Some(Reverse(entry)) = self.queue.pop() {
            let (cost, node) = ((entry >> u64::BITS) as u64, entry as u32);
            let superseded = cost > self.costs[node as usize];
            if !superseded && expand(&mut Settled { search: self, node, cost }).is_break() {
                return Some(node);
            }
        }
        None
    }

    /// The cost at which the last run reached `node`.
    #[inline]
    pub fn cost(&self, node: u32) -> Option<u64> {
        Some(self.costs[node as usize]).filter(|&cost| cost != UNREACHED)
    }

    /// The label with which the last run reached `node`.
    #[inline]
    pub fn label(&self, node: u32) -> Option<Label> {
        self.cost(node).map(|_| self.labels[node as usize])
    }

    fn reset(&mut self, node_count: usize) {
        for node in self.reached.drain(..) {
            self.costs[node as usize] = UNREACHED;
        }
        self.queue.clear();
        if self.costs.len() < node_count {
            self.costs.resize(node_count, UNREACHED);
            self.labels.resize(node_count, Label::default());
        }
    }

    #[inline]
    fn offer(&mut self, node: u32, cost: u64, label: Label) {
        let best = &mut self.costs[node as usize];
        if cost < *best {
            if *best == UNREACHED {
                self.reached.push(node);
            }
            *best = cost;
            self.labels[node as usize] = label;
            self.queue.push(Reverse(u128::from(cost) << u64::BITS | u128::from(node)));
        }
    }
}

/// A node whose cost is final, waiting to be told its edges.
pub(crate) struct Settled<'a, Label> {
    search: &'a mut Search<Label>,
    pub node: u32,
    pub cost: u64,
}

impl<Label: Copy + Default> Settled<'_, Label> {
    /// The label with which this node was reached.
    #[inline]
    pub fn label(&self) -> Label {
        self.search.labels[self.node as usize]
    }

    /// Declares an edge from this node. A way whose cost does not fit in 64 bits is no way.
    #[inline]
    pub fn edge(&mut self, to: u32, cost: u64, label: Label) {
        self.search.offer(to, self.cost.saturating_add(cost), label);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [(u32, u32, u64); 6] = [(0, 1, 9), (0, 2, 1), (2, 1, 1), (1, 3, 1), (4, 3, 1), (3, 5, u64::MAX)];

    /// Labels each node with its parent, and each seed with itself.
    fn run(search: &mut Search<u32>, seeds: &[(u32, u64)], goal: Option<u32>) -> Option<u32> {
        let seeds = seeds.iter().map(|&(node, cost)| Seed { node, cost, label: node });
        search.run(6, seeds, |at| {
            if Some(at.node) == goal {
                return ControlFlow::Break(());
            }
            let node = at.node;
            EDGES.iter().filter(|edge| edge.0 == node).for_each(|&(_, to, cost)| at.edge(to, cost, node));
            ControlFlow::Continue(())
        })
    }

    #[test]
    fn finds_the_cheapest_way_from_any_seed_without_overflow() {
        let mut search = Search::default();
        assert_eq!(run(&mut search, &[(0, 0), (4, 1)], None), None);
        assert_eq!([0, 1, 2, 3, 4, 5].map(|n| search.cost(n)), [Some(0), Some(2), Some(1), Some(2), Some(1), None]);
        assert_eq!([1, 3, 5].map(|n| search.label(n)), [Some(2), Some(4), None]);
    }

    #[test]
    fn a_run_that_broke_off_leaves_nothing_behind() {
        let mut search = Search::default();
        assert_eq!(run(&mut search, &[(0, 0)], Some(2)), Some(2));
        assert_eq!(run(&mut search, &[(4, 0)], Some(1)), None);
        assert_eq!([0, 1, 2, 3].map(|n| search.cost(n)), [None, None, None, Some(1)]);
    }
}
