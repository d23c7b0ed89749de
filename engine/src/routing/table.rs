//! The upper levels of the routing hierarchy: next-hop tables over the gates of an atlas.
//!
//! The world is cut into *districts* of 1, 4, 16 ... chunks a side. A table leads to one connected piece of a district,
//! from a window around it that holds the next larger district. So a far agent follows a table that thousands share,
//! and ever finer ones as it gets nearer.

use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use throng_shaders::distance::FAR;

use super::atlas::{Atlas, GateId};
use super::basin::link_cost;
use super::court::{Court, Gate};
use super::field::LinkChoices;
use super::window::Window;
use crate::base::direction::Dir;
use crate::base::grid::{Grid, SIDE, TileIndex};
use crate::base::hash;
use crate::base::prefetch::prefetch_ends;
use crate::base::search::{Search, Seed};
use crate::{Rect, Tile};

/// A district is this many times as wide as the one below.
const GROWTH: i32 = 4;

/// The top level's tables cover the world, which is at most this many of its districts wide.
const TOP_DISTRICTS: i32 = 8;

/// Searching the gates of this many chunks takes about as long as flooding one.
const CHUNKS_PER_UNIT: usize = 8;

/// A connected piece of a district, named by the middle of its first gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Piece {
    pub level: u8,
    pub anchor: TileIndex,
}

impl Piece {
    /// One district of this level covers the largest world.
    pub const HIGHEST_LEVEL: u8 = 5;

    /// The piece on `level` that holds `tile_index`, unless the tile reaches no gate.
    pub fn at(atlas: &Atlas, tile_index: TileIndex, level: u8) -> Option<Piece> {
        let first = Piece { level, anchor: tile_index }.gates(atlas).into_iter().min()?;
        Some(Piece { level, anchor: atlas.middle(first) })
    }

    /// The piece that holds this one, unless this one's table covers the world.
    pub fn parent(self, atlas: &Atlas) -> Option<Piece> {
        if self.is_top(&atlas.grid) { None } else { Piece::at(atlas, self.anchor, self.level + 1) }
    }

    pub fn units(self, atlas: &Atlas) -> u32 {
        let has_gates = |&chunk: &usize| !atlas.courts[chunk].gates.all.is_empty();
        self.window(&atlas.grid).chunks(&atlas.grid).filter(has_gates).count().div_ceil(CHUNKS_PER_UNIT) as u32
    }

    fn side(self) -> i32 {
        SIDE * GROWTH.pow(self.level.into())
    }

    fn is_top(self, grid: &Grid) -> bool {
        grid.bounds.high().x.max(grid.bounds.high().y) / self.side() < TOP_DISTRICTS
    }

    /// The district's tiles. Above the lowest level it spans all layers.
    fn district(self, grid: &Grid) -> Rect {
        let (tile, side) = (grid.tile(self.anchor), self.side());
        let low = tile.offset(-(tile.x % side), -(tile.y % side));
        let district = Rect::new(low, low.offset(side - 1, side - 1));
        if self.level == 0 { district } else { on_all_layers(district, grid) }
    }

    fn window(self, grid: &Grid) -> Window {
        let area = if self.is_top(grid) { grid.bounds } else { self.district(grid).widened(self.side() * GROWTH) };
        Window::around(grid, on_all_layers(area, grid), 0)
    }

    /// The gates that the anchor reaches, and that reach it, without leaving the district.
    fn gates(self, atlas: &Atlas) -> Vec<GateId> {
        let (chunk, district) = (self.anchor.chunk(), self.district(&atlas.grid));
        let Some(gate) = atlas.courts[chunk].best_gate(self.anchor.local(), |_| 0) else { return Vec::new() };
        let beside = |id: GateId| atlas.courts[id.chunk].walks_to(id.gate).map(move |(gate, _)| GateId { gate, ..id });
        let mut found: Vec<GateId> = beside(GateId { chunk, gate }).collect();
        if self.level == 0 {
            return found;
        }
        let mut seen: FxHashSet<GateId> = found.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            let two_way = atlas.links_into(id).filter(|(link, _)| atlas.links.cost(link.to, link.from).is_some());
            for beyond in atlas.across(id).into_iter().chain(two_way.map(|(_, start)| start)) {
                if district.contains(atlas.grid.origin(beyond.chunk)) && !seen.contains(&beyond) {
                    found.extend(beside(beyond).filter(|&id| seen.insert(id)));
                }
            }
            next += 1;
        }
        found
    }
}

