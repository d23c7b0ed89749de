//! The clusters, and the indexes that find an agent in them: by id, by tile, and among those who fly.

use std::collections::BTreeSet;

use throng_jobs::Executor;

use super::flyers::Flyers;
use super::{AgentColumns, AgentFlags, AgentRecord};
use crate::agents::occupancy::OccupancyGrid;
use crate::base::direction::set_bits;
use crate::base::grid::{Grid, TileIndex, TileSet};
use crate::base::id_map::IdMap;
use crate::base::simd::{LANES, lanes_where};
use crate::base::slot::Slot;
use crate::world::nav::NavId;
use crate::world::terrain::MAX_BODY_SIZE;
use crate::{AgentId, Rect, Tile};

/// The agents on the board.
#[derive(Debug)]
pub(crate) struct Arena {
    pub grid: Grid,
    pub clusters: Vec<AgentColumns>,
    pub occupancy: OccupancyGrid,
    pub flyers: Flyers,
    /// By id.
    slots: IdMap,
    /// The clusters that agents have left half empty since the last re-sort. Newcomers fill them, so that storage does
    /// not grow with the number who ever came.
    thinned: BTreeSet<usize>,
    len: usize,
    /// How many bodies that collide are larger than a tile.
    large_count: usize,
    /// How far storage order has decayed since the last re-sort, in steps taken.
    pub disorder: u64,
    /// How many have come or left since all were last re-sorted.
    pub(super) turnover: usize,
    /// Who has come to a tile, left one or changed team there by a command, so that the index for spatial queries can be
    /// patched. Once the list has [`Arena::MAX_DIRTY`] entries, it may be incomplete.
    pub dirty: Vec<(AgentId, Tile)>,
}

impl Arena {
    /// Slots must fit 32 bits, even if each agent has a cluster to itself.
    pub const MAX_AGENTS: u64 = 1 << 25;

    pub const MAX_DIRTY: usize = 64;

    /// A newcomer is stored far from its neighbours, which is as bad as this many steps.
    const NEWCOMER_DISORDER: u64 = 64;

    pub fn new(grid: &Grid) -> Arena {
        Arena {
            grid: grid.clone(),
            occupancy: OccupancyGrid::new(grid.chunk_count()),
            clusters: Vec::new(),
            flyers: Flyers::default(),
            slots: IdMap::default(),
            thinned: BTreeSet::new(),
            len: 0,
            large_count: 0,
            disorder: 0,
            turnover: 0,
            dirty: Vec::new(),
        }
    }

