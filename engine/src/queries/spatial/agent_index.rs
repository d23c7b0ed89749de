//! The agents as queries see them, made on demand so that a tick without queries pays nothing. It only speeds things
//! up.
//!
//! The first queries after a tick get the clusters of the agents' store as they lie, with their boxes refitted. Those
//! have spread since the last periodic re-sort, so once there are enough queries to pay for it, they get a sorted copy.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

use throng_shaders::Compute;

use super::Entity;
use super::cells::CellGrid;
use super::layout::{GridSorter, Incoming, LooseGrid, SpatialCluster, SpatialItem, Tag};
use super::query::QueryCounters;
use crate::agents::store::{AgentColumns, AgentUpkeep, Arena};
use crate::base::geometry::{Aabb, Bits, Fixed, Point, axes};
use crate::base::grid::SIDE;
use crate::base::processors::Processors;
use crate::base::simd::LANES;
use crate::{AgentId, Executor, Tile};

#[derive(Debug, Default)]
pub(crate) struct AgentIndex {
    pub upkeep: AgentUpkeep,
    refitted: OnceLock<LooseGrid>,
    sorted: OnceLock<LooseGrid>,
    query_count: AtomicUsize,
    spare: Mutex<SpareMemory>,
    pub(super) query_counters: QueryCounters,
}

/// Memory that is used again.
#[derive(Debug, Default)]
struct SpareMemory {
    layouts: Vec<LooseGrid>,
    arrivals: Vec<Incoming>,
    sorter: GridSorter,
}

impl AgentIndex {
    /// Drops the layouts. Call it before a tick, and after a restore.
    pub fn forget(&mut self) {
        let spare = self.spare.get_mut().unwrap_or_else(PoisonError::into_inner);
        spare.layouts.extend([self.refitted.take(), self.sorted.take()].into_iter().flatten());
        *self.query_count.get_mut() = 0;
    }

    /// Call it after a command. It updates the layouts in place, so that a game can query and spawn by turns.
    pub fn catch_up(&mut self, arena: &Arena) {
        if arena.dirty.len() == Arena::MAX_DIRTY {
            return self.forget();
        }
        for layout in [self.refitted.get_mut(), self.sorted.get_mut()].into_iter().flatten() {
            for &(id, tile) in &arena.dirty {
                remove(layout, id, tile);
            }
            for (index, &(id, _)) in arena.dirty.iter().enumerate() {
                let is_first = arena.dirty[..index].iter().all(|&(other, _)| other != id);
                if let Some(slot) = arena.slot(id).filter(|_| is_first) {
                    add(layout, &arrival(&arena.clusters[slot.cluster()], slot.lane(), &layout.grid));
                }
            }
        }
    }

    pub(super) fn for_one_query(&self, arena: &Arena) -> &LooseGrid {
        if self.sorted.get().is_some()
            || self.query_count.fetch_add(1, Relaxed) >= self.upkeep.queries_before_sort as usize
        {
            return self.sorted(arena);
        }
        self.refitted(arena)
    }

    pub(super) fn refitted(&self, arena: &Arena) -> &LooseGrid {
        self.make(&self.refitted, arena, |layout, _| {
            // Offsets from the world's middle fit 32 bits, even in the largest world.
            let origin = axes(|axis| layout.grid.inside.low[axis].midpoint(layout.grid.inside.high[axis]));
            for agents in arena.clusters.iter().filter(|agents| agents.len > 0) {
                let index = layout.clusters.len();
                layout.clusters.push(SpatialCluster::EMPTY);
                let cluster = &mut layout.clusters[index];
                cluster.origin = origin;
                cluster.fill(agents.len, |lane| item(agents, lane, origin));
                layout.make_wide(index);
            }
        })
    }

