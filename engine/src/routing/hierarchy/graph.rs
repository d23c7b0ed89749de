//! The portal graph: a sector for each chunk, all from one version of a nav. A published graph never changes. A
//! revision makes the next one, which shares the sectors that stay.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_jobs::Executor;

use super::portal::SectorPortals;
use super::sector::Sector;
use super::sector_cache::SectorCache;
use crate::base::direction::Dirs;
use crate::base::grid::{Grid, TileIndex};
use crate::rules::RoutingRules;
use crate::world::nav::{Nav, NavChunk};
use crate::world::prices::Prices;
use crate::world::terrain::{Link, LinkSet};

/// A node of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PortalId {
    pub chunk: usize,
    /// Among the portals of that chunk.
    pub index: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct PortalGraph {
    pub grid: Grid,
    /// By chunk.
    pub sectors: Vec<Arc<Sector>>,
    /// By chunk, the low bits of the nav's version when its portals last changed. Whoever keeps a portal's index keeps
    /// the stamp with it, and can so tell whether the index still holds.
    pub stamps: Vec<u16>,
    pub links: Arc<LinkSet>,
    pub nav_version: u64,
    /// Counts the revisions that outdate tables. Under version 1 all do.
    pub version: u64,
}

impl PortalGraph {
    /// The portal across the border from `id`. That of a link has none.
    #[inline]
    pub fn across(&self, id: PortalId) -> Option<PortalId> {
        let portals = &self.sectors[id.chunk].portals;
        let side = portals.all[id.index].side?;
        let (dx, dy) = side.offset();
        let chunk = id.chunk.wrapping_add_signed(dx as isize + dy as isize * self.grid.chunks_x as isize);
        // Both sides of a border have the same portals, unless a snapshot was forged.
        let (starts, side_beyond) = (&self.sectors.get(chunk)?.portals.starts, side.opposite().index());
        let index = usize::from(starts[side_beyond]) + id.index - usize::from(portals.starts[side.index()]);
        (index < starts[side_beyond + 1].into()).then_some(PortalId { chunk, index })
    }

    /// The links that end at the portal `id`, each with the portal of its start.
    pub fn links_into(&self, id: PortalId) -> impl Iterator<Item = (Link, PortalId)> {
        let is_link = self.sectors[id.chunk].portals.all[id.index].side.is_none();
        is_link.then(|| self.links.entering(self.middle(id))).into_iter().flatten().filter_map(|link| {
            let chunk = link.from.chunk();
            Some((link, PortalId { chunk, index: self.sectors[chunk].portals.link_at(link.from.local())? }))
        })
    }

    pub fn middle(&self, id: PortalId) -> TileIndex {
        TileIndex::new(id.chunk, self.sectors[id.chunk].portals.all[id.index].middle())
    }
}

/// The next version of a portal graph, in the making.
#[derive(Debug)]
pub(crate) struct GraphRevision {
    base: Option<Arc<PortalGraph>>,
    grid: Grid,
    links: Arc<LinkSet>,
    prices: Arc<Prices>,
    rules: RoutingRules,
    cache: SectorCache,
    nav_version: u64,
    /// Each chunk to revise, and its index in `distinct`.
    chunks: Vec<(usize, usize)>,
    /// The chunks to make sectors of. Those without prices that share their nav chunk share their sector too.
    distinct: Vec<(usize, Arc<NavChunk>)>,
    /// The sectors of the first so many of `distinct`.
    built: Vec<Arc<Sector>>,
    /// Its size in work units.
    pub units: u32,
}

impl GraphRevision {
    /// Remakes these chunks of `base`. Without one, they must be all.
    pub fn new(
        nav: &Nav,
        prices: &Arc<Prices>,
        base: Option<Arc<PortalGraph>>,
        chunks: impl IntoIterator<Item = usize>,
        cache: &SectorCache,
        rules: &RoutingRules,
    ) -> GraphRevision {
        let (mut distinct, mut shared, mut units) = (Vec::new(), FxHashMap::default(), 0);
        let mut index_of = |chunk: usize| {
            let mut add = || {
                distinct.push((chunk, nav.chunk(chunk).clone()));
                distinct.len() - 1
            };
            let is_free = prices.page(chunk).is_none();
            // Which chunks share memory is no part of the state, so the charge must go by their contents alone.
            let is_plain = is_free && nav.chunk(chunk).ways.iter().all(|&ways| Dirs(ways) == nav.grid.moves.dirs());
            units += if is_plain { 1 } else { SectorPortals::of(nav.chunk(chunk), rules).all.len() as u32 };
            if is_free { *shared.entry(Arc::as_ptr(nav.chunk(chunk))).or_insert_with(add) } else { add() }
        };
        let chunks = chunks.into_iter().map(|chunk| (chunk, index_of(chunk))).collect();
        GraphRevision {
            base,
            grid: nav.grid.clone(),
            links: nav.links.clone(),
            prices: prices.clone(),
            rules: *rules,
            cache: cache.clone(),
            nav_version: nav.version,
            chunks,
            distinct,
            built: Vec::new(),
            units,
        }
    }

    pub fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let left = &self.distinct[self.built.len()..];
        let share = &left[..left.len().div_ceil(ticks_left as usize)];
        let sectors = executor.map(share.len(), |index| {
            let (chunk, nav_chunk) = &share[index];
            let make = || Arc::new(Sector::new(&self.grid, *chunk, nav_chunk, &self.prices, &self.rules));
            if self.prices.page(*chunk).is_none() { self.cache.get_or_make(nav_chunk, make) } else { make() }
        });
        self.built.extend(sectors);
    }

    fn outdates(&self, base: &PortalGraph) -> bool {
        self.rules.demand.is_none()
            || self.chunks.iter().any(|&(chunk, index)| !self.built[index].has_costs_of(&base.sectors[chunk]))
            || !(Arc::ptr_eq(&self.links, &base.links) || self.links.iter().eq(base.links.iter()))
    }

    pub fn finish(mut self, executor: &Executor) -> PortalGraph {
        self.advance(executor, 1);
        let stamp = self.nav_version as u16;
        let (mut sectors, mut stamps, version) = match &self.base {
            Some(base) => (base.sectors.clone(), base.stamps.clone(), base.version + u64::from(self.outdates(base))),
            None => (vec![self.built[0].clone(); self.chunks.len()], vec![stamp; self.chunks.len()], 0),
        };
        for (chunk, index) in self.chunks {
            if sectors[chunk].portals != self.built[index].portals {
                stamps[chunk] = stamp;
            }
            sectors[chunk] = self.built[index].clone();
        }
        PortalGraph { grid: self.grid, sectors, stamps, links: self.links, nav_version: self.nav_version, version }
    }
}