    /// Allocates only where this arena has less room than the other uses.
    pub fn copy_from(&mut self, other: &Arena, executor: &Executor) {
        let Arena { grid, clusters, occupancy, flyers, slots, thinned, len, large_count, disorder, turnover, dirty: _ } =
            other;
        self.turnover = *turnover;
        (self.grid, self.len, self.large_count, self.disorder) = (grid.clone(), *len, *large_count, *disorder);
        self.clusters.resize_with(clusters.len(), AgentColumns::new);
        executor.for_each(&mut self.clusters, |index, cluster| cluster.clone_from(&clusters[index]));
        self.flyers.copy_from(flyers);
        self.slots.clone_from(slots);
        self.thinned.clone_from(thinned);
        self.occupancy.copy_from(occupancy, executor);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn has_flyers(&self) -> bool {
        !self.flyers.is_empty()
    }

    pub fn has_large_bodies(&self) -> bool {
        self.large_count > 0
    }

    #[inline]
    pub fn slot(&self, id: AgentId) -> Option<Slot> {
        self.slots.get(id.0).map(Slot)
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> AgentRecord {
        self.clusters[slot.cluster()].get(slot.lane())
    }

    /// Stores an agent whose tile and body are as they were.
    pub fn set(&mut self, slot: Slot, record: &AgentRecord) {
        if self.clusters[slot.cluster()].team[slot.lane()] != record.team {
            self.mark_dirty(record);
        }
        self.clusters[slot.cluster()].set(slot.lane(), record);
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> AgentId {
        self.clusters[slot.cluster()].id[slot.lane()]
    }

    #[inline]
    pub fn flags(&self, slot: Slot) -> AgentFlags {
        self.clusters[slot.cluster()].flags(slot.lane())
    }

    pub fn occupant(&self, tile_index: TileIndex) -> Option<AgentId> {
        self.occupancy.get(tile_index).map(|slot| self.id(slot))
    }

    /// Whether the agent on a tile has tried to step and failed.
    pub fn is_waiting_on(&self, tile_index: TileIndex) -> bool {
        self.occupancy.get(tile_index).is_some_and(|slot| self.clusters[slot.cluster()].stalled[slot.lane()] > 0)
    }

    /// The view and tile of each walker that has waited for at least so many ticks, or has so much setback.
    pub fn held_up(&self, ticks: u16, setback: u8) -> impl Iterator<Item = (NavId, TileIndex)> {
        self.clusters.iter().flat_map(move |agents| {
            let lanes = lanes_where(|lane| (agents.stalled[lane] >= ticks) | (agents.setback[lane] >= setback));
            set_bits(agents.walkers & lanes).map(|lane| (agents.nav[lane], agents.tile_index[lane]))
        })
    }

    /// The agent whose body covers a tile.
    #[inline]
    pub fn record_at(&self, tile: TileIndex) -> Option<AgentRecord> {
        self.occupancy.get(tile).map(|slot| self.get(slot))
    }

    /// The agents that do not collide and cover any of these tiles, in no particular order.
    pub fn flyers_over(&mut self, area: impl Iterator<Item = TileIndex>) -> Vec<AgentId> {
        let mut tiles = TileSet::default();
        if self.has_flyers() {
            tiles.extend(area);
        }
        // A body reaches east and south from its anchor, perhaps into the next chunk.
        let reach = i32::from(MAX_BODY_SIZE) - 1;
        let anchors = |chunk| Rect::new(self.grid.origin(chunk).offset(-reach, -reach), self.grid.origin(chunk));
        let mut chunks: Vec<_> = tiles.chunks().flat_map(|chunk| self.grid.chunks_in(anchors(chunk))).collect();
        if chunks.is_empty() {
            return Vec::new();
        }
        chunks.sort_unstable();
        chunks.dedup();
        let body = |id: AgentId| {
            let slot = Slot(self.slots.get(id.0).expect("a flyer is stored"));
            let agents = &self.clusters[slot.cluster()];
            (agents.tile_index[slot.lane()], agents.size[slot.lane()])
        };
        let mut near = self.flyers.in_chunks(&chunks, |id| body(id).0);
        near.retain(|&id| {
            let (anchor, size) = body(id);
            self.grid.body(anchor, size).any(|tile| tiles.contains(tile))
        });
        near
    }

    /// Every agent, in storage order.
    pub fn records(&self) -> impl Iterator<Item = AgentRecord> {
        self.clusters.iter().flat_map(|cluster| (0..cluster.len).map(|lane| cluster.get(lane)))
    }

    /// Adds an agent whose tiles are free.
    pub fn insert(&mut self, record: &AgentRecord) {
        if self.thinned.is_empty() && self.clusters.last().is_none_or(|last| last.len == LANES) {
            self.clusters.push(AgentColumns::new());
        }
        let index = self.thinned.first().copied().unwrap_or(self.clusters.len() - 1);
        let cluster = &mut self.clusters[index];
        let slot = Slot::new(index, cluster.len);
        cluster.set(slot.lane(), record);
        cluster.len += 1;
        if cluster.len == LANES {
            self.thinned.remove(&index);
        }
        if record.flags().flies() {
            self.flyers.insert(record.id, record.tile_index);
        }
        self.slots.insert(record.id.0, slot.0);
        self.cover(record, Some(slot));
        self.tally(record, 1);
        self.disorder += Arena::NEWCOMER_DISORDER;
    }

    /// Removes an agent. The last of its cluster takes its slot.
    pub fn remove(&mut self, slot: Slot) -> AgentRecord {
        let cluster = &mut self.clusters[slot.cluster()];
        cluster.len -= 1;
        let (record, last) = (cluster.get(slot.lane()), cluster.get(cluster.len));
        cluster.set(slot.lane(), &last);
        cluster.walkers &= !(1 << cluster.len);
        if cluster.len == LANES / 2 || cluster.len == 0 {
            self.thinned.insert(slot.cluster());
        }
        while self.clusters.pop_if(|cluster| cluster.len == 0).is_some() {
            self.thinned.remove(&self.clusters.len());
        }
        if record.flags().flies() {
            self.flyers.remove(record.id, record.tile_index);
        }
        self.slots.replace(last.id.0, slot.0);
        self.slots.remove(record.id.0);
        self.cover(&last, Some(slot));
        self.cover(&record, None);
        self.tally(&record, -1);
        record
    }

    /// Checks the indexes, the masks and the counts against the columns.
    pub fn validate(&self) -> Result<(), String> {
        let (mut len, mut large_count, mut covered_count) = (0, 0, 0);
        let mut flyers = Vec::new();
        for (index, agents) in self.clusters.iter().enumerate() {
            if agents.walkers != lanes_where(|lane| lane < agents.len && agents.flags(lane).walks()) {
                return Err(format!("the mask of walkers of cluster {index} differs from its flags"));
            }
            for lane in 0..agents.len {
                let AgentRecord { id, tile_index: anchor, tile, size, .. } = agents.get(lane);
                let slot = Some(Slot::new(index, lane));
                if self.slot(id) != slot {
                    return Err(format!("the id map does not lead to {id}"));
                } else if self.grid.index_of(tile) != Some(anchor) {
                    return Err(format!("the coordinates of {id} differ from its tile index"));
                } else if agents.flags(lane).flies() {
                    flyers.push((id, anchor));
                } else if self.grid.body(anchor, size).all(|tile| self.occupancy.get(tile) == slot) {
                    large_count += usize::from(size > 1);
                    covered_count += u32::from(size).pow(2);
                } else {
                    return Err(format!("the occupancy grid does not have {id} on {tile}"));
                }
            }
            len += agents.len;
        }
        if self.slots.count() != len {
            return Err("the id map has an agent that has left".to_owned());
        }
        if (self.len, self.large_count) != (len, large_count) {
            return Err(format!("the store has {len} agents, {large_count} of them large, but counts otherwise"));
        }
        if self.thinned.iter().any(|&index| self.clusters.get(index).is_none_or(|cluster| cluster.len == LANES)) {
            return Err("a cluster that is listed as having room has none".to_owned());
        }
        self.flyers.validate(&flyers)?;
        self.occupancy.validate(covered_count)
    }

    /// Takes the clusters that a re-sort has made, and [repointed](Self::repoint) to, in exchange for the old ones.
    pub(super) fn swap_clusters(&mut self, sorted: &mut Vec<AgentColumns>) {
        std::mem::swap(&mut self.clusters, sorted);
        self.thinned.clear();
        self.turnover = 0;
    }

    /// The same for as many clusters from `first` on.
    pub(super) fn overwrite_clusters(&mut self, first: usize, sorted: &[AgentColumns], executor: &Executor) {
        let window = first..first + sorted.len();
        executor.for_each(&mut self.clusters[window.clone()], |index, cluster| cluster.clone_from(&sorted[index]));
        self.thinned.retain(|index| !window.contains(index));
        self.thinned.extend(window.filter(|&index| self.clusters[index].len == 0));
    }

    /// Makes an agent's tiles lead to `slot`.
    fn cover(&self, record: &AgentRecord, slot: Option<Slot>) {
        match record.size {
            _ if record.flags().flies() => {}
            1 => self.occupancy.set(record.tile_index, slot),
            size => self.grid.body(record.tile_index, size).for_each(|tile| self.occupancy.set(tile, slot)),
        }
    }

    /// Makes ids and tiles lead to the lanes of the cluster with this index. Many threads may do so at once.
    pub(super) fn repoint(&self, index: usize, agents: &AgentColumns) {
        let (occupancy, on_foot) = (&self.occupancy, (0..agents.len).filter(|&lane| !agents.flags(lane).flies()));
        on_foot.clone().for_each(|lane| {
            occupancy.enter(agents.tile_index[lane].chunk()).prefetch_occupant(agents.tile_index[lane])
        });
        for lane in 0..agents.len {
            self.slots.replace(agents.id[lane].0, Slot::new(index, lane).0);
        }
        for lane in on_foot {
            let point = |tile_index: TileIndex| {
                occupancy.enter(tile_index.chunk()).set_occupant(tile_index, Slot::new(index, lane))
            };
            match agents.size[lane] {
                1 => point(agents.tile_index[lane]),
                size => self.grid.body(agents.tile_index[lane], size).for_each(point),
            }
        }
    }

    fn mark_dirty(&mut self, record: &AgentRecord) {
        if self.dirty.len() < Arena::MAX_DIRTY {
            self.dirty.push((record.id, record.tile));
        }
    }

    /// Counts an agent that has come or left.
    fn tally(&mut self, record: &AgentRecord, change: isize) {
        self.mark_dirty(record);
        let flies = record.flags().flies();
        self.turnover = self.turnover.saturating_add(1);
        self.len = self.len.strict_add_signed(change);
        self.large_count = self.large_count.strict_add_signed(change * isize::from(!flies && record.size > 1));
    }
}
