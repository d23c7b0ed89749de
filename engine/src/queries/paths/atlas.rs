//! The tables of path queries, kept by chunk from one version of a nav to the next.

use std::sync::{Arc, OnceLock, Weak};

use throng_jobs::Scratch;

use super::distance::{Ruler, link_cost};
use super::exact::Workspace;
use super::gates::Gates;
use super::lanes::Lanes;
use super::surroundings::{Surface, have_equal_rims};
use crate::base::direction::Moves;
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid};
use crate::base::lru_cache::LruCache;
use crate::world::nav::{Nav, NavChunk};
use crate::world::terrain::{Abilities, Link, Links};

/// What path queries keep between calls. It needs no word of edits, since it sees what changed in the nav.
#[derive(Debug, Default)]
pub(crate) struct PathCache {
    atlases: LruCache<Atlas>,
    pub(super) workspaces: Scratch<Workspace>,
}

impl PathCache {
    pub(super) fn atlas(&self, nav: &Arc<Nav>) -> Arc<Atlas> {
        let refresh = |last: Option<Arc<Atlas>>| {
            let mut atlas = last.unwrap_or_else(|| Arc::new(Atlas::new(nav)));
            if atlas.version.as_ptr() != Arc::as_ptr(nav) {
                Arc::make_mut(&mut atlas).catch_up(nav);
            }
            atlas
        };
        self.atlases.get(|atlas| atlas.serves(nav), refresh)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Atlas {
    /// Weak, so that an edit need not copy the nav. `Arc::make_mut` still moves it to a new address.
    version: Weak<Nav>,
    grid: Grid,
    abilities: Abilities,
    pages: Vec<Page>,
    links: Arc<Links>,
    /// Measures at the cost of the cheapest ground in the world.
    pub ruler: Ruler,
    /// The links that beat the ruler.
    pub shortcuts: Vec<Link>,
}

#[derive(Clone, Debug)]
struct Page {
    source: Arc<NavChunk>,
    least_slowness: u8,
    lanes: OnceLock<Arc<Lanes>>,
    gates: OnceLock<Arc<Gates>>,
}

impl Page {
    fn new(source: Arc<NavChunk>) -> Page {
        let least_slowness = if source.is_slow {
            let surfaces = (0..CHUNK_TILES).map(|local| Surface::of(&source, local));
            surfaces.filter(|surface| surface.is_open()).map(|surface| surface.slowness).min()
        } else {
            (source.open != [0; CHUNK_SIDE]).then_some(1)
        };
        let (lanes, gates) = Default::default();
        Page { source, least_slowness: least_slowness.unwrap_or(u8::MAX), lanes, gates }
    }
}

impl Atlas {
    /// An atlas of a closed world, which has yet to catch up.
    fn new(nav: &Nav) -> Atlas {
        let pages = vec![Page::new(NavChunk::closed()); nav.grid.chunk_count()];
        let (version, links, ruler, shortcuts) = Default::default();
        Atlas { version, grid: nav.grid.clone(), abilities: nav.abilities.clone(), pages, links, ruler, shortcuts }
    }

    fn serves(&self, nav: &Nav) -> bool {
        self.abilities == nav.abilities && self.grid == nav.grid
    }

    fn catch_up(&mut self, nav: &Arc<Nav>) {
        let is_new = self.ruler == Ruler::default();
        self.version = Arc::downgrade(nav);
        for chunk in 0..self.pages.len() {
            let source = nav.chunk(chunk);
            if Arc::ptr_eq(source, &self.pages[chunk].source) {
                continue;
            }
            let old = std::mem::replace(&mut self.pages[chunk], Page::new(source.clone()));
            if !is_new && !have_equal_rims(&old.source, source) {
                for near in Moves::Eight.dirs().iter().filter_map(|dir| nav.grid.chunk_beside(chunk, dir)) {
                    self.pages[near].lanes.take();
                    self.pages[near].gates.take();
                }
            }
        }
        let least_slowness = self.pages.iter().fold(u8::MAX, |least, page| least.min(page.least_slowness));
        let ruler = Ruler::new(nav.grid.moves, least_slowness);
        if ruler != self.ruler || !Arc::ptr_eq(&self.links, &nav.links) {
            let span = |link: &Link| ruler.between(nav.grid.tile(link.from), nav.grid.tile(link.to));
            self.shortcuts = nav.links.iter().filter(|link| link_cost(link.cost) < span(link)).collect();
            (self.ruler, self.links) = (ruler, nav.links.clone());
        }
    }

    #[inline]
    pub fn lanes(&self, nav: &Nav, chunk: usize) -> &Lanes {
        self.pages[chunk].lanes.get_or_init(|| Arc::new(Lanes::new(nav, chunk)))
    }

    #[inline]
    pub fn gates(&self, nav: &Nav, chunk: usize) -> &Gates {
        self.pages[chunk].gates.get_or_init(|| Arc::new(Gates::new(nav, chunk)))
    }

    /// Builds the tables of every chunk that has an open tile.
    pub fn fill(&self, nav: &Nav) {
        for chunk in (0..self.pages.len()).filter(|&chunk| nav.chunk(chunk).region_count > 0) {
            self.lanes(nav, chunk);
            self.gates(nav, chunk);
        }
    }

    pub fn bytes(&self) -> usize {
        let tables = |page: &Page| {
            page.lanes.get().map_or(0, |_| size_of::<Lanes>()) + page.gates.get().map_or(0, |gates| gates.bytes())
        };
        size_of_val(&self.pages[..]) + size_of_val(&self.shortcuts[..]) + self.pages.iter().map(tables).sum::<usize>()
    }
}
