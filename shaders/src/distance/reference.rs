//! The plain version of a flood's distances.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Add;

/// Dijkstra's algorithm with a binary heap: each node's distance to the nearest of `ends`, or else `unreached`.
///
/// `steps_onto` gives the nodes from which a step leads onto a node, each with its cost. The greatest distance and the
/// greatest node must together fit 64 bits.
pub fn distances<D, Steps>(
    node_count: usize,
    ends: &[usize],
    unreached: D,
    steps_onto: impl Fn(usize) -> Steps,
) -> Vec<D>
where
    D: Copy + Ord + Add<Output = D> + From<u32> + Into<u64>,
    Steps: Iterator<Item = (usize, u32)>,
{
    let mut distances = vec![unreached; node_count];
    ends.iter().for_each(|&end| distances[end] = 0.into());
    // An entry is a distance above a node, so that comparing two is one instruction.
    let node_bits = node_count.next_power_of_two().ilog2();
    let mut heap: BinaryHeap<_> = ends.iter().map(|&end| Reverse(end as u64)).collect();
    while let Some(Reverse(entry)) = heap.pop() {
        let node = (entry & ((1 << node_bits) - 1)) as usize;
        let distance = distances[node];
        if entry >> node_bits > distance.into() {
            continue;
        }
        for (from, cost) in steps_onto(node) {
            let offer = distance + cost.into();
            if offer < distances[from] {
                distances[from] = offer;
                heap.push(Reverse(offer.into() << node_bits | from as u64));
            }
        }
    }
    distances
}
