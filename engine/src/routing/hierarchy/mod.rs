//! The portal hierarchy, which leads agents wherever their route's own fields do not reach. All routes of a nav share
//! it.
//!
//! A field for every goal would not fit in memory, so the way is split into parts that many goals have in common:
//!
//! | Part | Is | Answers |
//! |---|---|---|
//! | [`SectorPortal`] | A stretch of a chunk's border, or the end of a link | |
//! | [`Sector`] | A chunk's portals, with a flow field to each | Which step leads to this portal? |
//! | [`PortalGraph`] | A sector for each chunk | What does the walk from portal to portal cost? |
//! | [`DistrictTable`] | Next hops from one search of that graph, towards a [`DistrictPiece`] | Which portal should I leave this chunk by? |
//!
//! The [`TableCache`] holds the tables in use. A route names the finest one, and each names the next coarser one. Where
//! a dense crowd shares a table, a [district field](TableCacheEntry::field) takes its place.
//!
//! A few walkers need no table. A [`SwathSearch`] over the same sectors finds the chunks along their way.

mod cache;
mod district;
mod graph;
mod portal;
mod revision;
mod sector;
mod sector_cache;
mod source;
mod swath;
mod table;
mod table_search;
mod waves;

use std::sync::Arc;

pub(super) use cache::{DistrictGuide, TableCache, TableCacheEntry};
pub(super) use district::DistrictPiece;
pub(crate) use graph::PortalGraph;
pub(super) use graph::SectorSlot;
pub(super) use portal::{SectorPortal, SectorPortals};
pub(crate) use revision::GraphRevision;
pub(super) use sector::Sector;
pub(super) use sector_cache::SectorCache;
pub(super) use source::SectorSource;
pub(super) use swath::SwathSearch;
pub(super) use table::{DistrictTable, NextHop};
pub(super) use table_search::TableSearch;
pub(super) use waves::open_cost;

use crate::base::hash;
use crate::routing::keys::TableKey;
use crate::world::nav::NavId;

/// What is published of the hierarchies of all navs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hierarchy {
    /// By nav.
    pub graphs: Vec<Option<Arc<PortalGraph>>>,
    pub tables: TableCache,
    pub sectors: SectorCache,
}

impl Hierarchy {
    #[inline]
    pub fn graph(&self, nav: NavId) -> Option<&Arc<PortalGraph>> {
        self.graphs.get(nav.index())?.as_ref()
    }

    /// Whether a table or its district field was made, and from an older version of the nav than its graph is.
    pub fn predates_edit(&self, key: TableKey) -> bool {
        let entry = &self.tables.entries[key];
        let made_from =
            entry.field.as_ref().map(|it| it.versions.nav).or(entry.table.as_ref().map(|it| it.nav_version));
        made_from.zip(self.graph(entry.nav)).is_some_and(|(version, graph)| version < graph.nav_version)
    }

    pub fn set_graph(&mut self, nav: NavId, graph: Arc<PortalGraph>) {
        self.graphs.resize(self.graphs.len().max(nav.index() + 1), None);
        self.graphs[nav.index()] = Some(graph);
    }

    /// Frees the sectors of chunks that are gone. If the rest take more than `most_bytes`, it frees some at random, which are
    /// made again when they are next read. So this decides no result.
    pub fn trim_sectors(&mut self, most_bytes: u64, tick: u64) {
        fn made(slot: &SectorSlot) -> Option<&Sector> {
            slot.sector.get().filter(|_| slot.source.is_some()).map(Arc::as_ref)
        }
        let slots = self.graphs.iter().flatten().flat_map(|graph| graph.slots());
        let priced = slots.filter_map(made).filter(|sector| sector.is_priced).map(Sector::bytes).sum::<usize>();
        let bytes = (priced + self.sectors.retain(|_| true)) as u64;
        if bytes <= most_bytes {
            return;
        }
        // Room is left for what will be made until the next time.
        let is_kept =
            |sector: &Sector| hash::words([tick, (&raw const *sector).addr() as u64]) % bytes < most_bytes / 4 * 3;
        self.sectors.retain(is_kept);
        for graph in self.graphs.iter_mut().flatten().map(Arc::make_mut) {
            for chunk in 0..graph.grid.chunk_count() {
                if made(graph.slot(chunk)).is_some_and(|sector| !is_kept(sector)) {
                    graph.slot_mut(chunk).sector.take();
                }
            }
        }
    }

    pub fn drop_graph(&mut self, nav: NavId) {
        if let Some(graph) = self.graphs.get_mut(nav.index()) {
            *graph = None;
        }
    }
}
