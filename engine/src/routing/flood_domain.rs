//! The part of a nav that one flood covers, frozen so that edits cannot reach into it, in the form that the distance
//! kernel reads.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use throng_shaders::congestion::PricePage;
use throng_shaders::distance::{FloodDomain, FloodInput, FloodLink, FloodNode, FloodOutput, WasteLimits};

use super::flow_cell::FlowPages;
use super::flow_field::{FlowField, LinkChoices, NO_PAGE, PageTable};
use super::window::ChunkWindow;
use crate::base::STEP_COST;
use crate::base::direction::{Moves, set_bits};
use crate::base::grid::{CHUNK_SIDE, Grid, SIDE, TileIndex};
use crate::rules::RoutingRules;
use crate::world::nav::{Nav, NavChunk};
use crate::world::prices::Prices;
use crate::world::terrain::{Link, LinkSet};

/// What a flood pays beyond the terrain.
#[derive(Clone, Debug)]
pub(crate) enum FloodPrices {
    /// The published prices of traffic.
    Congestion(Arc<Prices>),
    /// Prices for this flood alone. `page_of` gives a chunk's index in `pages`.
    Custom { page_of: FxHashMap<usize, u32>, pages: Arc<Vec<PricePage>> },
}

/// Its *pages* are the chunks of its window that have an open tile.
#[derive(Clone, Debug)]
pub(crate) struct NavFloodDomain {
    grid: Grid,
    window: ChunkWindow,
    page_of: PageTable,
    /// Each with the chunk's index in the world.
    pages: Vec<(usize, Arc<NavChunk>)>,
    prices: FloodPrices,
    links: Option<Arc<LinkSet>>,
}

impl NavFloodDomain {
    pub fn new(nav: &Nav, window: ChunkWindow, prices: FloodPrices) -> NavFloodDomain {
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
        NavFloodDomain { grid: nav.grid.clone(), window, page_of, pages, prices, links: Some(nav.links.clone()) }
    }

    /// The chunk with this index, without its links.
    pub fn of_chunk(grid: &Grid, index: usize, chunk: Arc<NavChunk>, prices: FloodPrices) -> NavFloodDomain {
        let window = ChunkWindow::around(grid, grid.chunk_bounds(index), 0);
        let pages = vec![(index, chunk)];
        NavFloodDomain { grid: grid.clone(), window, page_of: smallvec![0], pages, prices, links: None }
    }

    /// A flood from those of `ends` that are open and in the domain.
    pub fn flood(self, ends: impl IntoIterator<Item = TileIndex>, rules: &RoutingRules) -> FloodInput<NavFloodDomain> {
        let ends = ends.into_iter().filter_map(|end| self.node(end)).collect();
        FloodInput::new(self, ends, waste_limits(rules))
    }

    /// The node of a tile that is open and in the domain.
    fn node(&self, tile_index: TileIndex) -> Option<FloodNode> {
        let page = self.page_of[self.window.index(self.grid.origin(tile_index.chunk()))?] as usize;
        tile_index.is_in(&self.pages.get(page)?.1.open).then(|| FloodNode::new(page, tile_index.local()))
    }

    fn tile_index(&self, node: FloodNode) -> TileIndex {
        TileIndex::new(self.pages[node.page()].0, node.local())
    }
}

impl FloodDomain for NavFloodDomain {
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
        match &self.prices {
            FloodPrices::Congestion(prices) => &prices.pages,
            FloodPrices::Custom { pages, .. } => pages,
        }
    }

    #[inline]
    fn price_index(&self, page: usize) -> Option<u32> {
        match &self.prices {
            FloodPrices::Congestion(prices) => prices.index(self.pages[page].0),
            FloodPrices::Custom { page_of, .. } => page_of.get(&self.pages[page].0).copied(),
        }
    }

    #[inline]
    fn neighbour(&self, page: usize, (dx, dy): (i32, i32)) -> Option<usize> {
        let index = self.window.index(self.grid.origin(self.pages[page].0).offset(dx * SIDE, dy * SIDE))?;
        Some(self.page_of[index]).filter(|&page| page != NO_PAGE).map(|page| page as usize)
    }

    fn links_into(&self, page: usize) -> impl Iterator<Item = FloodLink> {
        let (chunk, nav) = &self.pages[page];
        let links = self.links.as_deref().filter(|links| !links.is_empty());
        links.into_iter().flat_map(move |links| {
            let ends = (0..CHUNK_SIDE).flat_map(|y| set_bits(nav.link_ends[y].into()).map(move |x| y * CHUNK_SIDE + x));
            let links = ends.flat_map(move |local| links.entering(TileIndex::new(*chunk, local)));
            links.filter_map(|link| {
                Some(FloodLink { start: self.node(link.from)?, end: self.node(link.to)?, cost: link_cost(link) })
            })
        })
    }
}

impl From<FloodOutput<NavFloodDomain>> for FlowField {
    fn from(FloodOutput { domain, flow_cells, links, .. }: FloodOutput<NavFloodDomain>) -> FlowField {
        let links = links.iter().map(|link| (domain.tile_index(link.start), domain.tile_index(link.end)));
        let links = LinkChoices::new(links.collect());
        let NavFloodDomain { window, page_of, grid, .. } = domain;
        let is_whole = window == ChunkWindow::whole(&grid);
        FlowField { window, is_whole, page_of, flow_cells: FlowPages(flow_cells), links }
    }
}

pub(super) fn link_cost(link: Link) -> u16 {
    u16::from(link.cost) * STEP_COST
}

pub(super) fn waste_limits(rules: &RoutingRules) -> WasteLimits {
    WasteLimits { tie: rules.tie_waste, fair: rules.fair_waste }
}
