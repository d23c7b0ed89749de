//! Finds the flow cell for a tile in what is published. It changes nothing, so any thread may ask about any tile.
//!
//! This file is the plain look-up, which decides results. An agent takes the first answer of these:
//!
//! | | Source | Function |
//! |---|---|---|
//! | 1 | The sector's field to its [`ExitPortal`], or the district field that this stands for, if that lets it skip the route | [`by_exit_portal`] |
//! | 2 | The route's target, arrival field and flow field, in that order | [`by_route`] |
//! | 3 | The sector's field to an exit portal that did not let it skip the route | [`by_route`] |
//! | 4 | The finest district field or table that reaches its tile. That gives it a new exit portal. | [`by_route`] |
//! | 5 | The [`straight`] way, if the scheduler has found that clear | [`by_route`] |
//!
//! [`walk`] repeats it along a route. Two files only speed it up: [`locate`] finds the same cells for agents far from their
//! goals without waiting for memory, and [`prefetch`] warms the cache for step 4.

mod locate;
mod prefetch;
pub(super) mod straight;
#[cfg(test)]
mod tests;
mod walk;

pub(super) use locate::SectorView;
pub(crate) use locate::{LocatedCell, WholeFieldView, pack_xy};
pub(super) use prefetch::prefetch_batch;
pub(crate) use prefetch::{PREFETCH_BATCH, PendingLookUp};
pub(crate) use walk::{RouteEnd, RouteWalk};

use std::sync::Arc;

use super::exit_portal::ExitPortal;
use super::flow_cell::FlowCell;
use super::flow_field::{LinkChoices, PublishedField};
use super::hierarchy::{Hierarchy, NextHop};
use super::route::{Lead, Route};
use crate::Tile;
use crate::base::direction::Heading;
use crate::base::grid::{SIDE, TileIndex};
use crate::world::nav::NavId;

/// What a route says to an agent on one tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guidance<'a> {
    /// [`FlowCell::END`] means that the agent may rest here.
    pub flow_cell: FlowCell,
    /// The offset to the nearest tile of the target or portal that the cell leads to. It chooses among equally good
    /// steps.
    pub aim: (i32, i32),
    /// What the agent should remember for its next step in this chunk.
    pub exit_portal: ExitPortal,
    /// The cell is a guess or is missing, and the agent should request its route.
    pub is_stale: bool,
    /// The cell is sound, but a finer table would give a better one, and the agent should request its route.
    pub is_rough: bool,
    links: Option<&'a LinkChoices>,
}

impl Guidance<'_> {
    /// A step that was chosen otherwise.
    pub fn without_route(flow_cell: FlowCell) -> Self {
        Guidance {
            flow_cell,
            aim: (0, 0),
            exit_portal: ExitPortal::NONE,
            is_stale: false,
            is_rough: false,
            links: None,
        }
    }

    /// Where [`FlowCell::LINK`] leads from `tile_index`.
    pub fn link(&self, tile_index: TileIndex) -> Option<TileIndex> {
        self.links?.end_from(tile_index)
    }
}

/// The way to an exit portal that was chosen in the chunk of `tile_index`. There is none if the route must be checked
/// first, if the chunk's portals have changed, or if no step from the tile gets nearer.
#[inline]
pub(super) fn by_exit_portal(
    hierarchy: &Hierarchy,
    nav: NavId,
    exit_portal: ExitPortal,
    tile_index: TileIndex,
) -> Option<Guidance<'static>> {
    let graph = exit_portal.skips_route().then(|| hierarchy.graph(nav))??;
    if let Some(number) = exit_portal.district() {
        let guidance =
            by_district_field(hierarchy.tables.district_field(nav, number)?, tile_index, graph.grid.tile(tile_index));
        return (!guidance.flow_cell.nearer().is_empty()).then_some(Guidance { exit_portal, links: None, ..guidance });
    }
    let (sector, stamp) = (graph.sector(tile_index.chunk()), graph.slot(tile_index.chunk()).stamp);
    let portal = sector.portals.all.get(exit_portal.index()).filter(|_| exit_portal.stamp() == stamp)?;
    let (flow_cell, aim) =
        (sector.flow_cell(exit_portal.index(), tile_index.local()), portal.offset_from(tile_index.local()));
    (!flow_cell.nearer().is_empty()).then_some(Guidance {
        flow_cell,
        aim,
        exit_portal,
        is_stale: false,
        is_rough: false,
        links: None,
    })
}

#[inline(always)]
fn by_district_field(published: &PublishedField, tile_index: TileIndex, tile: Tile) -> Guidance<'_> {
    let (nearest, links) = (published.target_bounds.nearest_to(tile), Some(&published.field.links));
    let flow_cell = published.field.flow_cell(tile_index, tile);
    Guidance { aim: (nearest.x - tile.x, nearest.y - tile.y), links, ..Guidance::without_route(flow_cell) }
}

