//! The agents as queries see them, made on demand so that a tick without queries pays nothing.
//!
//! The first queries after a change get the arena's clusters as they lie, with their boxes refitted. Those have spread
//! since the last periodic re-sort, so once there are enough queries to pay for it, they get a sorted copy.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

use throng_shaders::Compute;

use super::geometry::{Bits, CellGrid, Fixed, Point, axes};
use super::layout::{Arrival, Cluster, Item, Layout, Sorter, Tag};
use super::query::{Meter, Source, Space};
use super::{Arena, Columns, Entity, Workers};
use crate::{AgentId, Backend, Executor};

/// How agents are kept in order for the tick and for queries. No setting changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct AgentUpkeep {
    pub(super) resort_steps: u32,
    queries_before_sort: u32,
}

impl AgentUpkeep {
    /// The defaults.
    pub const fn new() -> AgentUpkeep {
        AgentUpkeep { resort_steps: 32, queries_before_sort: 256 }
    }

    /// The agents are re-sorted when they have taken so many steps each, or with zero never. The default is 32.
    pub const fn resort_steps(self, resort_steps: u32) -> AgentUpkeep {
        AgentUpkeep { resort_steps, ..self }
    }

    /// After each change to the agents, so many queries make do with refitted bounds. Then the agents are copied and
    /// sorted for the rest, as they are at once for a batch. The default is 256.
    pub const fn queries_before_sort(self, queries_before_sort: u32) -> AgentUpkeep {
        AgentUpkeep { queries_before_sort, ..self }
    }
}

impl Default for AgentUpkeep {
    fn default() -> AgentUpkeep {
        AgentUpkeep::new()
    }
}

#[derive(Debug, Default)]
pub(crate) struct AgentIndex {
    pub upkeep: AgentUpkeep,
    refitted: OnceLock<Layout>,
    sorted: OnceLock<Layout>,
    query_count: AtomicUsize,
    spare: Mutex<Spare>,
    meter: Meter,
}

/// Memory that is used again.
#[derive(Debug, Default)]
struct Spare {
    layouts: Vec<Layout>,
    arrivals: Vec<Arrival>,
    sorter: Sorter,
}

impl AgentIndex {
    /// Must follow any change to where agents are, or to their teams.
    pub fn forget(&mut self) {
        let spare = self.spare.get_mut().unwrap_or_else(PoisonError::into_inner);
        spare.layouts.extend([self.refitted.take(), self.sorted.take()].into_iter().flatten());
        *self.query_count.get_mut() = 0;
    }

    pub fn space<'a>(&'a self, arena: &'a Arena, executor: &'a Executor) -> Space<'a, AgentId> {
        Space::new(Source::Agents(self, arena), &self.meter, executor)
    }

    pub(super) fn for_one_query(&self, arena: &Arena) -> &Layout {
        if self.sorted.get().is_some()
            || self.query_count.fetch_add(1, Relaxed) >= self.upkeep.queries_before_sort as usize
        {
            return self.sorted(arena);
        }
        self.refitted(arena)
    }

    pub(super) fn refitted(&self, arena: &Arena) -> &Layout {
        self.make(&self.refitted, arena, |layout, _| {
            // From the middle, the largest world fits 32 bits.
            let origin = axes(|axis| layout.grid.inside.low[axis].midpoint(layout.grid.inside.high[axis]));
            for agents in arena.clusters.iter().filter(|agents| agents.len > 0) {
                let index = layout.clusters.len();
                let cluster = layout.clusters.push_mut(Cluster::EMPTY);
                cluster.origin = origin;
                cluster.fill((0..agents.len).map(|lane| item(agents, lane, origin)));
                layout.make_wide(index);
            }
        })
    }

    /// It sorts on the calling thread. A pool's thread that waited for others here could pick up a second query, which
    /// would then wait for this one.
    pub(super) fn sorted(&self, arena: &Arena) -> &Layout {
        self.make(&self.sorted, arena, |layout, Spare { arrivals, sorter, .. }| {
            arrivals.clear();
            for agents in &arena.clusters {
                arrivals.extend((0..agents.len).map(|lane| {
                    let tile = agents.tile[lane];
                    let cell = [tile.x, tile.y, tile.z].map(|at| at as u32 / crate::grid::SIDE as u32);
                    Arrival { cell: layout.grid.key(cell), item: item(agents, lane, layout.grid.corner(cell)) }
                }));
            }
            let compute = &Compute::new(Backend::Cpu).expect("there is always a CPU");
            sorter.sort(layout, arrivals, Workers { executor: &Executor::serial(), compute });
        })
    }

    fn make<'a>(
        &self,
        cell: &'a OnceLock<Layout>,
        arena: &Arena,
        fill: impl FnOnce(&mut Layout, &mut Spare),
    ) -> &'a Layout {
        cell.get_or_init(|| {
            let (mut spare, grid) = (
                self.spare.lock().unwrap_or_else(PoisonError::into_inner),
                CellGrid::of_world(arena.grid.bounds.high()),
            );
            let mut layout = spare.layouts.pop().unwrap_or_else(|| Layout::new(grid, Fixed::HALF.0));
            layout.clear(grid);
            fill(&mut layout, &mut spare);
            layout
        })
    }
}

/// An agent's box runs between the middles of its corner tiles.
#[inline]
pub(super) fn describe(agents: &Columns, lane: usize) -> Entity {
    let half = i64::from(agents.size[lane] - 1) * Fixed::HALF.0;
    let (half, corner) = ([half, half, 0], Point::from(agents.tile[lane]).bits());
    let position = Point::from_bits(axes(|axis| corner[axis] + half[axis]));
    Entity::at(position).half_extents(Point::from_bits(half)).team(agents.team[lane])
}

#[inline]
fn item(agents: &Columns, lane: usize, origin: Bits) -> Item {
    let Entity { position, half_extents, team, categories } = describe(agents, lane);
    Item {
        id: agents.id[lane].0,
        at: axes(|axis| (position.bits()[axis] - origin[axis]) as i32),
        tag: Tag::new(team, categories),
        half: half_extents.bits().map(|half| half as i32),
    }
}
