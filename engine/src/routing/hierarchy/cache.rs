//! The next-hop tables in use, each shared by all routes that end in its piece of a district.

use std::sync::Arc;

use super::district::DistrictPiece;
use super::graph::PortalGraph;
use super::table::DistrictTable;
use crate::Tile;
use crate::base::cow::{SharedMap, Slab};
use crate::base::grid::Grid;
use crate::routing::flow_field::PublishedField;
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
    /// The *district field*: a flow field to the piece over the table's window. While there is one, it stands in for the
    /// table. It knows each tile's price, and so keeps to lanes, which a walk from portal to portal cannot.
    pub field: Option<Arc<PublishedField>>,
    /// A walker on that field asks for its route's own one in the chunks that are this near to its target.
    pub handover_tiles: i32,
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
    /// Of all published tables and district fields.
    pub bytes: u64,
}

/// What is made for an entry.
#[derive(Clone, Debug)]
pub(crate) enum DistrictGuide {
    Table(Arc<DistrictTable>),
    Field(Arc<PublishedField>),
}

impl TableCacheEntry {
    pub fn new(nav: NavId, piece: DistrictPiece, grid: &Grid, rules: &RoutingRules) -> TableCacheEntry {
        let wanted_in = rules.demand.map(|_| piece.table_window(grid, rules));
        TableCacheEntry {
            nav,
            piece,
            table: None,
            field: None,
            handover_tiles: 0,
            wanted_in,
            parent: None,
            parent_version: u64::MAX,
            reference_count: 0,
        }
    }

    /// Results depend on it, so it must not come from the platform's layout.
    pub fn bytes(&self) -> u64 {
        let field_bytes = self.field.as_ref().map_or(0, |it| it.field.flow_cells.as_bytes().len() as u64);
        self.table.as_ref().map_or(0, |table| table.bytes()) + field_bytes
    }

    /// Whether the table is missing, and would reach `tile`.
    #[inline]
    pub fn is_lacking_on(&self, tile: Tile) -> bool {
        self.table.is_none() && self.wanted_in.is_some_and(|window| window.index(tile).is_some())
    }
}

impl TableCache {
    /// A new table also replaces the district field.
    pub fn publish(&mut self, key: TableKey, guide: DistrictGuide) {
        let entry = &mut self.entries[key];
        self.bytes -= entry.bytes();
        match guide {
            DistrictGuide::Table(table) => (entry.table, entry.field) = (Some(table), None),
            DistrictGuide::Field(field) => entry.field = Some(field),
        }
        self.bytes += entry.bytes();
    }

    /// The district field of the table with this number, if that is on `nav`.
    #[inline(always)]
    pub fn district_field(&self, nav: NavId, number: u32) -> Option<&PublishedField> {
        self.entries.by_number(number).filter(|entry| entry.nav == nav)?.field.as_deref()
    }

    /// How many routes follow a district field to their own chunk.
    pub fn routes_on_fields(&self) -> usize {
        let finest = self.entries.iter().filter(|(_, entry)| entry.field.is_some() && entry.piece.level == 0);
        finest.map(|(_, entry)| entry.reference_count as usize).sum()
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
            self.bytes -= entry.bytes();
            self.release(entry.parent);
            unreferenced.extend(entry.parent.filter(|&parent| self.entries[parent].reference_count == 0));
        }
    }
}
