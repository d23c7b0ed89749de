//! Boxes in clusters, and clusters in cells: the loose grid that every query runs on.
//!
//! An item belongs to a cell near its centre, and each cluster has a box around its items. Queries rely on those boxes
//! and on `reach` alone, so upkeep may arrange the items in any way without changing an answer. The arrangement only
//! speeds things up.

mod cluster;
mod curve;
mod item;
mod overlap;
mod sorter;

use rustc_hash::FxHashMap;

use cluster::NONE;
pub(super) use cluster::SpatialCluster;
pub(super) use curve::{MortonCurve, SortKeys};
use item::AlignedItem;
pub(super) use item::{Incoming, SpatialItem, Tag};
pub(super) use sorter::{FILL, GridSorter};

use super::cells::CellGrid;
use crate::base::clone::clone_by_field;
use crate::base::id_map::IdMap;
use crate::base::slot::Slot;

#[derive(Debug)]
pub(super) struct LooseGrid {
    pub grid: CellGrid,
    /// How much larger than its box an item is to rays, boxes and frusta.
    pub skin: i64,
    /// Those that are empty are listed in `free`.
    pub clusters: Vec<SpatialCluster>,
    free: Vec<u32>,
    /// The first cluster of each cell that has any. The others follow in a doubly linked list.
    cells: FxHashMap<u32, u32>,
    /// No cluster sticks further out of its cell, except the wide ones.
    pub reach: i64,
    /// The clusters that stick out by more than a cell, or belong to none. Every query looks at them.
    pub wide: Vec<u32>,
    /// Each item's slot, by id. The agents' layouts leave it empty, since their store has its own.
    pub slots: IdMap,
}

clone_by_field!(LooseGrid { grid, skin, clusters, free, cells, reach, wide, slots });

impl LooseGrid {
    pub fn new(grid: CellGrid, skin: i64) -> LooseGrid {
        LooseGrid {
            grid,
            skin,
            clusters: Vec::new(),
            free: Vec::new(),
            cells: FxHashMap::default(),
            reach: 0,
            wide: Vec::new(),
            slots: IdMap::default(),
        }
    }

    /// Empties a layout that has no slots, and keeps its memory.
    pub fn clear(&mut self, grid: CellGrid) {
        (self.grid, self.reach) = (grid, 0);
        self.clusters.clear();
        self.free.clear();
        self.cells.clear();
        self.wide.clear();
    }

    #[inline]
    pub fn slot(&self, id: u32) -> Option<Slot> {
        self.slots.get(id).map(Slot)
    }

    /// A cell's clusters, with their indices.
    #[inline]
    pub fn in_cell(&self, cell: u32) -> impl Iterator<Item = (usize, &SpatialCluster)> + Clone {
        self.chain(self.cells.get(&cell).copied().unwrap_or(NONE))
    }

    /// The clusters of one cell, from this one on.
    #[inline]
    pub fn chain(&self, mut index: u32) -> impl Iterator<Item = (usize, &SpatialCluster)> + Clone {
        std::iter::from_fn(move || {
            let cluster = self.clusters.get(index as usize)?;
            Some((std::mem::replace(&mut index, cluster.next) as usize, cluster))
        })
    }

    /// A box's longest side, as a fraction of the cell.
    pub fn extent(&self, sides: [u32; 3]) -> f32 {
        sides[0].max(sides[1]).max(sides[2]) as f32 / self.grid.side as f32
    }

    /// The first cluster of each cell, in storage order.
    pub fn firsts(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.clusters).filter(|(_, it)| it.len() > 0 && it.previous == NONE).map(|(index, _)| index)
    }

    /// Gives a cell another cluster, which the caller must put something in.
    pub fn open(&mut self, cell: u32) -> usize {
        let index = self.free.pop().unwrap_or_else(|| {
            self.clusters.push(SpatialCluster::EMPTY);
            self.clusters.len() as u32 - 1
        });
        let next = self.cells.insert(cell, index).unwrap_or(NONE);
        if let Some(next) = self.clusters.get_mut(next as usize) {
            next.previous = index;
        }
        let cluster = &mut self.clusters[index as usize];
        (cluster.origin, cluster.cell) = (self.grid.corner_of_key(cell), cell);
        (cluster.previous, cluster.next) = (NONE, next);
        index as usize
    }

    /// Frees a cluster that has become empty.
    pub fn close(&mut self, index: usize) {
        let SpatialCluster { cell, previous, next, .. } = self.clusters[index];
        match (previous, next) {
            (NONE, NONE) => drop(self.cells.remove(&cell)),
            (NONE, _) => drop(self.cells.insert(cell, next)),
            _ => self.clusters[previous as usize].next = next,
        }
        if let Some(next) = self.clusters.get_mut(next as usize) {
            next.previous = previous;
        }
        if std::mem::take(&mut self.clusters[index].is_wide) {
            self.wide.retain(|&other| other as usize != index);
        }
        self.free.push(index as u32);
    }

    /// Adds an item to a cluster with room.
    #[inline]
    pub fn put(&mut self, index: usize, item: &SpatialItem) {
        let lane = self.clusters[index].push(item);
        self.slots.insert(item.id, Slot::new(index, lane).0);
        self.note_bounds(index);
    }

    /// Takes an item out. Its entry in `slots` is stale until it is put back, or the entry is removed.
    pub fn take(&mut self, slot: Slot) -> SpatialItem {
        let cluster = &mut self.clusters[slot.cluster()];
        let item = cluster.swap_remove(slot.lane());
        self.slots.insert(cluster.ids[slot.lane()], slot.0);
        if cluster.len() == 0 {
            self.close(slot.cluster());
        }
        item
    }

    /// Updates `slots` for all items of a cluster.
    pub fn point_to(&mut self, index: usize) {
        let cluster = &self.clusters[index];
        for (lane, &id) in cluster.ids[..cluster.len()].iter().enumerate() {
            self.slots.insert(id, Slot::new(index, lane).0);
        }
    }

    /// Lets queries find a cluster whose box may have grown.
    #[inline]
    pub fn note_bounds(&mut self, index: usize) {
        let (cluster, side) = (&mut self.clusters[index], self.grid.side);
        let overhangs =
            (0..3).map(|axis| (-i64::from(cluster.low[axis])).max(i64::from(cluster.high[axis]) - side + 1));
        match overhangs.fold(0, i64::max) {
            _ if cluster.is_wide => {}
            overhang if overhang <= side => self.reach = self.reach.max(overhang),
            _ => self.make_wide(index),
        }
    }

    pub fn make_wide(&mut self, index: usize) {
        self.clusters[index].is_wide = true;
        self.wide.push(index as u32);
    }

    /// Makes every box, and the reach, as small as it can be.
    pub fn tighten(&mut self) {
        self.reach = 0;
        self.wide.clear();
        for index in 0..self.clusters.len() {
            let cluster = &mut self.clusters[index];
            cluster.is_wide = false;
            if cluster.len() > 0 {
                if cluster.is_slack {
                    cluster.fit();
                }
                self.note_bounds(index);
            }
        }
    }
}

/// How many items some clusters hold.
pub(super) fn population<'a>(clusters: impl Iterator<Item = (usize, &'a SpatialCluster)>) -> usize {
    clusters.map(|(_, cluster)| cluster.len()).sum()
}
