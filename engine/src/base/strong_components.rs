//! The strongly connected components of a directed graph, by Kosaraju's two searches.

/// For each node, the lowest one that it both reaches and is reached from. An edge is `(from, to)`.
pub(crate) fn strong_components(node_count: usize, edges: &[(u32, u32)]) -> Vec<u32> {
    let forward = Adjacency::new(node_count, edges.iter().copied());
    let backward = Adjacency::new(node_count, edges.iter().map(|&(from, to)| (to, from)));
    let (mut finished, mut is_seen) = (Vec::with_capacity(node_count), vec![false; node_count]);
    let mut stack = Vec::new();
    (0..node_count as u32).for_each(|start| forward.search(start, &mut is_seen, &mut stack, &mut finished));

    let (mut lowest, mut members) = (vec![0; node_count], Vec::new());
    is_seen.fill(false);
    for &start in finished.iter().rev() {
        backward.search(start, &mut is_seen, &mut stack, &mut members);
        let name = members.iter().copied().min().unwrap_or(start);
        members.drain(..).for_each(|member| lowest[member as usize] = name);
    }
    lowest
}

/// The edges, by the node that they leave.
struct Adjacency {
    /// By node, where its edges begin in `targets`. One more marks the end.
    firsts: Vec<u32>,
    targets: Vec<u32>,
}

impl Adjacency {
    fn new(node_count: usize, edges: impl ExactSizeIterator<Item = (u32, u32)> + Clone) -> Adjacency {
        let (mut firsts, mut targets) = (vec![0; node_count + 1], vec![0; edges.len()]);
        edges.clone().for_each(|(from, _)| firsts[from as usize] += 1);
        (1..=node_count).for_each(|node| firsts[node] += firsts[node - 1]);
        for (from, to) in edges {
            firsts[from as usize] -= 1;
            targets[firsts[from as usize] as usize] = to;
        }
        Adjacency { firsts, targets }
    }

    /// Goes depth first over the nodes not yet seen, and lists each when all that it leads to have been listed or begun.
    /// `stack` holds a node and its next edge, since a conveyor is longer than calls can nest.
    fn search(&self, start: u32, is_seen: &mut [bool], stack: &mut Vec<(u32, u32)>, finished: &mut Vec<u32>) {
        let mut begin = |node: u32| {
            (!std::mem::replace(&mut is_seen[node as usize], true)).then(|| (node, self.firsts[node as usize]))
        };
        stack.extend(begin(start));
        while let Some((node, edge)) = stack.pop() {
            if edge == self.firsts[node as usize + 1] {
                finished.push(node);
            } else {
                stack.push((node, edge + 1));
                stack.extend(begin(self.targets[edge as usize]));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rings_are_joined_and_chains_are_not() {
        let edges = [(5, 1), (1, 3), (3, 5), (3, 0), (0, 4), (4, 2), (2, 4), (6, 5)];
        assert_eq!(strong_components(8, &edges), [0, 1, 2, 1, 2, 1, 6, 7]);
    }
}
