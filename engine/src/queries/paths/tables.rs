//! The tables of path queries, kept by chunk from one version of a navigation view to the next. Keeping them only
//! speeds things up.

use std::sync::{Arc, OnceLock, Weak};

use super::distance::{GridMetric, link_cost};
use super::jump_table::JumpTable;
use super::padded_chunk::{Surface, have_equal_borders};
use super::portals::PathPortals;
use crate::base::direction::Moves;
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid};
use crate::world::nav::{Nav, NavChunk};
use crate::world::terrain::{Abilities, Link, LinkSet};

/// The tables of one kind of walker.
#[derive(Clone, Debug)]
pub(super) struct PathTables {
    /// Weak, so that an edit need not copy the nav. `Arc::make_mut` still moves it to a new address.
    version: Weak<Nav>,
    grid: Grid,
    abilities: Abilities,
    chunks: Vec<ChunkTables>,
    links: Arc<LinkSet>,
    /// Measures at the cost of the cheapest ground in the world.
    pub metric: GridMetric,
    /// The links that cost less than the metric says, for which the heuristic must allow.
    pub shortcuts: Vec<Link>,
}

/// The tables of one chunk, each built on first use.
#[derive(Clone, Debug)]
struct ChunkTables {
    /// The version of the chunk that they are built from.
    source: Arc<NavChunk>,
    least_slowness: u8,
    jumps: OnceLock<Arc<JumpTable>>,
    portals: OnceLock<Arc<PathPortals>>,
}

impl ChunkTables {
    fn new(source: Arc<NavChunk>) -> ChunkTables {
        let least_slowness = if source.is_slow {
            let surfaces = (0..CHUNK_TILES).map(|local| Surface::of(&source, local));
            surfaces.filter(|surface| surface.is_open()).map(|surface| surface.slowness).min()
        } else {
            (source.open != [0; CHUNK_SIDE]).then_some(1)
        };
        ChunkTables {
            source,
            least_slowness: least_slowness.unwrap_or(u8::MAX),
            jumps: OnceLock::new(),
            portals: OnceLock::new(),
        }
    }
}

impl PathTables {
    /// Tables of a world without open tiles. [`catch_up`](Self::catch_up) makes them those of `nav`.
    pub fn new(nav: &Nav) -> PathTables {
        PathTables {
            version: Weak::new(),
            grid: nav.grid.clone(),
            abilities: nav.abilities.clone(),
            chunks: vec![ChunkTables::new(NavChunk::closed()); nav.grid.chunk_count()],
            links: Arc::default(),
            metric: GridMetric::default(),
            shortcuts: Vec::new(),
        }
    }

    pub fn serves(&self, nav: &Nav) -> bool {
        self.abilities == nav.abilities && self.grid == nav.grid
    }

    pub fn is_current(&self, nav: &Arc<Nav>) -> bool {
        self.version.as_ptr() == Arc::as_ptr(nav)
    }

    /// Drops the tables of the chunks that have changed, and of their neighbours if the change is on a border.
    pub fn catch_up(&mut self, nav: &Arc<Nav>) {
        let is_new = self.metric == GridMetric::default();
        self.version = Arc::downgrade(nav);
        for chunk in 0..self.chunks.len() {
            let source = nav.chunk(chunk);
            if Arc::ptr_eq(source, &self.chunks[chunk].source) {
                continue;
            }
            let old = std::mem::replace(&mut self.chunks[chunk], ChunkTables::new(source.clone()));
            if !is_new && !have_equal_borders(&old.source, source) {
                for near in Moves::Eight.dirs().iter().filter_map(|dir| nav.grid.chunk_beside(chunk, dir)) {
                    self.chunks[near].jumps.take();
                    self.chunks[near].portals.take();
                }
            }
        }
        let least_slowness = self.chunks.iter().fold(u8::MAX, |least, chunk| least.min(chunk.least_slowness));
        let metric = GridMetric::new(nav.grid.moves, least_slowness);
        if metric != self.metric || !Arc::ptr_eq(&self.links, &nav.links) {
            let span = |link: &Link| metric.between(nav.grid.tile(link.from), nav.grid.tile(link.to));
            self.shortcuts = nav.links.iter().filter(|link| link_cost(link.cost) < span(link)).collect();
            (self.metric, self.links) = (metric, nav.links.clone());
        }
    }

    #[inline]
    pub fn jumps(&self, nav: &Nav, chunk: usize) -> &JumpTable {
        self.chunks[chunk].jumps.get_or_init(|| Arc::new(JumpTable::new(nav, chunk)))
    }

    #[inline]
    pub fn portals(&self, nav: &Nav, chunk: usize) -> &PathPortals {
        self.chunks[chunk].portals.get_or_init(|| Arc::new(PathPortals::new(nav, chunk)))
    }

    /// Builds the tables of every chunk that has an open tile.
    pub fn fill(&self, nav: &Nav) {
        for chunk in (0..self.chunks.len()).filter(|&chunk| nav.chunk(chunk).region_count > 0) {
            self.jumps(nav, chunk);
            self.portals(nav, chunk);
        }
    }

    pub fn bytes(&self) -> usize {
        let tables = |chunk: &ChunkTables| {
            chunk.jumps.get().map_or(0, |_| size_of::<JumpTable>())
                + chunk.portals.get().map_or(0, |portals| portals.bytes())
        };
        size_of_val(&self.chunks[..]) + size_of_val(&self.shortcuts[..]) + self.chunks.iter().map(tables).sum::<usize>()
    }
}
