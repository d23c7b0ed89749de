//! The portal graph: a sector for each chunk, all from one version of a nav. What a published graph says never changes. A
//! [revision](super::revision) makes the next one, which shares the sectors that stay.

use std::sync::{Arc, OnceLock};

use super::sector::Sector;
use super::sector_cache::SectorCache;
use super::source::SectorSource;
use crate::base::grid::{Grid, TileIndex};
use crate::rules::RoutingRules;
use crate::world::terrain::{Link, LinkSet};

/// Slots are shared between versions in pages of this many.
const PAGE_SLOTS: usize = 64;

/// A node of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PortalId {
    pub chunk: usize,
    /// Among the portals of that chunk.
    pub index: usize,
}

/// One chunk's place in a graph.
#[derive(Clone, Debug)]
pub(crate) struct SectorSlot {
    /// None under version 1, whose sectors are always there.
    pub source: Option<SectorSource>,
    pub sector: OnceLock<Arc<Sector>>,
    /// The low bits of the nav's version when the portals last changed. Whoever keeps a portal's index keeps the stamp
    /// with it, and can so tell whether the index still holds.
    pub stamp: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct PortalGraph {
    pub grid: Grid,
    pages: Vec<Arc<[SectorSlot]>>,
    pub links: Arc<LinkSet>,
    pub nav_version: u64,
    /// Counts the revisions that outdate tables. Under version 1 all do.
    pub version: u64,
    cache: SectorCache,
    rules: RoutingRules,
}

impl PortalGraph {
    /// It has a slot for each chunk, no links yet, and the versions 0.
    pub fn new(grid: &Grid, slots: Vec<SectorSlot>, cache: &SectorCache, rules: &RoutingRules) -> PortalGraph {
        let mut slots = slots.into_iter();
        let pages = (0..slots.len().div_ceil(PAGE_SLOTS)).map(|_| slots.by_ref().take(PAGE_SLOTS).collect()).collect();
        let (grid, cache) = (grid.clone(), cache.clone());
        PortalGraph { grid, pages, links: Arc::default(), nav_version: 0, version: 0, cache, rules: *rules }
    }

    #[inline(always)]
    pub fn slot(&self, chunk: usize) -> &SectorSlot {
        &self.pages[chunk / PAGE_SLOTS][chunk % PAGE_SLOTS]
    }

    pub fn slot_mut(&mut self, chunk: usize) -> &mut SectorSlot {
        &mut Arc::make_mut(&mut self.pages[chunk / PAGE_SLOTS])[chunk % PAGE_SLOTS]
    }

    /// By chunk.
    pub fn slots(&self) -> impl Iterator<Item = &SectorSlot> {
        self.pages.iter().flat_map(|page| &**page)
    }

    #[inline(always)]
    pub fn sector(&self, chunk: usize) -> &Sector {
        self.sector_in(self.slot(chunk))
    }

    #[inline(always)]
    pub fn sector_in<'a>(&self, slot: &'a SectorSlot) -> &'a Sector {
        slot.sector
            .get_or_init(|| self.cache.get(slot.source.as_ref().expect("an empty slot has a source"), &self.rules))
    }

    /// The portal across the border from `id`. That of a link has none.
    #[inline]
    pub fn across(&self, id: PortalId) -> Option<PortalId> {
        let portals = &self.sector(id.chunk).portals;
        let side = portals.all[id.index].side?;
        let (dx, dy) = side.offset();
        let chunk = id.chunk.wrapping_add_signed(dx as isize + dy as isize * self.grid.chunks_x as isize);
        let beyond = (chunk < self.grid.chunk_count()).then(|| self.sector(chunk))?;
        Some(PortalId { chunk, index: portals.across(id.index, side, &beyond.portals)? })
    }

    /// The links that end at the portal `id`, each with the portal of its start.
    pub fn links_into(&self, id: PortalId) -> impl Iterator<Item = (Link, PortalId)> {
        let is_link = !self.links.is_empty() && self.sector(id.chunk).portals.all[id.index].side.is_none();
        is_link.then(|| self.links.entering(self.middle(id))).into_iter().flatten().filter_map(|link| {
            let chunk = link.from.chunk();
            Some((link, PortalId { chunk, index: self.sector(chunk).portals.link_at(link.from.local())? }))
        })
    }

    pub fn middle(&self, id: PortalId) -> TileIndex {
        TileIndex::new(id.chunk, self.sector(id.chunk).portals.all[id.index].middle())
    }
}