/// What `route` says to an agent on `tile_index`, which is `tile`. `exit_portal` is the one that it chose in that
/// chunk, if any, and `heading` is that of its last step.
#[inline]
pub(super) fn by_route<'a>(
    hierarchy: &'a Hierarchy,
    route: &'a Route,
    exit_portal: ExitPortal,
    tile_index: TileIndex,
    tile: Tile,
    heading: Heading,
) -> Guidance<'a> {
    by_fields(hierarchy, route, [&route.arrival_field, &route.flow_field], exit_portal, (tile_index, tile), heading)
}

/// The same, with the route's two fields asked in the given order.
#[inline(always)]
fn by_fields<'a>(
    hierarchy: &'a Hierarchy,
    route: &'a Route,
    fields: [&'a Option<Arc<PublishedField>>; 2],
    exit_portal: ExitPortal,
    (tile_index, tile): (TileIndex, Tile),
    heading: Heading,
) -> Guidance<'a> {
    let nearest = route.target.bounds.nearest_to(tile);
    let aim = (nearest.x - tile.x, nearest.y - tile.y);
    let to_target = |flow_cell, links| Guidance { aim, links, ..Guidance::without_route(flow_cell) };
    if route.target.contains(tile) {
        return to_target(FlowCell::END, None);
    }
    for published in fields.into_iter().flatten() {
        match published.field.flow_cell(tile_index, tile) {
            FlowCell::NONE => {}
            // The field ends where the target no longer is.
            FlowCell::END if published.versions.target != route.target_version => {
                if route.lead != Lead::Fields {
                    return Guidance { is_stale: true, ..by_line(route, tile) };
                }
            }
            flow_cell => {
                return Guidance {
                    is_stale: route.lead == Lead::Adrift,
                    ..to_target(flow_cell, Some(&published.field.links))
                };
            }
        }
    }
    if route.is_straight() {
        return by_line(route, tile);
    }
    (exit_portal != ExitPortal::NONE)
        .then(|| by_exit_portal(hierarchy, route.nav, exit_portal.without_route_check(), tile_index))
        .flatten()
        .map(|guidance| Guidance { exit_portal, ..guidance })
        .or_else(|| by_tables(hierarchy, route, tile_index, tile, heading))
        .unwrap_or(Guidance { is_stale: true, ..to_target(FlowCell::NONE, None) })
}

/// Straight at the target, whatever lies between.
fn by_line(route: &Route, tile: Tile) -> Guidance<'static> {
    let aim @ (dx, dy) = route.target.offset_from(tile).unwrap_or_default();
    let flow_cell = straight::flow_cell(route.moves, aim);
    // Edits, prices and a moving target can all spoil a line, so it is checked again twice in each chunk.
    let is_check_due = (if dx.abs() < dy.abs() { tile.y } else { tile.x }) % (SIDE / 2) == 0;
    let is_stale = is_check_due || flow_cell == FlowCell::NONE;
    Guidance { flow_cell, aim, exit_portal: ExitPortal::NONE, is_stale, is_rough: false, links: None }
}

fn by_tables<'a>(
    hierarchy: &'a Hierarchy,
    route: &Route,
    tile_index: TileIndex,
    tile: Tile,
    heading: Heading,
) -> Option<Guidance<'a>> {
    let graph = hierarchy.graph(route.nav)?;
    let mut lacks_finer = false;
    for (key, entry) in hierarchy.tables.chain(route.table) {
        lacks_finer |= entry.is_lacking_on(tile);
        if let Some(published) = &entry.field {
            let guidance = by_district_field(published, tile_index, tile);
            // Near the target, each step looks for the route's own field, and asks for it until it is there.
            let is_near =
                route.target.may_lie_in(graph.grid.chunk_bounds(tile_index.chunk()).widened(entry.handover_tiles));
            let exit_portal = if is_near { ExitPortal::NONE } else { ExitPortal::of_district(key) };
            let is_rough = lacks_finer || (is_near && route.flow_field.is_none());
            match guidance.flow_cell {
                FlowCell::NONE => continue,
                FlowCell::END => return None,
                _ => return Some(Guidance { exit_portal, is_rough, ..guidance }),
            }
        }
        let Some(table) = &entry.table else { continue };
        let (portal, is_stale) = match table.next_hop(graph, tile_index, tile, heading.dir()) {
            NextHop::Unknown => continue,
            // A finer table or a field should have answered here. A coarser table would have no more to say.
            NextHop::Arrived => return None,
            NextHop::Exit { portal, is_stale } => (portal, is_stale),
        };
        let (sector, stamp) = (graph.sector(tile_index.chunk()), graph.slot(tile_index.chunk()).stamp);
        // A lone walker's own field is made when it gets near, except under version 1, where all is made at once.
        let lacks_field = entry.wanted_in.is_some() && route.flow_field.is_none() && route.walkers == 1;
        return Some(Guidance {
            flow_cell: sector.flow_cell(portal, tile_index.local()),
            aim: sector.portals.all[portal].offset_from(tile_index.local()),
            exit_portal: route.check_if_near(ExitPortal::new(portal as u16, stamp), &graph.grid, tile_index, 1),
            is_stale,
            is_rough: lacks_finer || (lacks_field && route.is_approached_from(&graph.grid, tile_index)),
            links: Some(&table.links),
        });
    }
    None
}
