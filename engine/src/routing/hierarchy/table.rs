//! Next-hop tables: for each portal by which an agent may enter a chunk, the one by which it should leave.
//!
//! A table outlives the portal graph that it was made from, since remaking all tables after each edit would take too
//! long. It therefore keeps a copy of the portals, and where a chunk has changed it matches old ones with new ones by
//! position.

use std::ops::Range;

use throng_shaders::distance::FAR;

use super::graph::PortalGraph;
use super::portal::SectorPortal;
use super::sector::Sector;
use crate::Tile;
use crate::base::direction::Dir;
use crate::base::grid::{SIDE, TileIndex};
use crate::base::hash;
use crate::base::prefetch::prefetch_ends;
use crate::routing::flow_field::LinkChoices;
use crate::routing::window::ChunkWindow;

/// What a table says to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NextHop {
    /// The table does not reach the agent's tile.
    Unknown,
    /// The agent is in the piece that the table leads to.
    Arrived,
    Exit {
        portal: usize,
        /// The chunk has changed since the table was made, so this is a guess.
        is_stale: bool,
    },
}

/// It has a *row* for each portal in its window, chunk after chunk.
#[derive(Clone, Debug)]
pub(crate) struct DistrictTable {
    pub window: ChunkWindow,
    /// By [`ChunkWindow::index`], the chunk's first row and its stamp in the graph. One more marks the end of the rows.
    pub chunks: Vec<(u32, u16)>,
    /// By row, the index within the chunk of the portal to leave by, or one of the two constants.
    pub exits: Vec<u16>,
    /// By row, what the rest of the way costs, or [`FAR`] if that is less.
    pub costs: Vec<u32>,
    /// By row, the portal as it was when the table was made.
    pub portals: Vec<SectorPortal>,
    pub links: LinkChoices,
    pub graph_version: u64,
    pub nav_version: u64,
}

impl DistrictTable {
    /// The exit of a portal that does not lead to the piece.
    pub(super) const NO_EXIT: u16 = u16::MAX;
    /// The exit of a portal of the piece. No index is as high.
    pub const ARRIVED: u16 = u16::MAX - 1;

    pub fn bytes(&self) -> u64 {
        // Results depend on it, so it must not come from the platform's layout.
        self.chunks.len() as u64 * 8 + self.exits.len() as u64 * 11
    }

    /// The rows of the chunk with this index in the window.
    #[inline]
    pub fn rows(&self, index: usize) -> Range<usize> {
        self.chunks[index].0 as usize..self.chunks[index + 1].0 as usize
    }

    /// Where an agent on `tile_index`, which is `tile`, should leave its chunk. Its `heading` hints at the portal that
    /// it came in by.
    pub fn next_hop(&self, graph: &PortalGraph, tile_index: TileIndex, tile: Tile, heading: Option<Dir>) -> NextHop {
        let Some(index) = self.window.index(tile) else { return NextHop::Unknown };
        let (_, stamp) = self.chunks[index];
        let slot = graph.slot(tile_index.chunk());
        let (sector, local, rows) = (graph.sector_in(slot), tile_index.local(), self.rows(index));
        let is_stale = stamp != slot.stamp || rows.len() != sector.portals.all.len();
        let downstream =
            || (sector.has_fences() && !is_stale).then(|| cheapest_exit(sector, local, &self.costs[rows.clone()]))?;
        let Some(mut entry) = sector.best_reachable_portal(local, entry_score(local, heading)).or_else(downstream)
        else {
            return NextHop::Unknown;
        };
        let (old_portals, exits) = (&self.portals[rows.clone()], &self.exits[rows.clone()]);
        if is_stale {
            let now = sector.portals.all[entry];
            let Some(old) = (0..exits.len()).min_by_key(|&old| mismatch(old_portals[old], now)) else {
                return NextHop::Unknown;
            };
            entry = old;
        }
        match exits[entry] {
            DistrictTable::NO_EXIT => NextHop::Unknown,
            DistrictTable::ARRIVED => NextHop::Arrived,
            exit if is_stale => (sector
                .best_reachable_portal(local, |now| mismatch(now, old_portals[usize::from(exit)])))
            .map_or(NextHop::Unknown, |portal| NextHop::Exit { portal, is_stale }),
            exit => {
                let portal = fan_out(sector, entry, exits, &self.costs[rows], tile_index).unwrap_or(exit.into());
                // A new wall within the chunk can cut the exit off and leave the portals as they were.
                if sector.walks_from(entry)[portal] == FAR {
                    NextHop::Unknown
                } else {
                    NextHop::Exit { portal, is_stale }
                }
            }
        }
    }

