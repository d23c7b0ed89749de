//! The next-hop tables in use, each shared by all routes that end in its piece of a district.

use std::sync::Arc;

use super::district::DistrictPiece;
use super::graph::PortalGraph;
use super::table::DistrictTable;
use crate::Tile;
use crate::base::cow::{SharedMap, Slab};
use crate::base::grid::Grid;
use crate::routing::keys::{TableKey, TableTag};
use crate::routing::window::ChunkWindow;
use crate::rules::RoutingRules;
use crate::world::nav::NavId;

#[derive(Clone, Debug)]
pub(crate) struct TableCacheEntry {
    pub nav: NavId,
    pub piece: DistrictPiece,
    /// None until it is first published.
    pub table: Option<Arc<DistrictTable>>,
    /// Where a walker should ask for the table while there is none. Under version 1 all tables are made at once.
    pub wanted_in: Option<ChunkWindow>,
    /// The next coarser table, for tiles that this one does not reach.
    pub parent: Option<TableKey>,
    /// The graph's nav version when the parent was found. An edit can join or split pieces.
    pub parent_version: u64,
    /// One for each route and each finer entry that names it.
    pub reference_count: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TableCache {
    pub entries: Slab<TableTag, TableCacheEntry>,
    pub by_piece: SharedMap<(NavId, DistrictPiece), TableKey>,
    /// Of all published tables.
    pub bytes: u64,
}

impl TableCacheEntry {
    pub fn new(nav: NavId, piece: DistrictPiece, grid: &Grid, rules: &RoutingRules) -> TableCacheEntry {
        let wanted_in = rules.demand.map(|_| piece.table_window(grid, rules));
        TableCacheEntry {
            nav,
            piece,
            table: None,
            wanted_in,
            parent: None,
            parent_version: u64::MAX,
            reference_count: 0,
        }
    }

    /// Whether the table is missing, and would reach `tile`.
    #[inline]
    pub fn is_lacking_on(&self, tile: Tile) -> bool {
        self.table.is_none() && self.wanted_in.is_some_and(|window| window.index(tile).is_some())
    }
}

impl TableCache {
    pub fn publish(&mut self, key: TableKey, table: Arc<DistrictTable>) {
        self.bytes += table.bytes();
        self.bytes -= self.entries[key].table.replace(table).map_or(0, |old| old.bytes());
    }

    /// Finds or adds the entry of a piece and those above it, and counts one more reference.
    pub fn acquire(&mut self, nav: NavId, graph: &PortalGraph, piece: DistrictPiece, rules: &RoutingRules) -> TableKey {
        let key = self.by_piece.get(&(nav, piece)).copied().unwrap_or_else(|| {
            let key = self.entries.insert(TableCacheEntry::new(nav, piece, &graph.grid, rules));
            self.by_piece.insert((nav, piece), key);
            key
        });
        self.entries[key].reference_count += 1;
        if self.entries[key].parent_version != graph.nav_version {
            let parent = piece.parent(graph, rules).map(|parent| self.acquire(nav, graph, parent, rules));
            let entry = &mut self.entries[key];
            entry.parent_version = graph.nav_version;
            let before = std::mem::replace(&mut entry.parent, parent);
            self.release(before);
        }
        key
    }

    pub fn release(&mut self, key: Option<TableKey>) {
        if let Some(key) = key {
            self.entries[key].reference_count -= 1;
        }
    }

    /// An entry and those above it, finest first.
    #[inline]
    pub fn chain(&self, first: Option<TableKey>) -> impl Iterator<Item = (TableKey, &TableCacheEntry)> {
        let with_entry = |key: Option<TableKey>| key.map(|key| (key, &self.entries[key]));
        std::iter::successors(with_entry(first), move |(_, entry)| with_entry(entry.parent))
    }

    pub fn drop_unreferenced(&mut self) {
        let mut unreferenced: Vec<_> =
            self.entries.iter().filter(|(_, entry)| entry.reference_count == 0).map(|(key, _)| key).collect();
        while let Some(key) = unreferenced.pop() {
            let entry = self.entries.remove(key).expect("an entry loses its last reference once");
            self.by_piece.remove(&(entry.nav, entry.piece));
            self.bytes -= entry.table.map_or(0, |table| table.bytes());
            self.release(entry.parent);
            unreferenced.extend(entry.parent.filter(|&parent| self.entries[parent].reference_count == 0));
        }
    }
}
