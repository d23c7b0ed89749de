//! The next version of a portal graph, in the making.

use std::sync::{Arc, OnceLock};

use throng_jobs::Executor;

use super::graph::{PortalGraph, SectorSlot};
use super::portal::SectorPortals;
use super::sector_cache::SectorCache;
use super::source::SectorSource;
use crate::base::direction::Dirs;
use crate::base::grid::Grid;
use crate::rules::RoutingRules;
use crate::world::nav::Nav;
use crate::world::prices::Prices;
use crate::world::terrain::LinkSet;

#[derive(Debug)]
pub(crate) struct GraphRevision {
    base: Option<Arc<PortalGraph>>,
    grid: Grid,
    links: Arc<LinkSet>,
    rules: RoutingRules,
    cache: SectorCache,
    nav_version: u64,
    /// Each chunk to revise, and its new slot.
    slots: Vec<(usize, SectorSlot)>,
    /// How many of those have their sectors.
    made_count: usize,
    /// Its size in work units.
    pub units: u32,
}

impl GraphRevision {
    /// Remakes these chunks of `base`. Without one, they must be all, and under version 2 they get no prices yet.
    pub fn new(
        nav: &Nav,
        prices: &Prices,
        base: Option<Arc<PortalGraph>>,
        chunks: impl IntoIterator<Item = usize>,
        cache: &SectorCache,
        rules: &RoutingRules,
    ) -> GraphRevision {
        let (is_lazy, mut units) = (base.is_none() && rules.demand.is_some(), 0);
        let slot = |chunk: usize| {
            let (ground, prices) = (nav.chunk(chunk), prices.page(chunk).filter(|_| !is_lazy));
            // Which chunks share memory is no part of the state, so the charge must go by their contents alone.
            let is_plain = || ground.ways.iter().all(|&ways| Dirs(ways) == nav.grid.moves.dirs());
            if !is_lazy {
                let is_quick = prices.is_none() && (rules.demand.is_some() && ground.has_usual_costs() || is_plain());
                units += if is_quick { 1 } else { SectorPortals::of(ground, rules).all.len() as u32 };
            }
            let source = Some(SectorSource::new(ground.clone(), prices, nav.grid.moves));
            (chunk, SectorSlot { source, sector: OnceLock::new(), stamp: nav.version as u16 })
        };
        let slots: Vec<_> = chunks.into_iter().map(slot).collect();
        GraphRevision {
            base,
            grid: nav.grid.clone(),
            links: nav.links.clone(),
            rules: *rules,
            cache: cache.clone(),
            nav_version: nav.version,
            made_count: if is_lazy { slots.len() } else { 0 },
            slots,
            units,
        }
    }

    pub fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let left = &mut self.slots[self.made_count..];
        let share = left.len().div_ceil(ticks_left as usize);
        executor.for_each(&mut left[..share], |_, (_, slot)| {
            let sector = self.cache.get(slot.source.as_ref().expect("each has one until it is made"), &self.rules);
            // Tables will read the costs, and should not have to wait for them.
            sector.costs_by_exit();
            slot.sector = sector.into();
            slot.source.take_if(|_| self.rules.demand.is_none());
        });
        self.made_count += share;
    }

    pub fn finish(mut self, executor: &Executor) -> PortalGraph {
        self.advance(executor, 1);
        let mut graph = match self.base.as_deref() {
            None => {
                let slots = self.slots.into_iter().map(|(_, slot)| slot).collect();
                PortalGraph::new(&self.grid, slots, &self.cache, &self.rules)
            }
            Some(base) => {
                let has_links = Arc::ptr_eq(&self.links, &base.links) || self.links.iter().eq(base.links.iter());
                let (mut graph, mut outdates) = (base.clone(), self.rules.demand.is_none() || !has_links);
                for (chunk, mut slot) in self.slots {
                    let (old, new) = (base.sector(chunk), base.sector_in(&slot));
                    outdates = outdates || !new.has_costs_of(old);
                    if new.portals == old.portals {
                        slot.stamp = base.slot(chunk).stamp;
                    }
                    *graph.slot_mut(chunk) = slot;
                }
                graph.version += u64::from(outdates);
                graph
            }
        };
        (graph.links, graph.nav_version) = (self.links, self.nav_version);
        graph
    }
}
