//! Boxes in clusters, and clusters in cells: what every query runs on.
//!
//! An item belongs to a cell near its centre, and each cluster has a box around its items. Queries rely on those boxes
//! and on `reach` alone, so upkeep may arrange the items in any way without changing an answer.

mod cluster;
mod curve;
mod item;
mod sieves;
mod sorter;

use rustc_hash::FxHashMap;

pub(super) use cluster::Cluster;
use cluster::NONE;
pub(super) use curve::{Curve, Keying};
use item::Row;
pub(super) use item::{Arrival, Item, Tag};
pub(super) use sorter::{FILL, Sorter};

use super::cells::CellGrid;
use crate::base::clone::clone_by_field;
use crate::base::id_map::IdMap;
use crate::base::slot::Slot;

#[derive(Debug)]
pub(super) struct Layout {
    pub grid: CellGrid,
    /// How much larger than its box an item is to rays, boxes and frusta.
    pub skin: i64,
    /// The empty ones are `free`.
    pub clusters: Vec<Cluster>,
    free: Vec<u32>,
    /// The first cluster of each cell that has any.
    cells: FxHashMap<u32, u32>,
    /// No cluster sticks further out of its cell, except the wide ones.
    pub reach: i64,
    pub wide: Vec<u32>,
    /// By id. The agents' layouts do without.
    pub slots: IdMap,
}

clone_by_field!(Layout { grid, skin, clusters, free, cells, reach, wide, slots });

impl Layout {
    pub fn new(grid: CellGrid, skin: i64) -> Layout {
        let (clusters, free, cells, reach, wide, slots) = Default::default();
        Layout { grid, skin, clusters, free, cells, reach, wide, slots }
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
    pub fn in_cell(&self, cell: u32) -> impl Iterator<Item = (usize, &Cluster)> + Clone {
        self.chain(self.cells.get(&cell).copied().unwrap_or(NONE))
    }

    /// The clusters of one cell, from this one on.
    #[inline]
    pub fn chain(&self, mut index: u32) -> impl Iterator<Item = (usize, &Cluster)> + Clone {
        std::iter::from_fn(move || {
            let cluster = self.clusters.get(index as usize)?;
            Some((std::mem::replace(&mut index, cluster.next) as usize, cluster))
        })
    }

    /// The first cluster of each cell, in storage order.
    pub fn firsts(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.clusters).filter(|(_, it)| it.len() > 0 && it.previous == NONE).map(|(index, _)| index)
    }

    /// Gives a cell another cluster, which the caller must put something in.
    pub fn open(&mut self, cell: u32) -> usize {
        let index = self.free.pop().unwrap_or_else(|| {
            self.clusters.push(Cluster::EMPTY);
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
        let Cluster { cell, previous, next, .. } = self.clusters[index];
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
    pub fn put(&mut self, index: usize, item: &Item) {
        let lane = self.clusters[index].push(item);
        self.slots.insert(item.id, Slot::new(index, lane).0);
        self.note_bounds(index);
    }

    /// Takes an item out. Its id leads nowhere useful until it is put back or forgotten.
    pub fn take(&mut self, slot: Slot) -> Item {
        let cluster = &mut self.clusters[slot.cluster()];
        let item = cluster.swap_remove(slot.lane());
        self.slots.insert(cluster.ids[slot.lane()], slot.0);
        if cluster.len() == 0 {
            self.close(slot.cluster());
        }
        item
    }

    /// Makes the ids in a cluster lead to it.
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
