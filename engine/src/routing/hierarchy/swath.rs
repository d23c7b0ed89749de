//! Finds a *swath*: the chunks along one walker's way. This decides results.
//!
//! It is weighted A* from portal to portal, as in HPA* (Botea, Müller and Schaeffer), on the nav as it is now and without
//! prices. It needs no portal graph, and makes only the sectors that it comes to. Its way is rough, but only chooses the
//! chunks: a flow field over them then finds the exact way, as in Emerson's flow field tiles.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_shaders::distance::FAR;

use super::sector::Sector;
use super::sector_cache::SectorCache;
use super::source::SectorSource;
use super::waves::{Costs, open_cost};
use crate::base::direction::set_bits;
use crate::base::grid::{BitRows, CHUNK_SIDE, TileIndex};
use crate::routing::flood_domain::link_cost;
use crate::routing::target::RouteTarget;
use crate::rules::RoutingRules;
use crate::world::nav::Nav;
use crate::{Rect, Tile};

/// The index of the node that stands for the target, and the parent of the first portals.
const TARGET: usize = 0;
const START: usize = usize::MAX;

/// The fixed-point one of the heuristic's weight.
const ONE: u64 = 256;

/// A portal by which the way may enter a chunk.
#[derive(Clone, Copy)]
struct SwathNode {
    /// An index into the chunks that the search has come to.
    place: usize,
    cost: u64,
    parent: usize,
    is_settled: bool,
}

/// A chunk that the search has come to.
struct SearchedChunk {
    chunk: usize,
    sector: Arc<Sector>,
    first_node: usize,
    /// By portal, the cost on to the target, if that has tiles here.
    last_legs: Option<Costs>,
}

pub(crate) struct SwathSearch<'a> {
    nav: &'a Nav,
    target: &'a RouteTarget,
    cache: &'a SectorCache,
    rules: &'a RoutingRules,
    /// Of the straight line to the target, in 256ths.
    weight: u64,
    places: FxHashMap<usize, usize>,
    chunks: Vec<SearchedChunk>,
    nodes: Vec<SwathNode>,
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// How many nodes it has expanded.
    pub work: usize,
}

impl<'a> SwathSearch<'a> {
    /// `greed` is by how many 256ths the straight line counts for more than it costs.
    pub fn new(
        nav: &'a Nav,
        target: &'a RouteTarget,
        greed: u32,
        cache: &'a SectorCache,
        rules: &'a RoutingRules,
    ) -> Self {
        let grid = &nav.grid;
        let span = |a: Tile, b: Tile| open_cost(grid.moves, (a.x - b.x, a.y - b.y));
        // A link that is quicker than walking may help from anywhere, and the straight line then says nothing.
        let has_short_cut =
            nav.links.iter().any(|it| u32::from(link_cost(it)) < span(grid.tile(it.from), grid.tile(it.to)));
        SwathSearch {
            nav,
            target,
            cache,
            rules,
            weight: if has_short_cut { 0 } else { ONE + u64::from(greed) },
            places: FxHashMap::default(),
            chunks: Vec::new(),
            nodes: vec![SwathNode::unreached(0)],
            queue: BinaryHeap::new(),
            work: 0,
        }
    }

    /// The start, the portals of the way and a tile at its end, backwards. None if there is no way, or `most_work` did not
    /// find it.
    pub fn run(&mut self, from: TileIndex, most_work: usize) -> Option<Vec<Tile>> {
        let place = self.place(from.chunk());
        let (sector, grid) = (self.chunks[place].sector.clone(), &self.nav.grid);
        let ends = self.target.open_rows(self.nav, from.chunk());
        let mut near_ends = (0..CHUNK_SIDE).flat_map(|y| set_bits(ends[y].into()).map(move |x| y * CHUNK_SIDE + x));
        if let Some(end) = near_ends.find(|&end| sector.joins(from.local(), end)) {
            return Some(vec![grid.tile(TileIndex::new(from.chunk(), end)), grid.tile(from)]);
        }
        if sector.has_fences() && ends != BitRows::default() && sector.leads(from.local(), &ends) {
            return Some(vec![grid.tile(from)]);
        }
        self.leave(place, START, 0, &sector.walks_from_tile(from.local()));
        loop {
            let Reverse((_, index)) = self.queue.pop().filter(|_| self.work < most_work)?;
            if index == TARGET {
                return Some(self.way(from));
            }
            let SwathNode { place, cost, is_settled, .. } = self.nodes[index];
            if !is_settled {
                self.nodes[index].is_settled = true;
                self.work += 1;
                let SearchedChunk { sector, first_node, last_legs, .. } = &self.chunks[place];
                let (sector, entry) = (sector.clone(), index - first_node);
                if let Some(leg) = last_legs.as_ref().map(|legs| legs[entry]).filter(|&leg| leg != FAR) {
                    self.offer(TARGET, index, cost + u64::from(leg));
                }
                self.leave(place, index, cost, sector.walks_from(entry));
            }
        }
    }