fn on_all_layers(area: Rect, grid: &Grid) -> Rect {
    Rect::new(Tile { z: 0, ..area.low() }, Tile { z: grid.bounds.high().z, ..area.high() })
}

/// What a table says to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Advice {
    /// The table does not reach the agent's tile.
    None,
    /// The agent is in the piece.
    There,
    Exit {
        gate: usize,
        /// The chunk has changed since the table was made, so this is a guess.
        is_stale: bool,
    },
}

const NO_EXIT: u16 = u16::MAX;
pub(super) const THERE: u16 = u16::MAX - 1;

#[derive(Clone, Debug)]
pub(super) struct Table {
    pub window: Window,
    /// By [`Window::index`], and one more: the chunk's first entry, and its stamp in the atlas.
    pub chunks: Vec<(u32, u16)>,
    /// By entry gate: the exit to head for, [`NO_EXIT`] or [`THERE`].
    pub exits: Vec<u16>,
    /// By gate, what the rest of the way costs, as far as that fits.
    pub costs: Vec<u32>,
    /// The gates as they were, to make sense of a chunk that has changed.
    pub gates: Vec<Gate>,
    pub links: LinkChoices,
    pub atlas_version: u64,
    pub nav_version: u64,
}

/// How a gate was reached, going backwards from the piece.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Onward {
    exit: u16,
    link: Option<TileIndex>,
}

impl Table {
    pub fn new(atlas: &Atlas, piece: Piece, search: &mut Search<Onward>) -> Table {
        let window = piece.window(&atlas.grid);
        let (mut chunks, mut gates, mut owners) = (Vec::with_capacity(window.len() + 1), Vec::new(), Vec::new());
        for chunk in window.chunks(&atlas.grid) {
            chunks.push((gates.len() as u32, atlas.stamps[chunk]));
            gates.extend(&atlas.courts[chunk].gates.all);
            owners.resize(gates.len(), (chunk, chunks[chunks.len() - 1].0));
        }
        chunks.push((gates.len() as u32, 0));
        let node = |id: GateId| Some(chunks[window.index(atlas.grid.origin(id.chunk))?].0 + id.gate as u32);
        let there = Onward { exit: THERE, link: None };
        let seeds = piece.gates(atlas).into_iter().filter_map(node).map(|node| Seed { node, cost: 0, label: there });
        let mut links = Vec::new();
        search.run(gates.len(), seeds, |at| {
            let (chunk, first) = owners[at.node as usize];
            let (id, court, onward) =
                (GateId { chunk, gate: (at.node - first) as usize }, &atlas.courts[chunk], at.label());
            if usize::from(onward.exit) == id.gate {
                links.extend(onward.link.map(|to| (atlas.middle(id), to)));
                for (entry, cost) in court.walks_to(id.gate) {
                    at.edge(first + entry as u32, cost.into(), Onward { link: None, ..onward });
                }
            } else if let Some((before, node)) = atlas.across(id).and_then(|before| Some((before, node(before)?))) {
                at.edge(node, court.entry_costs[id.gate].into(), Onward { exit: before.gate as u16, link: None });
            }
            for (link, before) in atlas.links_into(id) {
                if let Some(node) = node(before) {
                    at.edge(node, link_cost(link).into(), Onward { exit: before.gate as u16, link: Some(link.to) });
                }
            }
            ControlFlow::Continue(())
        });
        let exits =
            (0..gates.len() as u32).map(|node| search.label(node).map_or(NO_EXIT, |onward| onward.exit)).collect();
        let (atlas_version, nav_version) = (atlas.version, atlas.nav_version);
        let fitted = |cost: u64| cost.min(FAR.into()) as u32;
        let costs = (0..gates.len() as u32).map(|node| search.cost(node).map_or(FAR, fitted)).collect();
        Table { window, chunks, exits, costs, gates, links: LinkChoices::new(links), atlas_version, nav_version }
    }

