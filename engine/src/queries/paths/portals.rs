//! A chunk's portals, and the ways between them.
//!
//! A portal is the end of a link, or a crossing to the next chunk. The two chunks at a border choose its crossings from
//! the same tiles by the same rule, so each can be built without the other's tables. That choice decides the results of
//! `fast`.

use super::frontier::{NodeKey, Via};
use super::line::{LegOrder, legs};
use super::padded_chunk::PaddedChunk;
use super::tree::{ShortestPathTree, TreeBuilder, UNREACHED, coarse_cost, neighbour};
use crate::Tile;
use crate::base::direction::{Dir, Dirs, Moves, set_bits};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};
use crate::world::nav::{Nav, NavChunk};

/// Fences can make each tile of a border an opening of its own.
const MOST_CROSSINGS: usize = CHUNK_SIDE;

/// Each chunk has a block of node keys for the crossings to its east and south, and one for its link ends.
pub(super) const BLOCKS_PER_CHUNK: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct PathPortal {
    /// The portal's tile in this chunk.
    pub local: u16,
    /// The tile that passing it leads to, and the kind of that move.
    pub beyond: TileIndex,
    pub via: Via,
    /// Its node in the coarse search. Both sides of a crossing share one.
    pub key: NodeKey,
    /// The coarse cost from `local` to `beyond`, unless a fence bars that.
    pub crossing_cost: Option<u16>,
}

pub(super) fn link_end_key(tile_index: TileIndex) -> NodeKey {
    let block = (tile_index.chunk() * BLOCKS_PER_CHUNK + 1) as u32;
    NodeKey { block, block_len: CHUNK_TILES as u16, offset: tile_index.local() as u16 }
}

#[derive(Debug)]
pub(super) struct PathPortals {
    pub all: Box<[PathPortal]>,
    /// A row for each portal, with the coarse cost from its tile to each portal's tile.
    costs: Box<[u32]>,
    /// One for each portal, or none if the chunk is open and even all over, where straight lines serve.
    trees: Box<[ShortestPathTree]>,
    moves: Moves,
}

impl PathPortals {
    pub fn new(nav: &Nav, chunk: usize) -> PathPortals {
        let (own, around) = (nav.chunk(chunk), PaddedChunk::new(nav, chunk));
        let link_ends = (0..CHUNK_SIDE)
            .flat_map(|y| set_bits((own.link_ends[y] & own.open[y]).into()).map(move |x| y * CHUNK_SIDE + x))
            .map(|local| TileIndex::new(chunk, local))
            .map(|end| PathPortal {
                local: end.local() as u16,
                beyond: end,
                via: Via::WithinChunk,
                key: link_end_key(end),
                crossing_cost: Some(0),
            });
        let crossings = Dirs::STRAIGHT.iter().flat_map(|side| crossings(nav, &around, chunk, side));
        let all: Box<[PathPortal]> = crossings.chain(link_ends).collect();

        let (count, moves) = (all.len(), nav.grid.moves);
        let (mut costs, mut trees) = (vec![UNREACHED; count * count], Vec::new());
        let first = around.at(0);
        let is_plain = first.is_open()
            && !first.is_obstacle
            && !first.is_fenced
            && (0..CHUNK_TILES).all(|local| around.at(local) == first);
        let mut builder = (!is_plain).then(|| TreeBuilder::new(own));
        for (column, to) in all.iter().enumerate() {
            let cells = costs[column..].iter_mut().step_by(count).zip(&all);
            if let Some(builder) = &mut builder {
                let (tree, to_root) = builder.build(to.local.into());
                cells.for_each(|(cost, from)| *cost = to_root[usize::from(from.local)]);
                trees.push(tree);
            } else {
                let leg_cost = |(dir, steps): (Dir, u32)| steps * coarse_cost(first.slowness, dir);
                let line_cost = |from: &PathPortal| line(moves, from.local.into(), to.local.into()).map(leg_cost);
                cells.for_each(|(cost, from)| *cost = line_cost(from).iter().sum());
            }
        }
        PathPortals { all, costs: costs.into(), trees: trees.into(), moves }
    }

    /// The index of a portal on `tile_index`, which must have one.
    #[inline]
    pub fn index_of(&self, tile_index: TileIndex) -> usize {
        self.all
            .iter()
            .position(|portal| usize::from(portal.local) == tile_index.local())
            .expect("the tile has a portal")
    }

    #[inline]
    pub fn costs_from(&self, portal: usize) -> &[u32] {
        &self.costs[portal * self.all.len()..][..self.all.len()]
    }

    /// Gives `visit` each step from `from` to a portal and the tile that it starts on. Says whether there is a way.
    #[inline]
    pub fn follow(&self, from: TileIndex, portal: usize, mut visit: impl FnMut(usize, Dir)) -> bool {
        let (mut local, root) = (from.local(), usize::from(self.all[portal].local));
        let mut take = |local: &mut usize, dir: Dir| {
            visit(*local, dir);
            *local = neighbour(*local, dir);
        };
        if let Some(tree) = self.trees.get(portal) {
            while let Some(dir) = tree.step(local) {
                take(&mut local, dir);
            }
        } else {
            for (dir, steps) in line(self.moves, local, root) {
                (0..steps).for_each(|_| take(&mut local, dir));
            }
        }
        local == root
    }

    /// The coarse cost from any tile to a portal's.
    pub fn cost_to(&self, chunk: &NavChunk, from: TileIndex, portal: usize) -> u32 {
        let mut cost = 0;
        let add = |local, dir| cost += coarse_cost(chunk.slowness(neighbour(local, dir)), dir);
        if self.follow(from, portal, add) { cost } else { UNREACHED }
    }

    pub fn bytes(&self) -> usize {
        size_of::<PathPortals>() + size_of_val(&*self.all) + size_of_val(&*self.costs) + size_of_val(&*self.trees)
    }
}

fn line(moves: Moves, from: usize, to: usize) -> [(Dir, u32); 2] {
    let tile = |local: usize| Tile::new((local % CHUNK_SIDE) as i32, (local / CHUNK_SIDE) as i32, 0);
    legs(moves, tile(from), tile(to), LegOrder::LeadFirst)
}

/// The crossings of one border: in each opening the cheapest, and of those the most central.
///
/// More would slow the search, and gain little that straightening does not.
fn crossings(nav: &Nav, around: &PaddedChunk, chunk: usize, side: Dir) -> Vec<PathPortal> {
    let own = nav.chunk(chunk);
    let both_costs =
        |local: usize| u16::from(around.at(local).slowness) + u16::from(around.beside(local, side).slowness);

    let chosen = own.openings(side).filter_map(|opening| {
        let middle = opening.start + opening.len() / 2;
        let best =
            opening.min_by_key(|&along| (both_costs(NavChunk::border_tile(side, along)), along.abs_diff(middle)));
        Some(NavChunk::border_tile(side, best?))
    });
    let portal = |(ordinal, local): (usize, usize)| {
        let beyond = nav.grid.step(TileIndex::new(chunk, local), side);
        let key = NodeKey {
            block: (chunk.min(beyond.chunk()) * BLOCKS_PER_CHUNK) as u32,
            block_len: 2 * MOST_CROSSINGS as u16,
            offset: (side.index() % 2 * MOST_CROSSINGS + ordinal) as u16,
        };
        let cost = coarse_cost(around.beside(local, side).slowness, side) as u16;
        let crossing_cost = Dirs(own.ways[local]).has(side).then_some(cost);
        PathPortal { local: local as u16, beyond, via: Via::Step(side), key, crossing_cost }
    };
    chosen.enumerate().map(portal).collect()
}