    /// Offers what lies beyond each portal of a chunk. `walks` are the costs to those portals.
    fn leave(&mut self, place: usize, parent: usize, cost: u64, walks: &[u32]) {
        let (nav, chunk, sector) = (self.nav, self.chunks[place].chunk, self.chunks[place].sector.clone());
        for (exit, &walk) in walks.iter().enumerate().filter(|&(_, &walk)| walk != FAR) {
            let (portal, cost) = (sector.portals.all[exit], cost + u64::from(walk));
            if let Some((side, beyond)) = portal.side.and_then(|side| Some((side, nav.grid.chunk_beside(chunk, side)?)))
            {
                let place = self.place(beyond);
                let SearchedChunk { sector: next, first_node, .. } = &self.chunks[place];
                if let Some(entry) = sector.portals.across(exit, side, &next.portals) {
                    self.offer(first_node + entry, parent, cost + u64::from(next.entry_costs[entry]));
                }
                continue;
            }
            for link in nav.links.leaving(TileIndex::new(chunk, portal.middle())) {
                let place = self.place(link.to.chunk());
                let SearchedChunk { sector: next, first_node, .. } = &self.chunks[place];
                if let Some(entry) = next.portals.link_at(link.to.local()) {
                    self.offer(first_node + entry, parent, cost + u64::from(link_cost(link)));
                }
            }
        }
    }

    fn offer(&mut self, index: usize, parent: usize, cost: u64) {
        let node = &mut self.nodes[index];
        if cost < node.cost && !node.is_settled {
            (node.cost, node.parent) = (cost, parent);
            let rest = if index == TARGET { 0 } else { self.least_cost_from(self.tile(index)) };
            self.queue.push(Reverse((cost + u64::from(rest) * self.weight / ONE, index)));
        }
    }

    fn least_cost_from(&self, tile: Tile) -> u32 {
        let nearest = self.target.bounds.nearest_to(tile);
        open_cost(self.nav.grid.moves, (nearest.x - tile.x, nearest.y - tile.y))
    }

    /// The index of a chunk among those that the search has come to.
    fn place(&mut self, chunk: usize) -> usize {
        *self.places.entry(chunk).or_insert_with(|| {
            let (nav, place) = (self.nav, self.chunks.len());
            let sector = self.cache.get(&SectorSource::new(nav.chunk(chunk).clone(), None, nav.grid.moves), self.rules);
            let has_ends = self.target.bounds.overlaps(nav.grid.chunk_bounds(chunk));
            let last_legs = has_ends.then(|| sector.walks_to_tiles(&self.target.open_rows(nav, chunk)));
            let first_node = self.nodes.len();
            self.nodes.resize(first_node + sector.portals.all.len(), SwathNode::unreached(place));
            self.chunks.push(SearchedChunk { chunk, sector, first_node, last_legs });
            place
        })
    }

    fn tile(&self, index: usize) -> Tile {
        let SearchedChunk { chunk, sector, first_node, .. } = &self.chunks[self.nodes[index].place];
        self.nav.grid.tile(TileIndex::new(*chunk, sector.portals.all[index - first_node].middle()))
    }

    fn way(&self, from: TileIndex) -> Vec<Tile> {
        let parent = |&index: &usize| Some(self.nodes[index].parent).filter(|&parent| parent != START);
        let portals = std::iter::successors(parent(&TARGET), parent);
        let mut way = Vec::new();
        for index in portals {
            let (tile, grid) = (self.tile(index), &self.nav.grid);
            if way.is_empty() {
                let chunk: Rect = grid.chunk_bounds(self.chunks[self.nodes[index].place].chunk);
                way.push(self.target.bounds.clamped(chunk).nearest_to(tile));
            }
            way.push(tile);
        }
        way.push(self.nav.grid.tile(from));
        way
    }
}

impl SwathNode {
    fn unreached(place: usize) -> SwathNode {
        SwathNode { place, cost: u64::MAX, parent: START, is_settled: false }
    }
}
