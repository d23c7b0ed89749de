//! What next-hop tables lead to.
//!
//! The world is cut into *districts*: of one chunk on level 0, and several times as wide and as high on each level above. A
//! table leads to one connected piece of a district, from a window around it that holds the next larger district. So a
//! far agent follows a table that thousands share, and ever finer ones as it gets nearer. When it reaches one table's
//! piece, it is within the next table's window.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use throng_shaders::distance::FAR;

use super::graph::{PortalGraph, PortalId};
use crate::base::grid::{CHUNK_TILES, Grid, SIDE, TileIndex};
use crate::base::map::MAX_SIDE;
use crate::routing::window::ChunkWindow;
use crate::rules::RoutingRules;
use crate::world::nav::Nav;
use crate::{Rect, Tile};

/// A part of a district whose portals all reach each other within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DistrictPiece {
    pub level: u8,
    /// The middle of its first portal, so that all who look for the piece give it the same name.
    pub anchor: TileIndex,
    /// Its level's tables cover the world, but it is one of too many small pieces for that, as in a maze. Its table covers
    /// only the next larger district.
    pub is_fragment: bool,
}

impl DistrictPiece {
    /// No district is wider than the largest world.
    pub fn highest_level(rules: &RoutingRules) -> u8 {
        (MAX_SIDE as i32 / SIDE).ilog(rules.district_growth) as u8
    }

    /// The piece on `level` that holds `tile_index`, unless no portal leads to the tile.
    pub fn at(graph: &PortalGraph, tile_index: TileIndex, level: u8, rules: &RoutingRules) -> Option<DistrictPiece> {
        let piece = DistrictPiece { level, anchor: tile_index, is_fragment: false };
        // Every order that needs the hierarchy comes here for level 0, which takes no list.
        let (first, portal_count) = match level {
            0 => (piece.portals_in_chunk(graph).next()?, None),
            _ => {
                let portals = piece.portals(graph, rules);
                (*portals.iter().min_by_key(|id| (id.chunk, id.index))?, Some(portals.len()))
            }
        };
        let grid = &graph.grid;
        let is_fragment = rules.demand.is_some_and(|demand| {
            let chunks = || grid.chunks_in(piece.district(grid, rules));
            piece.covers_world(grid, rules)
                && level < DistrictPiece::highest_level(rules)
                && piece.district_count(grid, rules) > demand.fewest_districts
                && portal_count.unwrap_or_else(|| piece.portals_in_chunk(graph).count()) * demand.fragment_divisor
                    < chunks().map(|chunk| graph.sector(chunk).portals.all.len()).sum()
        });
        Some(DistrictPiece { level, anchor: graph.middle(first), is_fragment })
    }

    /// The piece that holds this one, unless this one's table is the last resort.
    pub fn parent(self, graph: &PortalGraph, rules: &RoutingRules) -> Option<DistrictPiece> {
        let is_top = self.covers_world(&graph.grid, rules) && !self.is_fragment;
        if is_top { None } else { DistrictPiece::at(graph, self.anchor, self.level + 1, rules) }
    }

    /// The work units that its table takes to make.
    pub fn table_units(self, graph: &PortalGraph, rules: &RoutingRules) -> u32 {
        let window = self.table_window(&graph.grid, rules);
        let chunks = window.chunks(&graph.grid);
        // Regions tell roughly how many portals a chunk has, without its sector being made.
        let regions = |chunk| graph.slot(chunk).source.as_ref().map_or(0, |it| usize::from(it.chunk.region_count));
        let weight: usize = match &rules.demand {
            Some(demand) => {
                chunks.map(|chunk| demand.regions_per_chunk + regions(chunk)).sum::<usize>() / demand.regions_per_chunk
            }
            None => chunks.filter(|&chunk| !graph.sector(chunk).portals.all.is_empty()).count(),
        };
        weight.div_ceil(rules.table_chunks_per_unit) as u32
    }

    /// The chunks that its table covers.
    pub fn table_window(self, grid: &Grid, rules: &RoutingRules) -> ChunkWindow {
        let parent = DistrictPiece { level: self.level + 1, ..self }.district(grid, rules);
        if self.is_fragment {
            return ChunkWindow::around(grid, parent, 0);
        } else if self.covers_world(grid, rules) {
            return ChunkWindow::whole(grid);
        }
        let area = self.district(grid, rules).widened(self.side_tiles(rules) * rules.district_growth);
        // Each layer more costs as much as the first, so it has few beyond those of the next larger district.
        let (low, high, layers) = (area.low(), area.high(), self.layers(grid, rules));
        let (lowest, highest) = ((low.z - layers).min(parent.low().z), (high.z + layers).max(parent.high().z));
        ChunkWindow::around(grid, Rect::new(Tile { z: lowest, ..low }, Tile { z: highest, ..high }), 0)
    }

