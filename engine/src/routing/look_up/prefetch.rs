//! Warms the cache for a batch of look-ups by the tables. It only speeds things up.
//!
//! Such a look-up takes about seven loads, each found through the one before and each a cache miss. Here every look-up
//! of the batch starts one load and then lets the others have their turn, so that the waits overlap.

use smallvec::SmallVec;

use crate::Tile;
use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::base::prefetch::{prefetch, prefetch_all};
use crate::routing::hierarchy::{DistrictTable, Hierarchy, PortalGraph};
use crate::routing::keys::{RouteKey, TableKey};
use crate::routing::registry::GoalRegistry;
use crate::routing::route::Route;

/// The size of a batch. More would outrun the loads that a processor can have under way.
pub(crate) const PREFETCH_BATCH: usize = 32;

/// The arguments of a look-up that is about to be made.
#[derive(Clone, Copy)]
pub(crate) struct PendingLookUp {
    pub route: RouteKey,
    pub tile_index: TileIndex,
    pub tile: Tile,
    pub heading: Heading,
}

/// What is on its way from memory for one look-up, to be read in its next turn.
#[derive(Clone, Copy)]
enum Loading<'a> {
    Route,
    TableCacheEntry(&'a Route),
    /// With the table to try next.
    Table(&'a PortalGraph, &'a DistrictTable, Option<TableKey>),
    /// With the chunk's index in the table's window.
    Chunk(&'a PortalGraph, &'a DistrictTable, usize),
}

pub(crate) fn prefetch_batch(goals: &GoalRegistry, hierarchy: &Hierarchy, batch: impl Iterator<Item = PendingLookUp>) {
    let mut unfinished: SmallVec<[_; PREFETCH_BATCH]> = batch.map(|pending| (pending, Loading::Route)).collect();
    while !unfinished.is_empty() {
        unfinished.retain(|(pending, loading)| {
            load_next(goals, hierarchy, *pending, *loading).map(|next| *loading = next).is_some()
        });
    }
}

/// Reads what has been loaded, and starts the load that it leads to. Returns none once there is no more to wait for.
#[inline(always)]
fn load_next<'a>(
    goals: &'a GoalRegistry,
    hierarchy: &'a Hierarchy,
    PendingLookUp { route, tile_index, tile, heading }: PendingLookUp,
    loaded: Loading<'a>,
) -> Option<Loading<'a>> {
    let entries = &hierarchy.tables.entries;
    let load_table = |graph, key: Option<TableKey>| {
        let entry = &entries[key?];
        let table = entry.table.as_deref().filter(|_| entry.field.is_none())?;
        prefetch_all(table);
        entry.parent.inspect(|&parent| entries.prefetch(parent));
        Some(Loading::Table(graph, table, entry.parent))
    };
    match loaded {
        Loading::Route => {
            let route = &goals[route];
            entries.prefetch(route.table?);
            Some(Loading::TableCacheEntry(route))
        }
        Loading::TableCacheEntry(route) => {
            let graph: &PortalGraph = hierarchy.graph(route.nav)?;
            prefetch_all(graph.sector(tile_index.chunk()));
            load_table(graph, route.table)
        }
        Loading::Table(graph, table, parent) => {
            let Some(index) = table.window.index(tile) else { return load_table(graph, parent) };
            prefetch(&table.chunks[index]);
            graph.sector(tile_index.chunk()).portals.all.first().inspect(|portal| prefetch(*portal));
            Some(Loading::Chunk(graph, table, index))
        }
        Loading::Chunk(graph, table, index) => {
            table.prefetch_next_hop(graph.sector(tile_index.chunk()), index, tile_index.local(), heading.dir());
            None
        }
    }
}