    /// It sorts on the calling thread. A pool's thread that waited for others here could pick up a second query, which
    /// would then wait for this one.
    pub(super) fn sorted(&self, arena: &Arena) -> &LooseGrid {
        self.make(&self.sorted, arena, |layout, SpareMemory { arrivals, sorter, .. }| {
            arrivals.clear();
            for agents in &arena.clusters {
                arrivals.extend((0..agents.len).map(|lane| arrival(agents, lane, &layout.grid)));
            }
            let compute = &Compute::cpu();
            sorter.sort(layout, arrivals, Processors { executor: &Executor::serial(), compute });
        })
    }

    fn make<'a>(
        &self,
        cell: &'a OnceLock<LooseGrid>,
        arena: &Arena,
        fill: impl FnOnce(&mut LooseGrid, &mut SpareMemory),
    ) -> &'a LooseGrid {
        cell.get_or_init(|| {
            let (mut spare, grid) = (
                self.spare.lock().unwrap_or_else(PoisonError::into_inner),
                CellGrid::of_world(arena.grid.bounds.high()),
            );
            let mut layout = spare.layouts.pop().unwrap_or_else(|| LooseGrid::new(grid, Fixed::HALF.0));
            layout.clear(grid);
            fill(&mut layout, &mut spare);
            layout
        })
    }
}

/// Takes an agent out, if it is listed on this tile.
fn remove(layout: &mut LooseGrid, id: AgentId, tile: Tile) {
    let (cell, place) = (layout.grid.key(cell_of(tile)), Aabb::from(Point::from(tile)));
    let wide = layout.wide.iter().map(|&index| (index as usize, &layout.clusters[index as usize]));
    let found = layout.in_cell(cell).chain(wide).filter(|(_, cluster)| cluster.bounds().touches(&place)).find_map(
        |(index, cluster)| Some((index, cluster.ids[..cluster.len()].iter().position(|&other| other == id.0)?)),
    );
    if let Some((index, lane)) = found {
        let cluster = &mut layout.clusters[index];
        cluster.swap_remove(lane);
        // The refitted clusters are the wide ones. They are in no cell's list, and so cannot be closed.
        if cluster.len() == 0 && !cluster.is_wide {
            layout.close(index);
        }
    }
}

fn add(layout: &mut LooseGrid, &Incoming { cell, item }: &Incoming) {
    let with_room = layout.in_cell(cell).find(|(_, cluster)| cluster.len() < LANES).map(|(index, _)| index);
    let index = with_room.unwrap_or_else(|| layout.open(cell));
    layout.clusters[index].push(&item);
    layout.note_bounds(index);
}

#[inline]
fn cell_of(tile: Tile) -> [u32; 3] {
    [tile.x, tile.y, tile.z].map(|at| at as u32 / SIDE as u32)
}

#[inline]
fn arrival(agents: &AgentColumns, lane: usize, grid: &CellGrid) -> Incoming {
    let cell = cell_of(agents.tile[lane]);
    Incoming { cell: grid.key(cell), item: item(agents, lane, grid.corner(cell)) }
}

/// An agent's box runs between the middles of its corner tiles.
#[inline]
pub(super) fn describe(agents: &AgentColumns, lane: usize) -> Entity {
    let half = i64::from(agents.size[lane] - 1) * Fixed::HALF.0;
    let (half, corner) = ([half, half, 0], Point::from(agents.tile[lane]).bits());
    let position = Point::from_bits(axes(|axis| corner[axis] + half[axis]));
    Entity::at(position).half_extents(Point::from_bits(half)).team(agents.team[lane])
}

#[inline]
fn item(agents: &AgentColumns, lane: usize, origin: Bits) -> SpatialItem {
    let Entity { position, half_extents, team, categories } = describe(agents, lane);
    SpatialItem {
        id: agents.id[lane].0,
        at: axes(|axis| (position.bits()[axis] - origin[axis]) as i32),
        tag: Tag::new(team, categories),
        half: half_extents.bits().map(|half| half as i32),
    }
}
