//! The frozen part of the world that a flood covers.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_shaders::congestion::Prices as PricePage;

use super::window::Window;
use crate::direction::set_bits;
use crate::grid::{CHUNK_SIDE, Grid, SIDE, Spot};
use crate::nav::{Nav, NavChunk, STEP_COST};
use crate::prices::{FREE, Prices};
use crate::terrain::{Link, Links};

pub(super) const NO_PAGE: u32 = u32::MAX;

/// What a flood pays beyond the terrain.
#[derive(Clone, Debug)]
pub(super) enum Tolls {
    Published(Arc<Prices>),
    /// By chunk.
    Own(FxHashMap<usize, Box<PricePage>>),
}

/// A basin's *pages* are the chunks of its window that have an open tile. A *node* is a [`Spot`] with a page in place
/// of its chunk.
#[derive(Clone, Debug)]
pub(super) struct Basin {
    pub grid: Grid,
    pub window: Window,
    /// By [`Window::index`].
    pub page_of: Vec<u32>,
    pages: Vec<(usize, Arc<NavChunk>)>,
    tolls: Tolls,
    links: Option<Arc<Links>>,
}

impl Basin {
    pub fn new(nav: &Nav, window: Window, tolls: Tolls) -> Basin {
        let mut pages = Vec::new();
        let page_of = (window.chunks(&nav.grid))
            .map(|chunk| {
                if nav.chunk(chunk).region_count == 0 {
                    return NO_PAGE;
                }
                pages.push((chunk, nav.chunk(chunk).clone()));
                pages.len() as u32 - 1
            })
            .collect();
        Basin { grid: nav.grid.clone(), window, page_of, pages, tolls, links: Some(nav.links.clone()) }
    }

    /// The chunk with this index, without its links.
    pub fn of_chunk(grid: &Grid, index: usize, chunk: Arc<NavChunk>, tolls: Tolls) -> Basin {
        let window = Window::around(grid, grid.chunk_bounds(index), 0);
        Basin { grid: grid.clone(), window, page_of: vec![0], pages: vec![(index, chunk)], tolls, links: None }
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    #[inline]
    pub fn page(&self, page: usize) -> (&NavChunk, &PricePage) {
        let (chunk, nav) = &self.pages[page];
        let prices = match &self.tolls {
            Tolls::Published(prices) => prices.page(*chunk),
            Tolls::Own(pages) => pages.get(chunk).map(Box::as_ref),
        };
        (nav, prices.unwrap_or(&FREE))
    }

    /// The page so many chunks from another.
    #[inline]
    pub fn beside(&self, page: usize, (dx, dy): (i32, i32)) -> Option<usize> {
        let index = self.window.index(self.grid.origin(self.pages[page].0).offset(dx * SIDE, dy * SIDE))?;
        Some(self.page_of[index]).filter(|&page| page != NO_PAGE).map(|page| page as usize)
    }

    /// The node of a tile that is open and in the basin.
    pub fn node(&self, spot: Spot) -> Option<Spot> {
        let page = self.page_of[self.window.index(self.grid.origin(spot.chunk()))?] as usize;
        spot.is_in(&self.pages.get(page)?.1.open).then_some(Spot::new(page, spot.local()))
    }

    /// The links that end in a page and start in the basin, each with the nodes of its start and its end.
    pub fn links_into(&self, page: usize) -> impl Iterator<Item = (Link, Spot, Spot)> {
        let (chunk, nav) = &self.pages[page];
        let links = self.links.as_deref().filter(|links| !links.is_empty());
        links.into_iter().flat_map(move |links| {
            let ends = (0..CHUNK_SIDE).flat_map(|y| set_bits(nav.link_ends[y].into()).map(move |x| y * CHUNK_SIDE + x));
            let links = ends.flat_map(move |local| links.entering(Spot::new(*chunk, local)));
            links.filter_map(|link| Some((link, self.node(link.from)?, self.node(link.to)?)))
        })
    }
}

pub(super) fn link_cost(link: Link) -> u32 {
    u32::from(link.cost) * u32::from(STEP_COST)
}
