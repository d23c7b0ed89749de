//! Portal graphs in a snapshot. Version 1 stores each sector, and version 2 only what it is made from.
//!
//! Open ground and the versions of a graph repeat a sector many times, so each is written once, and then named by its
//! number.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use throng_shaders::congestion::PricePage;

use super::fields::read_flow_pages;
use super::hierarchy::{read_costs, read_portals, write_portals};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::direction::Dir;
use crate::base::grid::Grid;
use crate::routing::hierarchy::{
    PortalGraph, Sector, SectorCache, SectorPortal, SectorPortals, SectorSlot, SectorSource,
};
use crate::rules::RoutingRules;
use crate::world::nav::{Nav, NavChunk, Navs};
use crate::world::terrain::LinkSet;

fn built_nav(navs: &Navs, index: usize) -> Option<&Nav> {
    navs.iter().find(|(id, nav)| id.index() == index && nav.is_built()).map(|(_, nav)| nav)
}

/// Writes all graphs of one snapshot.
pub(crate) struct GraphWriter<'a> {
    navs: &'a Navs,
    numbers: FxHashMap<Vec<u8>, usize>,
}

impl<'a> GraphWriter<'a> {
    pub fn new(navs: &'a Navs) -> GraphWriter<'a> {
        GraphWriter { navs, numbers: FxHashMap::default() }
    }

    pub fn write(&mut self, graph: &PortalGraph, nav_index: usize, out: &mut Writer) {
        let (nav, mut own) = (built_nav(self.navs, nav_index).expect("a graph has a nav"), Writer(Vec::new()));
        for (chunk, slot) in graph.slots().enumerate() {
            own.0.clear();
            match &slot.source {
                Some(source) => {
                    // A chunk is stored only while the graph lags behind its nav.
                    own.option((source.chunk != *nav.chunk(chunk)).then_some(&*source.chunk), NavChunk::write);
                    own.option(source.prices.as_deref(), |page, out| out.raw(page));
                }
                None => write_sector(graph.sector(chunk), &mut own),
            }
            let known = self.numbers.get(&own.0).copied();
            out.put(&known.unwrap_or(self.numbers.len()));
            if known.is_none() {
                out.raw(&own.0);
                self.numbers.insert(own.0.clone(), self.numbers.len());
            }
        }
        out.raw(&graph.slots().map(|slot| slot.stamp).collect::<Vec<_>>());
        graph.links.write(out);
        out.put(&(graph.nav_version, graph.version));
    }
}

fn write_sector(sector: &Sector, out: &mut Writer) {
    write_portals(&sector.portals.all, out);
    out.raw(&sector.entry_costs);
    out.raw(sector.costs_by_exit());
    (0..sector.portals.all.len()).for_each(|portal| out.raw(sector.page(portal).as_bytes()));
    out.put(&(sector.is_priced, sector.slack));
}

enum StoredSector {
    Made(Arc<Sector>),
    /// Without a chunk, it has that of the nav.
    Source(Option<Arc<NavChunk>>, Option<Arc<Vec<PricePage>>>),
}

/// Reads what one [`GraphWriter`] wrote.
pub(crate) struct GraphReader<'a> {
    grid: &'a Grid,
    cache: SectorCache,
    rules: &'a RoutingRules,
    sectors: Vec<StoredSector>,
}

impl<'a> GraphReader<'a> {
    pub fn new(grid: &'a Grid, cache: SectorCache, rules: &'a RoutingRules) -> GraphReader<'a> {
        GraphReader { grid, cache, rules, sectors: Vec::new() }
    }

    pub fn read(&mut self, input: &mut Reader<'_>, navs: &Navs, nav_index: usize) -> Decoded<Arc<PortalGraph>> {
        let (grid, nav) = (self.grid, built_nav(navs, nav_index).ok_or(Damage("a portal graph"))?);
        let slots = (0..grid.chunk_count()).map(|chunk| self.read_slot(input, nav.chunk(chunk)));
        let mut slots = slots.collect::<Decoded<Vec<_>>>()?;
        slots.iter_mut().zip(input.raw_vec(grid.chunk_count())?).for_each(|(slot, stamp)| slot.stamp = stamp);
        let mut graph = PortalGraph::new(grid, slots, &self.cache, self.rules);
        graph.links = Arc::new(LinkSet::read(input, grid)?);
        (graph.nav_version, graph.version) = (input.counter()?, input.counter()?);
        Ok(Arc::new(graph))
    }

    fn read_slot(&mut self, input: &mut Reader<'_>, current: &Arc<NavChunk>) -> Decoded<SectorSlot> {
        let number: usize = input.take()?;
        if number == self.sectors.len() {
            self.sectors.push(if self.rules.demand.is_some() {
                StoredSector::Source(
                    input.option(NavChunk::read)?,
                    input.option(|input| input.raw_vec(1).map(Arc::new))?,
                )
            } else {
                StoredSector::Made(Arc::new(self.read_sector(input)?))
            });
        }
        Ok(match self.sectors.get(number).ok_or(Damage("a sector's number"))? {
            StoredSector::Made(sector) => SectorSlot { source: None, sector: sector.clone().into(), stamp: 0 },
            StoredSector::Source(chunk, prices) => {
                let (chunk, prices) = (chunk.as_ref().unwrap_or(current).clone(), prices.clone());
                let source = Some(SectorSource { chunk, prices, moves: self.grid.moves });
                SectorSlot { source, sector: OnceLock::new(), stamp: 0 }
            }
        })
    }

    fn read_sector(&self, input: &mut Reader<'_>) -> Decoded<Sector> {
        let all = read_portals(input)?;
        let (count, side) = (all.len(), |it: &SectorPortal| it.side.map_or(SectorPortals::LINKS, Dir::index));
        require(all.is_sorted_by_key(side), "a chunk's portals")?;
        let starts = std::array::from_fn(|index| all.partition_point(|portal| side(portal) < index) as u16);
        let costs = [read_costs(input, count)?, read_costs(input, count * count)?];
        let pages = (0..count).map(|_| read_flow_pages(input, self.grid, 1)).collect::<Decoded<_>>()?;
        let pricing = (input.take()?, input.take_if("a sector's slack", |&slack| slack <= self.rules.most_slack)?);
        Ok(Sector::of_parts(SectorPortals { all, starts }, costs, pages, pricing))
    }
}
