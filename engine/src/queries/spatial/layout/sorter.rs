//! The whole-grid re-sort: by cell, and along the Morton curve within each. It only speeds things up.

use std::ops::Range;

use fearless_simd::Simd;
use throng_jobs::Work;

use super::{AlignedItem, Incoming, LooseGrid, NONE, SortKeys, SpatialCluster};
use crate::base::prefetch::prefetch;
use crate::base::processors::Processors;
use crate::base::simd::{LANES, each_lane};
use crate::queries::spatial::vectors::vectorised;

/// A sort puts at most so many in a cluster, which leaves room for arrivals.
pub(in crate::queries::spatial) const FILL: usize = LANES * 7 / 8;

/// Clusters that one thread lists at a time.
const BLOCK_CLUSTERS: usize = 64;

/// Working memory. Items are listed whole, so that fetching one in the new order touches one cache line.
#[derive(Debug, Default)]
pub(in crate::queries::spatial) struct GridSorter {
    items: Vec<AlignedItem>,
    cells: Vec<u32>,
    keys: Vec<u32>,
    /// Each new cluster's cell, and its part of the order.
    runs: Vec<(u32, Range<usize>)>,
}

impl GridSorter {
    /// Puts the layout's items and the arrivals into new clusters. The caller must update the slots.
    pub fn sort(&mut self, layout: &mut LooseGrid, arrivals: &[Incoming], processors: Processors<'_>) {
        let sort_keys = SortKeys::new(&layout.grid);
        self.list(layout, arrivals, sort_keys, processors);
        let order = self.order(sort_keys, processors);
        self.cut(&order);
        self.fill_clusters(layout, &order, processors);
    }

    fn list(&mut self, layout: &LooseGrid, arrivals: &[Incoming], sort_keys: SortKeys, processors: Processors<'_>) {
        let count = |clusters: &[SpatialCluster]| clusters.iter().map(SpatialCluster::len).sum::<usize>();
        let total = count(&layout.clusters) + arrivals.len();
        self.items.resize(total, AlignedItem::default());
        self.cells.resize(total, 0);
        self.keys.resize(total, 0);
        let mut rest = SortLists { items: &mut self.items, cells: &mut self.cells, keys: &mut self.keys };
        let present = layout.clusters.chunks(BLOCK_CLUSTERS).map(|clusters| (clusters, &[][..]));
        let incoming = arrivals.chunks(BLOCK_CLUSTERS * LANES).map(|arrivals| (&[][..], arrivals));
        let mut blocks: Vec<_> = present
            .chain(incoming)
            .map(|(clusters, arrivals)| (clusters, arrivals, rest.split_off(count(clusters) + arrivals.len())))
            .collect();
        processors.executor.for_each(&mut blocks, |_, (clusters, arrivals, lists)| {
            for cluster in *clusters {
                vectorised!(simd => list_cluster(simd, cluster, sort_keys, lists.split_off(cluster.len())));
            }
            for (index, &Incoming { cell, item }) in arrivals.iter().enumerate() {
                (lists.items[index], lists.cells[index]) = (AlignedItem(item), cell);
                lists.keys[index] = sort_keys.key(cell, item.at);
            }
        });
    }

    fn order(&mut self, sort_keys: SortKeys, processors: Processors<'_>) -> Vec<u32> {
        let sort = |keys| processors.compute.sort(keys).finish(processors.executor);
        let sorted = sort(std::mem::take(&mut self.keys));
        self.keys = sorted.keys;
        if sort_keys.has_cell {
            return sorted.order;
        }
        let by_cell = sort(sorted.order.iter().map(|&index| self.cells[index as usize]).collect());
        by_cell.order.into_iter().map(|index| sorted.order[index as usize]).collect()
    }

    /// Cuts each cell's part of the order into even runs.
    fn cut(&mut self, order: &[u32]) {
        self.runs.clear();
        let mut start = 0;
        while let Some(&first) = order.get(start) {
            let (rest, cell) = (&order[start..], self.cells[first as usize]);
            let is_in_cell = |&index: &u32| self.cells[index as usize] == cell;
            // A galloping search for the end of the cell.
            let mut bound = 1;
            while rest.get(bound).is_some_and(is_in_cell) {
                bound *= 4;
            }
            let count = rest[..bound.min(rest.len())].partition_point(is_in_cell);
            let run_count = count.div_ceil(FILL);
            let end = |run: usize| start + (count as u64 * run as u64 / run_count as u64) as usize;
            self.runs.extend((0..run_count).map(|run| (cell, end(run)..end(run + 1))));
            start += count;
        }
    }

    fn fill_clusters(&self, layout: &mut LooseGrid, order: &[u32], processors: Processors<'_>) {
        let (grid, runs) = (layout.grid, &self.runs);
        layout.clusters.resize(runs.len(), SpatialCluster::EMPTY);
        processors.executor.for_each(&mut layout.clusters, |index, cluster| {
            let (cell, run) = runs[index].clone();
            let link = |other: usize| if runs.get(other).is_some_and(|it| it.0 == cell) { other as u32 } else { NONE };
            (cluster.origin, cluster.cell) = (grid.corner_of_key(cell), cell);
            (cluster.previous, cluster.next) = (link(index.wrapping_sub(1)), link(index + 1));
            order[run.end..].iter().take(run.len()).for_each(|&index| prefetch(&self.items[index as usize]));
            let members = &order[run];
            cluster.fill(members.len(), |lane| self.items[members[lane] as usize].0);
        });
        layout.free.clear();
        layout.cells.clear();
        for (index, (cell, _)) in (0..).zip(runs) {
            layout.cells.entry(*cell).or_insert(index);
        }
        layout.tighten();
    }
}

/// A part of the sorter's lists.
struct SortLists<'a> {
    items: &'a mut [AlignedItem],
    cells: &'a mut [u32],
    keys: &'a mut [u32],
}

impl<'a> SortLists<'a> {
    fn split_off(&mut self, count: usize) -> SortLists<'a> {
        const COUNTED: &str = "the lists are as long as the items are many";
        SortLists {
            items: self.items.split_off_mut(..count).expect(COUNTED),
            cells: self.cells.split_off_mut(..count).expect(COUNTED),
            keys: self.keys.split_off_mut(..count).expect(COUNTED),
        }
    }
}

#[inline(always)]
fn list_cluster<S: Simd>(simd: S, cluster: &SpatialCluster, sort_keys: SortKeys, lists: SortLists<'_>) {
    let [x, y, z] = &cluster.at;
    let keys = each_lane(|lane| sort_keys.key(cluster.cell, [x[lane], y[lane], z[lane]]));
    lists.keys.copy_from_slice(&keys[..cluster.len()]);
    lists.cells.fill(cluster.cell);
    cluster.copy_to(simd, lists.items);
}
