//! The frozen part of the world that a flood covers.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use throng_shaders::congestion::PricePage;
use throng_shaders::distance::{self, FloodInput, FloodNode, WasteLimits};

use super::field::{Field, LinkChoices};
use super::flow_cell::FlowPages;
use super::window::Window;
use crate::base::STEP_COST;
use crate::base::direction::{Moves, set_bits};
use crate::base::grid::{CHUNK_SIDE, Grid, SIDE, TileIndex};
use crate::world::nav::{Nav, NavChunk};
use crate::world::prices::Prices;
use crate::world::terrain::{Link, Links};

pub(super) const WASTE_LIMITS: WasteLimits = WasteLimits { tie: STEP_COST as i32 / 3, fair: 4 * STEP_COST as i32 };

pub(super) const NO_PAGE: u32 = u32::MAX;

/// Most fields are of a chunk or two, and a separate list would cost each look-up a cache miss.
pub(super) type PageOf = SmallVec<[u32; 4]>;

/// What a flood pays beyond the terrain.
#[derive(Clone, Debug)]
pub(super) enum Tolls {
    Published(Arc<Prices>),
    /// `page_of` gives a chunk's index in `pages`.
    Own {
        page_of: FxHashMap<usize, u32>,
        pages: Arc<Vec<PricePage>>,
    },
}

/// A basin's *pages* are the chunks of its window that have an open tile.
#[derive(Clone, Debug)]
pub(super) struct Basin {
    grid: Grid,
    window: Window,
    /// By [`Window::index`].
    page_of: PageOf,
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
        Basin { grid: grid.clone(), window, page_of: smallvec![0], pages: vec![(index, chunk)], tolls, links: None }
    }

    /// A flood from those of `ends` that are open and in the basin.
    pub fn flood(self, ends: impl IntoIterator<Item = TileIndex>) -> FloodInput<Basin> {
        let ends = ends.into_iter().filter_map(|end| self.node(end)).collect();
        FloodInput::new(self, ends, WASTE_LIMITS)
    }

    /// The node of a tile that is open and in the basin.
    fn node(&self, tile_index: TileIndex) -> Option<FloodNode> {
        let page = self.page_of[self.window.index(self.grid.origin(tile_index.chunk()))?] as usize;
        tile_index.is_in(&self.pages.get(page)?.1.open).then(|| FloodNode::new(page, tile_index.local()))
    }

    fn tile_index(&self, node: FloodNode) -> TileIndex {
        TileIndex::new(self.pages[node.page()].0, node.local())
    }
}

impl distance::FloodDomain for Basin {
    type Chunk = NavChunk;

    fn has_diagonals(&self) -> bool {
        self.grid.moves == Moves::Eight
    }

    fn page_count(&self) -> usize {
        self.pages.len()
    }

    fn chunk(&self, page: usize) -> &Arc<NavChunk> {
        &self.pages[page].1
    }

    fn price_list(&self) -> &Arc<Vec<PricePage>> {
        match &self.tolls {
            Tolls::Published(prices) => &prices.pages,
            Tolls::Own { pages, .. } => pages,
        }
    }

    #[inline]
    fn price_index(&self, page: usize) -> Option<u32> {
        match &self.tolls {
            Tolls::Published(prices) => prices.index(self.pages[page].0),
            Tolls::Own { page_of, .. } => page_of.get(&self.pages[page].0).copied(),
        }
    }

    #[inline]
    fn neighbour(&self, page: usize, (dx, dy): (i32, i32)) -> Option<usize> {
        let index = self.window.index(self.grid.origin(self.pages[page].0).offset(dx * SIDE, dy * SIDE))?;
        Some(self.page_of[index]).filter(|&page| page != NO_PAGE).map(|page| page as usize)
    }

    fn links_into(&self, page: usize) -> impl Iterator<Item = distance::FloodLink> {
        let (chunk, nav) = &self.pages[page];
        let links = self.links.as_deref().filter(|links| !links.is_empty());
        links.into_iter().flat_map(move |links| {
            let ends = (0..CHUNK_SIDE).flat_map(|y| set_bits(nav.link_ends[y].into()).map(move |x| y * CHUNK_SIDE + x));
            let links = ends.flat_map(move |local| links.entering(TileIndex::new(*chunk, local)));
            links.filter_map(|link| {
                Some(distance::FloodLink {
                    start: self.node(link.from)?,
                    end: self.node(link.to)?,
                    cost: link_cost(link),
                })
            })
        })
    }
}

impl From<distance::FloodOutput<Basin>> for Field {
    fn from(distance::FloodOutput { domain: basin, flow_cells, links, .. }: distance::FloodOutput<Basin>) -> Field {
        let links = LinkChoices::new(
            links.iter().map(|link| (basin.tile_index(link.start), basin.tile_index(link.end))).collect(),
        );
        let Basin { window, page_of, grid, .. } = basin;
        Field { window, is_whole: window == Window::whole(&grid), page_of, flow_cells: FlowPages(flow_cells), links }
    }
}

pub(super) fn link_cost(link: Link) -> u16 {
    u16::from(link.cost) * STEP_COST
}