    /// Starts loading what [`next_hop`](Self::next_hop) is likely to read in the chunk with this index in the window.
    #[inline]
    pub fn prefetch_next_hop(&self, sector: &Sector, index: usize, local: usize, heading: Option<Dir>) {
        let rows = self.rows(index);
        prefetch_ends(&self.exits[rows.clone()]);
        prefetch_ends(&self.costs[rows]);
        if let Some(entry) = sector.best_portal(entry_score(local, heading)) {
            prefetch_ends(sector.walks_from(entry));
        }
    }
}

/// Scores the portals by which an agent may have come to the tile `local`. The nearest is lowest, and the lowest bit
/// breaks ties for one that fits the heading.
#[inline(always)]
fn entry_score(local: usize, heading: Option<Dir>) -> impl Fn(SectorPortal) -> u32 {
    let fits_heading = move |portal: SectorPortal| match (portal.side, heading) {
        (Some(side), Some(heading)) => heading.parts().contains(&side.opposite()),
        (side, heading) => side == heading,
    };
    move |portal| 2 * portal.manhattan_from(local) + u32::from(!fits_heading(portal))
}

/// For a tile to which no way leads back from any portal that it reaches, the one of those with the cheapest way on.
#[cold]
fn cheapest_exit(sector: &Sector, local: usize, costs: &[u32]) -> Option<usize> {
    let walks = sector.walks_from_tile(local);
    let leads_on = |&portal: &usize| walks[portal] != FAR && costs[portal] != FAR;
    (0..costs.len()).filter(leads_on).min_by_key(|&portal| walks[portal] + costs[portal])
}

/// One of the exits that get nearer and are within the sector's slack of the best. Each gets a handicap from a hash of
/// the tile, so that a stream of agents fans out and does not run from portal to portal in one line.
///
/// The lowest score wins:
///
/// ```text
///  63                                        16 15             0
/// | rest of the way + walk to exit + handicap  | portal's index |
/// ```
fn fan_out(sector: &Sector, entry: usize, exits: &[u16], costs: &[u32], tile_index: TileIndex) -> Option<usize> {
    let (random, slack) = (hash::mix(tile_index.0.into()), sector.slack);
    let portals = (0..).zip(exits).zip(costs.iter().zip(sector.walks_from(entry)));
    let scores = portals.map(|((portal, &exit), (&cost, &walk))| {
        let is_way = (exit == portal) & ((cost < costs[entry]) | (usize::from(portal) == entry)) & (walk != FAR);
        // An odd rotation gives each of 64 portals another byte of the hash.
        let handicap = (u32::from(random.rotate_left(u32::from(portal) * 7) as u8) * slack) >> 8;
        let total = || cost + walk.saturating_add(handicap).min(FAR);
        if is_way { u64::from(total()) << 16 | u64::from(portal) } else { u64::MAX }
    });
    scores.min().filter(|&score| score != u64::MAX).map(|score| usize::from(score as u16))
}

/// How far apart two portals of one chunk are. Being on different sides counts for more than any distance within it.
fn mismatch(a: SectorPortal, b: SectorPortal) -> u32 {
    a.manhattan_from(b.middle()) + if a.side == b.side { 0 } else { 2 * SIDE as u32 }
}
