//! What next-hop tables lead to.
//!
//! The world is cut into square *districts*: of one chunk on level 0, and several times as wide on each level above. A
//! table leads to one connected piece of a district, from a window around it that holds the next larger district. So a
//! far agent follows a table that thousands share, and ever finer ones as it gets nearer. When it reaches one table's
//! piece, it is within the next table's window.

use rustc_hash::FxHashSet;

use super::graph::{PortalGraph, PortalId};
use crate::base::grid::{Grid, SIDE, TileIndex};
use crate::base::map::MAX_SIDE;
use crate::routing::window::ChunkWindow;
use crate::rules::RoutingRules;
use crate::{Rect, Tile};

/// A part of a district whose portals all reach each other within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DistrictPiece {
    pub level: u8,
    /// The middle of its first portal, so that all who look for the piece give it the same name.
    pub anchor: TileIndex,
}

impl DistrictPiece {
    /// No district is wider than the largest world.
    pub fn highest_level(rules: &RoutingRules) -> u8 {
        (MAX_SIDE as i32 / SIDE).ilog(rules.district_growth) as u8
    }

    /// The piece on `level` that holds `tile_index`, unless the tile reaches no portal.
    pub fn at(graph: &PortalGraph, tile_index: TileIndex, level: u8, rules: &RoutingRules) -> Option<DistrictPiece> {
        let piece = DistrictPiece { level, anchor: tile_index };
        // Every order that needs the hierarchy comes here for level 0, which takes no list.
        let first = match level {
            0 => piece.portals_in_chunk(graph).next()?,
            _ => piece.portals(graph, rules).into_iter().min_by_key(|id| (id.chunk, id.index))?,
        };
        Some(DistrictPiece { level, anchor: graph.middle(first) })
    }

    /// The piece that holds this one, unless this one's table covers the world.
    pub fn parent(self, graph: &PortalGraph, rules: &RoutingRules) -> Option<DistrictPiece> {
        if self.is_top(&graph.grid, rules) {
            None
        } else {
            DistrictPiece::at(graph, self.anchor, self.level + 1, rules)
        }
    }

    /// The work units that its table takes to make.
    pub fn table_units(self, graph: &PortalGraph, rules: &RoutingRules) -> u32 {
        let has_portals = |&chunk: &usize| !graph.sectors[chunk].portals.all.is_empty();
        let chunks = self.table_window(&graph.grid, rules).chunks(&graph.grid).filter(has_portals).count();
        chunks.div_ceil(rules.table_chunks_per_unit) as u32
    }

    /// The chunks that its table covers.
    pub fn table_window(self, grid: &Grid, rules: &RoutingRules) -> ChunkWindow {
        let margin = self.side_tiles(rules) * rules.district_growth;
        let area = if self.is_top(grid, rules) { grid.bounds } else { self.district(grid, rules).widened(margin) };
        ChunkWindow::around(grid, on_all_layers(area, grid), 0)
    }

    /// The portals that the anchor reaches, and that reach it, without leaving the district.
    pub fn portals(self, graph: &PortalGraph, rules: &RoutingRules) -> Vec<PortalId> {
        let district = self.district(&graph.grid, rules);
        let mut found: Vec<PortalId> = self.portals_in_chunk(graph).collect();
        if self.level == 0 {
            return found;
        }
        let mut seen: FxHashSet<PortalId> = found.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            let two_way = graph.links_into(id).filter(|(link, _)| graph.links.cost(link.to, link.from).is_some());
            for beyond in graph.across(id).into_iter().chain(two_way.map(|(_, start)| start)) {
                if district.contains(graph.grid.origin(beyond.chunk)) && !seen.contains(&beyond) {
                    found.extend(within_chunk(graph, beyond).filter(|&id| seen.insert(id)));
                }
            }
            next += 1;
        }
        found
    }

    /// Those of its portals that the anchor reaches within its own chunk, in order.
    fn portals_in_chunk(self, graph: &PortalGraph) -> impl Iterator<Item = PortalId> {
        let chunk = self.anchor.chunk();
        let index = graph.sectors[chunk].best_reachable_portal(self.anchor.local(), |_| 0);
        index.into_iter().flat_map(move |index| within_chunk(graph, PortalId { chunk, index }))
    }

    fn side_tiles(self, rules: &RoutingRules) -> i32 {
        SIDE * rules.district_growth.pow(self.level.into())
    }

    fn is_top(self, grid: &Grid, rules: &RoutingRules) -> bool {
        grid.bounds.high().x.max(grid.bounds.high().y) / self.side_tiles(rules) < rules.top_districts
    }

    /// The district's tiles. Above level 0 it spans all layers.
    fn district(self, grid: &Grid, rules: &RoutingRules) -> Rect {
        let (tile, side) = (grid.tile(self.anchor), self.side_tiles(rules));
        let low = tile.offset(-(tile.x % side), -(tile.y % side));
        let district = Rect::new(low, low.offset(side - 1, side - 1));
        if self.level == 0 { district } else { on_all_layers(district, grid) }
    }
}

/// The portals from which a walk leads to `id`, itself included.
fn within_chunk(graph: &PortalGraph, id: PortalId) -> impl Iterator<Item = PortalId> {
    graph.sectors[id.chunk].walks_to(id.index).map(move |(index, _)| PortalId { index, ..id })
}

fn on_all_layers(area: Rect, grid: &Grid) -> Rect {
    Rect::new(Tile { z: 0, ..area.low() }, Tile { z: grid.bounds.high().z, ..area.high() })
}
