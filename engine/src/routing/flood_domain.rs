//! The part of a nav that one flood covers, frozen so that edits cannot reach into it, in the form that the distance
//! kernel reads.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use throng_shaders::congestion::PricePage;
use throng_shaders::distance::{FloodDomain, FloodInput, FloodLink, FloodNode, FloodOutput, WasteLimits};

use super::cover::FieldCover;
use super::flow_cell::FlowPages;
use super::flow_field::{FlowField, InputVersions, LinkChoices, NO_PAGE, PageTable, PublishedField};
use super::target::RouteTarget;
use super::window::ChunkWindow;
use crate::Rect;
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

/// Its *pages* are the chunks of its cover that have an open tile.
#[derive(Clone, Debug)]
pub(crate) struct NavFloodDomain {
    grid: Grid,
    cover: FieldCover,
    page_of: PageTable,
    /// Each with the chunk's index in the world.
    pages: Vec<(usize, Arc<NavChunk>)>,
    prices: FloodPrices,
    links: Arc<LinkSet>,
}

impl NavFloodDomain {
    pub fn new(nav: &Nav, cover: FieldCover, prices: FloodPrices) -> NavFloodDomain {
        let (grid, mut pages) = (&nav.grid, Vec::new());
        let mut page_of: PageTable = smallvec![NO_PAGE; cover.window.len()];
        for chunk in cover.chunks(grid).filter(|&chunk| nav.chunk(chunk).region_count > 0) {
            let index = cover.window.index(grid.origin(chunk)).expect("the window holds its swath");
            page_of[index] = pages.len() as u32;
            pages.push((chunk, nav.chunk(chunk).clone()));
        }
        NavFloodDomain { grid: grid.clone(), cover, page_of, pages, prices, links: nav.links.clone() }
    }

    /// The flood of a flow field to those tiles of `target` that are in the domain.
    pub fn flood_to(self, target: &RouteTarget, rules: &RoutingRules) -> FloodInput<NavFloodDomain> {
        let mut ends = Vec::new();
        for (page, (chunk, ground)) in self.pages.iter().enumerate() {
            let rows = target.rows(self.grid.chunk_bounds(*chunk));
            let row = |y: usize| set_bits((rows[y] & ground.open[y]).into()).map(move |x| y * CHUNK_SIDE + x);
            ends.extend((0..CHUNK_SIDE).flat_map(row).map(|local| FloodNode::new(page, local)));
        }
        FloodInput::new(self, ends, waste_limits(rules))
    }

    /// A flood from those of `ends` that are open and in the domain.
    pub fn flood(self, ends: impl IntoIterator<Item = TileIndex>, rules: &RoutingRules) -> FloodInput<NavFloodDomain> {
        let ends = ends.into_iter().filter_map(|end| self.node(end)).collect();
        FloodInput::new(self, ends, waste_limits(rules))
    }

    /// The node of a tile that is open and in the domain.
    fn node(&self, tile_index: TileIndex) -> Option<FloodNode> {
        let page = self.page_of[self.cover.window.index(self.grid.origin(tile_index.chunk()))?] as usize;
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
        let index = self.cover.window.index(self.grid.origin(self.pages[page].0).offset(dx * SIDE, dy * SIDE))?;
        Some(self.page_of[index]).filter(|&page| page != NO_PAGE).map(|page| page as usize)
    }

    fn links_into(&self, page: usize) -> impl Iterator<Item = FloodLink> {
        let (chunk, nav) = &self.pages[page];
        let links = Some(&*self.links).filter(|links| !links.is_empty());
        links.into_iter().flat_map(move |links| {
            let ends = (0..CHUNK_SIDE).flat_map(|y| set_bits(nav.link_ends[y].into()).map(move |x| y * CHUNK_SIDE + x));
            let links = ends.flat_map(move |local| links.entering(TileIndex::new(*chunk, local)));
            links.filter_map(|link| {
                Some(FloodLink { start: self.node(link.from)?, end: self.node(link.to)?, cost: link_cost(link) })
            })
        })
    }
}

impl PublishedField {
    pub fn new(output: FloodOutput<NavFloodDomain>, versions: InputVersions, target_bounds: Rect) -> PublishedField {
        let FloodOutput { domain, flow_cells, links, .. } = output;
        let links = links.iter().map(|link| (domain.tile_index(link.start), domain.tile_index(link.end)));
        let links = LinkChoices::new(links.collect());
        let is_priced = (0..domain.page_count()).any(|page| domain.price_index(page).is_some());
        let NavFloodDomain { cover: FieldCover { window, swath }, page_of, grid, .. } = domain;
        let is_whole = window == ChunkWindow::whole(&grid) && swath.is_none();
        let field = FlowField { window, is_whole, page_of, flow_cells: FlowPages(flow_cells), links };
        PublishedField { field, versions, target_bounds, swath, is_priced }
    }
}

pub(super) fn link_cost(link: Link) -> u16 {
    u16::from(link.cost) * STEP_COST
}

pub(super) fn waste_limits(rules: &RoutingRules) -> WasteLimits {
    WasteLimits { tie: rules.tie_waste, fair: rules.fair_waste }
}
