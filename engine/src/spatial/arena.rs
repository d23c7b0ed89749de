//! The clusters, the ids that find agents in them, and the board that finds them by tile.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::Executor;

use super::board::copy_cells;
use super::{Board, Columns, LANES, Record, Slot, Traits};
use crate::grid::{Grid, Spot};
use crate::{AgentId, Tile};

const NOWHERE: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Arena {
    pub grid: Grid,
    pub clusters: Vec<Columns>,
    pub board: Board,
    /// By id. Atomic so that a re-sort can write it from many threads.
    slots: Vec<AtomicU32>,
    len: usize,
    flyer_count: usize,
    large_count: usize,
    /// How far storage order has decayed since the last re-sort, in steps taken.
    pub disorder: u64,
    /// Who has come to a tile, left one or changed team there, for the [`AgentIndex`](super::AgentIndex). Once the list
    /// is full, more may have.
    pub stirred: Vec<(AgentId, Tile)>,
}

impl Arena {
    /// Even one to a cluster, so many have slots that fit 32 bits.
    pub const MAX_AGENTS: u64 = 1 << 25;

    pub const MAX_STIRRED: usize = 64;

    /// A newcomer is stored far from its neighbours, which is as bad as this many steps.
    const NEWCOMER_DISORDER: u64 = 64;

    pub fn new(grid: &Grid) -> Arena {
        let (clusters, slots, len, flyer_count, large_count, disorder) = Default::default();
        Arena {
            grid: grid.clone(),
            board: Board::new(grid.chunk_count()),
            clusters,
            slots,
            len,
            flyer_count,
            large_count,
            disorder,
            stirred: Vec::new(),
        }
    }

    /// Allocates only where this arena has less room than the other uses.
    pub fn copy_from(&mut self, other: &Arena, executor: &Executor) {
        let Arena { grid, clusters, board, slots, len, flyer_count, large_count, disorder, stirred: _ } = other;
        (self.grid, self.len, self.disorder) = (grid.clone(), *len, *disorder);
        (self.flyer_count, self.large_count) = (*flyer_count, *large_count);
        self.clusters.resize_with(clusters.len(), Columns::new);
        executor.for_each(&mut self.clusters, |index, cluster| cluster.clone_from(&clusters[index]));
        self.slots.resize_with(slots.len(), AtomicU32::default);
        copy_cells(slots, &self.slots);
        self.board.copy_from(board, executor);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn has_flyers(&self) -> bool {
        self.flyer_count > 0
    }

    pub fn has_large_bodies(&self) -> bool {
        self.large_count > 0
    }

    #[inline]
    pub fn slot(&self, id: AgentId) -> Option<Slot> {
        Some(self.slots.get(id.0 as usize)?.load(Relaxed)).filter(|&slot| slot != NOWHERE).map(Slot)
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Record {
        self.clusters[slot.cluster()].get(slot.lane())
    }

    /// Stores an agent whose tile and body are as they were.
    pub fn set(&mut self, slot: Slot, record: &Record) {
        if self.clusters[slot.cluster()].team[slot.lane()] != record.team {
            self.stir(record);
        }
        self.clusters[slot.cluster()].set(slot.lane(), record);
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> AgentId {
        self.clusters[slot.cluster()].id[slot.lane()]
    }

    pub fn occupant(&self, spot: Spot) -> Option<AgentId> {
        self.board.get(spot).map(|slot| self.id(slot))
    }

    /// Every agent, in storage order.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.clusters.iter().flat_map(|cluster| (0..cluster.len).map(|lane| cluster.get(lane)))
    }

    /// Adds an agent whose tiles are free.
    pub fn insert(&mut self, record: &Record) {
        if self.clusters.last().is_none_or(|last| last.len == LANES) {
            self.clusters.push(Columns::new());
        }
        let index = self.clusters.len() - 1;
        let cluster = &mut self.clusters[index];
        let slot = Slot::new(index, cluster.len);
        cluster.set(slot.lane(), record);
        cluster.len += 1;
        self.slots.resize_with(self.slots.len().max(record.id.0 as usize + 1), || AtomicU32::new(NOWHERE));
        self.point(record, Some(slot));
        self.tally(record, 1);
        self.disorder += Arena::NEWCOMER_DISORDER;
    }

    pub fn remove(&mut self, slot: Slot) -> Record {
        let cluster = &mut self.clusters[slot.cluster()];
        cluster.len -= 1;
        let (record, last) = (cluster.get(slot.lane()), cluster.get(cluster.len));
        cluster.set(slot.lane(), &last);
        cluster.walkers &= !(1 << cluster.len);
        self.point(&last, Some(slot));
        self.point(&record, None);
        self.tally(&record, -1);
        record
    }

    /// Makes an agent's id and tiles lead to `slot`.
    fn point(&self, record: &Record, slot: Option<Slot>) {
        self.slots[record.id.0 as usize].store(slot.map_or(NOWHERE, |slot| slot.0), Relaxed);
        match record.size {
            _ if record.traits.contains(Traits::FLIES) => {}
            1 => self.board.set(record.spot, slot),
            size => self.grid.body(record.spot, size).for_each(|spot| self.board.set(spot, slot)),
        }
    }

    /// Makes ids and tiles lead to the lanes of the cluster with this index. Many threads may do so at once.
    pub(super) fn repoint(&self, index: usize, agents: &Columns) {
        let (board, on_foot) =
            (&self.board, (0..agents.len).filter(|&lane| !agents.traits[lane].contains(Traits::FLIES)));
        on_foot.clone().for_each(|lane| board.enter(agents.spot[lane].chunk()).prefetch_occupant(agents.spot[lane]));
        for lane in 0..agents.len {
            self.slots[agents.id[lane].0 as usize].store(Slot::new(index, lane).0, Relaxed);
        }
        for lane in on_foot {
            let point = |spot: Spot| board.enter(spot.chunk()).set_occupant(spot, Slot::new(index, lane));
            match agents.size[lane] {
                1 => point(agents.spot[lane]),
                size => self.grid.body(agents.spot[lane], size).for_each(point),
            }
        }
    }

    fn stir(&mut self, record: &Record) {
        if self.stirred.len() < Arena::MAX_STIRRED {
            self.stirred.push((record.id, record.tile));
        }
    }

    fn tally(&mut self, record: &Record, change: isize) {
        self.stir(record);
        let flies = record.traits.contains(Traits::FLIES);
        self.len = self.len.strict_add_signed(change);
        self.flyer_count = self.flyer_count.strict_add_signed(change * isize::from(flies));
        self.large_count = self.large_count.strict_add_signed(change * isize::from(!flies && record.size > 1));
    }
}
