//! Flow fields in a snapshot, and the parts that the hierarchy has in common with them.

use std::sync::Arc;

use throng_jobs::{Executor, Work};

use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::base::grid::{Grid, TileIndex};
use crate::routing::cover::FieldCover;
use crate::routing::flood_domain::{FloodPrices, NavFloodDomain};
use crate::routing::flow_cell::FlowPages;
use crate::routing::flow_field::{FlowField, InputVersions, LinkChoices, NO_PAGE, PublishedField};
use crate::routing::route::Route;
use crate::routing::window::ChunkWindow;
use crate::rules::RoutingRules;
use crate::world::nav::Nav;

/// A load floods no more chunks than this to make fields again.
const MOST_REMADE_CHUNKS: usize = 1 << 14;

/// Stores a flow field as its cover alone where it can be made again, which is where it has no prices and nothing that it
/// was made from has changed. Both ends count the chunks, so that a small file cannot take long to load.
pub(super) struct FieldRemaker<'a> {
    rules: &'a RoutingRules,
    chunks_left: usize,
}

impl<'a> FieldRemaker<'a> {
    pub fn new(rules: &'a RoutingRules) -> FieldRemaker<'a> {
        FieldRemaker { rules, chunks_left: MOST_REMADE_CHUNKS }
    }

    /// `has_moved` says that the route's target has changed since the last tick.
    pub fn write(&mut self, published: &PublishedField, route: &Route, nav: &Nav, has_moved: bool, out: &mut Writer) {
        let (cover, versions) = (published.cover(), published.versions);
        let is_unchanged = !has_moved && versions.target == route.target_version && nav.is_current();
        let is_remade = self.rules.demand.is_some()
            && !published.is_priced
            && is_unchanged
            && published.knows(nav, &cover)
            && self.take(&cover);
        if self.rules.demand.is_some() {
            out.put(&is_remade);
        }
        if is_remade {
            out.put(&(versions.nav, versions.prices));
            write_cover(&cover, out);
        } else {
            write_field(published, self.rules, out);
        }
    }

    pub fn read(&mut self, input: &mut Reader<'_>, route: &Route, nav: &Nav) -> Decoded<Arc<PublishedField>> {
        if !(self.rules.demand.is_some() && input.take()?) {
            return read_field(input, &nav.grid, self.rules);
        }
        let versions = InputVersions { nav: input.take()?, target: route.target_version, prices: input.take()? };
        let cover = read_cover(input, &nav.grid)?;
        require(self.take(&cover), "a field")?;
        let domain = NavFloodDomain::new(nav, cover, FloodPrices::Congestion(Arc::default()));
        let output = domain.flood_to(&route.target, self.rules).on_cpu().finish(&Executor::serial());
        Ok(Arc::new(PublishedField::new(output, versions, route.target.bounds)))
    }

    fn take(&mut self, cover: &FieldCover) -> bool {
        // A swath's page table has an entry for each chunk of its window.
        let chunks = cover.len() + cover.window.len() / 512;
        self.chunks_left.checked_sub(chunks).map(|left| self.chunks_left = left).is_some()
    }
}

pub(crate) fn write_field(published: &PublishedField, rules: &RoutingRules, out: &mut Writer) {
    let PublishedField { field, versions, target_bounds, is_priced, .. } = published;
    let FlowField { window, page_of, flow_cells, links, is_whole: _ } = field;
    out.put(&(versions.nav, versions.target, versions.prices, target_bounds));
    if rules.demand.is_some() {
        write_cover(&published.cover(), out);
        out.put(is_priced);
    } else {
        write_window(window, out);
    }
    page_of.iter().for_each(|&page| out.put(&(page != NO_PAGE)));
    out.raw(flow_cells.as_bytes());
    out.put(&links.0);
}

pub(crate) fn read_field(input: &mut Reader<'_>, grid: &Grid, rules: &RoutingRules) -> Decoded<Arc<PublishedField>> {
    let versions = InputVersions { nav: input.take()?, target: input.take()?, prices: input.take()? };
    let target_bounds = input.take_if("a field's target", |&bounds| grid.holds(bounds))?;
    let (FieldCover { window, swath }, is_priced) = match rules.demand {
        Some(_) => (read_cover(input, grid)?, input.take()?),
        None => (read_window(input, grid)?.into(), true),
    };
    let mut pages = 0;
    let mut next_page = |has_page: bool| {
        pages += u32::from(has_page);
        if has_page { pages - 1 } else { NO_PAGE }
    };
    let page_of = (0..window.len()).map(|_| input.take().map(&mut next_page)).collect::<Decoded<_>>()?;
    let (flow_cells, links) = (read_flow_pages(input, grid, pages as usize)?, read_links(input, grid)?);
    let is_whole = window == ChunkWindow::whole(grid) && swath.is_none();
    let field = FlowField { window, is_whole, page_of, flow_cells, links };
    Ok(Arc::new(PublishedField { field, versions, target_bounds, swath, is_priced }))
}

/// A list of chunks, or an empty one and a window.
pub(crate) fn write_cover(cover: &FieldCover, out: &mut Writer) {
    out.put(cover.swath.as_deref().unwrap_or_default());
    if cover.swath.is_none() {
        write_window(&cover.window, out);
    }
}

pub(crate) fn read_cover(input: &mut Reader<'_>, grid: &Grid) -> Decoded<FieldCover> {
    FieldCover::of_chunks(grid, input.chunks(grid)?).map_or_else(|| read_window(input, grid).map(Into::into), Ok)
}

pub(crate) fn write_window(window: &ChunkWindow, out: &mut Writer) {
    out.put(&(window.low, window.size));
}

pub(crate) fn read_window(input: &mut Reader<'_>, grid: &Grid) -> Decoded<ChunkWindow> {
    let window = ChunkWindow { low: input.take()?, size: input.take()? };
    require(window.is_in(grid), "a window").map(|()| window)
}

/// Any bytes will do, since a flow cell is checked against the terrain before each step.
pub(super) fn read_flow_pages(input: &mut Reader<'_>, grid: &Grid, pages: usize) -> Decoded<FlowPages> {
    let bytes = input.slice(pages.saturating_mul(FlowPages::page_bytes(grid.moves)))?;
    Ok(FlowPages::from_bytes(grid.moves, bytes))
}

pub(super) fn read_links(input: &mut Reader<'_>, grid: &Grid) -> Decoded<LinkChoices> {
    let links: Vec<(TileIndex, TileIndex)> = input.take()?;
    require(links.iter().all(|&(from, to)| grid.has(from) && grid.has(to)), "a route's link")?;
    Ok(LinkChoices::new(links))
}
