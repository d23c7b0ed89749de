//! Disjoint sets of numbered nodes.

/// Union-find with path halving, in which the lower root wins.
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(node_count: usize) -> UnionFind {
        UnionFind((0..node_count as u32).collect())
    }

    pub fn root(&mut self, mut node: usize) -> usize {
        while self.0[node] as usize != node {
            self.0[node] = self.0[self.0[node] as usize];
            node = self.0[node] as usize;
        }
        node
    }

    pub fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