    /// Where its table ends: its portals, and those from which a one-way walk within a chunk leads to one of them.
    pub fn arrivals(self, graph: &PortalGraph, rules: &RoutingRules) -> Vec<PortalId> {
        let mut portals = self.portals(graph, rules);
        let is_first =
            |id: &PortalId| graph.sector(id.chunk).has_fences() && within_chunk(graph, *id).next() == Some(*id);
        for id in portals.iter().copied().filter(is_first).collect::<Vec<_>>() {
            let upstream = graph.sector(id.chunk).portals_leading_to(graph.middle(id).local());
            portals.extend(upstream.map(|index| PortalId { index, ..id }));
        }
        portals
    }

    /// Where its district field ends: the tiles of the regions that hold its [arrivals](Self::arrivals).
    pub fn tiles<'a>(
        self,
        graph: &PortalGraph,
        nav: &'a Nav,
        rules: &RoutingRules,
    ) -> impl Iterator<Item = TileIndex> + use<'a> {
        let region_of = |id: PortalId| Some((id.chunk, nav.chunk(id.chunk).region(graph.middle(id).local())?));
        let regions: BTreeSet<_> = self.arrivals(graph, rules).into_iter().filter_map(region_of).collect();
        regions.into_iter().flat_map(move |(chunk, region)| {
            let locals = (0..CHUNK_TILES).filter(move |&local| nav.chunk(chunk).region(local) == Some(region));
            locals.map(move |local| TileIndex::new(chunk, local))
        })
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
            let lets_in = |id: PortalId| graph.sector(id.chunk).entry_costs[id.index] != FAR;
            let is_near = |beyond: PortalId| district.contains(graph.grid.origin(beyond.chunk));
            let across = graph.across(id).filter(|&beyond| lets_in(id) && lets_in(beyond));
            for beyond in across.into_iter().chain(two_way.map(|(_, start)| start)) {
                if is_near(beyond) && !seen.contains(&beyond) {
                    found.extend(within_chunk(graph, beyond).filter(|&id| seen.insert(id)));
                }
            }
            next += 1;
        }
        found
    }

    /// Those of its portals that the anchor reaches within its own chunk, in order. An anchor on a conveyor or in a pit has
    /// no way back to a portal, and takes the piece of one that leads to it.
    fn portals_in_chunk(self, graph: &PortalGraph) -> impl Iterator<Item = PortalId> {
        let chunk = self.anchor.chunk();
        let (sector, local) = (graph.sector(chunk), self.anchor.local());
        let upstream = || sector.has_fences().then(|| sector.portals_leading_to(local).next())?;
        let index = sector.best_reachable_portal(local, |_| 0).or_else(upstream);
        index.into_iter().flat_map(move |index| within_chunk(graph, PortalId { chunk, index }))
    }

    fn side_tiles(self, rules: &RoutingRules) -> i32 {
        SIDE * rules.district_growth.pow(self.level.into())
    }

    /// The layers of a district. Under version 1, only one of level 0 has fewer than all, and even its table has all.
    fn layers(self, grid: &Grid, rules: &RoutingRules) -> i32 {
        if rules.demand.is_some() { rules.district_growth.pow(self.level.into()) } else { grid.bounds.high().z + 1 }
    }

    fn district_count(self, grid: &Grid, rules: &RoutingRules) -> i32 {
        let (Tile { x, y, z }, side) = (grid.bounds.high(), self.side_tiles(rules));
        (x / side + 1) * (y / side + 1) * (z / self.layers(grid, rules) + 1)
    }

    fn covers_world(self, grid: &Grid, rules: &RoutingRules) -> bool {
        let is_narrow = grid.bounds.high().x.max(grid.bounds.high().y) / self.side_tiles(rules) < rules.top_districts;
        let are_few = || self.district_count(grid, rules) <= rules.top_districts.pow(2);
        is_narrow && (are_few() || self.level >= DistrictPiece::highest_level(rules))
    }

    /// The district's tiles.
    pub fn district(self, grid: &Grid, rules: &RoutingRules) -> Rect {
        let (tile, side) = (grid.tile(self.anchor), self.side_tiles(rules));
        let layers = if self.level == 0 { 1 } else { self.layers(grid, rules) };
        let low = Tile::new(tile.x - tile.x % side, tile.y - tile.y % side, tile.z - tile.z % layers);
        Rect::new(low, Tile::new(low.x + side - 1, low.y + side - 1, low.z + layers - 1))
    }
}

/// The portals from which walks lead to `id` and back, itself included.
fn within_chunk(graph: &PortalGraph, id: PortalId) -> impl Iterator<Item = PortalId> {
    graph.sector(id.chunk).portals_joined_to(id.index).map(move |index| PortalId { index, ..id })
}
