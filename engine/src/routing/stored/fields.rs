//! Flow fields in a snapshot, and the parts that the hierarchy has in common with them.

use std::sync::Arc;

use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::base::grid::{Grid, TileIndex};
use crate::routing::flow_cell::FlowPages;
use crate::routing::flow_field::{FlowField, InputVersions, LinkChoices, NO_PAGE, PublishedField};
use crate::routing::window::ChunkWindow;

pub(crate) fn write_field(PublishedField { field, versions, target_bounds }: &PublishedField, out: &mut Writer) {
    let FlowField { window, page_of, flow_cells, links, is_whole: _ } = field;
    out.put(&(versions.nav, versions.target, versions.prices, target_bounds));
    write_window(window, out);
    page_of.iter().for_each(|&page| out.put(&(page != NO_PAGE)));
    out.raw(flow_cells.as_bytes());
    out.put(&links.0);
}

pub(crate) fn read_field(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Arc<PublishedField>> {
    let versions = InputVersions { nav: input.take()?, target: input.take()?, prices: input.take()? };
    let target_bounds = input.take_if("a field's target", |&bounds| grid.holds(bounds))?;
    let (window, mut pages) = (read_window(input, grid)?, 0);
    let mut next_page = |has_page: bool| {
        pages += u32::from(has_page);
        if has_page { pages - 1 } else { NO_PAGE }
    };
    let page_of = (0..window.len()).map(|_| input.take().map(&mut next_page)).collect::<Decoded<_>>()?;
    let (flow_cells, links) = (read_flow_pages(input, grid, pages as usize)?, read_links(input, grid)?);
    let field = FlowField { window, is_whole: window == ChunkWindow::whole(grid), page_of, flow_cells, links };
    Ok(Arc::new(PublishedField { field, versions, target_bounds }))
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
