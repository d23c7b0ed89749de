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
//! The [`TableCache`] holds the tables in use. A route names the finest one, and each names the next coarser one.

mod cache;
mod district;
mod graph;
mod portal;
mod sector;
mod sector_cache;
mod table;

use std::sync::Arc;

pub(super) use cache::{TableCache, TableCacheEntry};
pub(super) use district::DistrictPiece;
pub(crate) use graph::{GraphRevision, PortalGraph};
pub(super) use portal::{SectorPortal, SectorPortals};
pub(super) use sector::{Sector, transposed};
pub(super) use sector_cache::SectorCache;
pub(super) use table::{DistrictTable, NextHop};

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

    pub fn set_graph(&mut self, nav: NavId, graph: Arc<PortalGraph>) {
        self.graphs.resize(self.graphs.len().max(nav.index() + 1), None);
        self.graphs[nav.index()] = Some(graph);
    }

    pub fn drop_graph(&mut self, nav: NavId) {
        if let Some(graph) = self.graphs.get_mut(nav.index()) {
            *graph = None;
        }
    }
}