    /// Where the gates of the chunk with this index in the window are.
    #[inline]
    fn entries(&self, index: usize) -> Range<usize> {
        self.chunks[index].0 as usize..self.chunks[index + 1].0 as usize
    }

    /// Starts loading what [`advise`](Self::advise) is likely to read in the chunk with this index in the window.
    #[inline]
    pub fn prefetch_advice(&self, court: &Court, index: usize, local: usize, heading: Option<Dir>) {
        let entries = self.entries(index);
        prefetch_ends(&self.exits[entries.clone()]);
        prefetch_ends(&self.costs[entries]);
        if let Some(entry) = court.lowest_gate(nearness(local, heading)) {
            court.flow_cells.prefetch(entry, local);
            prefetch_ends(court.walks_from(entry));
        }
    }

    /// Where an agent on `tile_index` should leave its chunk. Its `heading` tells which gate it came in by.
    pub fn advise(&self, atlas: &Atlas, tile_index: TileIndex, tile: Tile, heading: Option<Dir>) -> Advice {
        let Some(index) = self.window.index(tile) else { return Advice::None };
        let (_, stamp) = self.chunks[index];
        let (court, local, entries) = (&atlas.courts[tile_index.chunk()], tile_index.local(), self.entries(index));
        let Some(mut entry) = court.best_gate(local, nearness(local, heading)) else { return Advice::None };
        let is_stale = stamp != atlas.stamps[tile_index.chunk()] || entries.len() != court.gates.all.len();
        let (old_gates, exits) = (&self.gates[entries.clone()], &self.exits[entries.clone()]);
        if is_stale {
            let now = court.gates.all[entry];
            let Some(old) = (0..exits.len()).min_by_key(|&old| unlikeness(old_gates[old], now)) else {
                return Advice::None;
            };
            entry = old;
        }
        match exits[entry] {
            NO_EXIT => Advice::None,
            THERE => Advice::There,
            exit if is_stale => (court.best_gate(local, |gate| unlikeness(gate, old_gates[usize::from(exit)])))
                .map_or(Advice::None, |gate| Advice::Exit { gate, is_stale }),
            exit => {
                let gate = spread(court, entry, exits, &self.costs[entries], tile_index).unwrap_or(exit.into());
                // A wall within the chunk can cut the exit off and leave the gates as they were.
                if court.walks_from(entry)[gate] == FAR { Advice::None } else { Advice::Exit { gate, is_stale } }
            }
        }
    }
}

/// Scores the gates by which an agent may have come to the tile `local`. The lowest is the likeliest.
#[inline(always)]
fn nearness(local: usize, heading: Option<Dir>) -> impl Fn(Gate) -> u32 {
    let came_by = move |gate: Gate| match (gate.side, heading) {
        (Some(side), Some(heading)) => heading.parts().contains(&side.opposite()),
        (side, heading) => side == heading,
    };
    move |gate| 2 * gate.manhattan_from(local) + u32::from(!came_by(gate))
}

/// One of the exits that get nearer and are about as good as the best. Which one depends on the tile, so that a stream
/// fans out and does not run from gate to gate in one line.
fn spread(court: &Court, entry: usize, exits: &[u16], costs: &[u32], tile_index: TileIndex) -> Option<usize> {
    let (dice, slack) = (hash::mix(tile_index.0.into()), court.slack);
    let gates = (0..).zip(exits).zip(costs.iter().zip(court.walks_from(entry)));
    let scores = gates.map(|((gate, &exit), (&cost, &walk))| {
        let is_way = (exit == gate) & ((cost < costs[entry]) | (usize::from(gate) == entry)) & (walk != FAR);
        let chance = (u32::from(dice.rotate_left(u32::from(gate) * 7) as u8) * slack) >> 8;
        if is_way { u64::from(cost + walk.saturating_add(chance).min(FAR)) << 16 | u64::from(gate) } else { u64::MAX }
    });
    scores.min().filter(|&score| score != u64::MAX).map(|score| usize::from(score as u16))
}

fn unlikeness(a: Gate, b: Gate) -> u32 {
    a.manhattan_from(b.middle()) + if a.side == b.side { 0 } else { 2 * SIDE as u32 }
}
