//! A chunk's gates, and the ways between them.
//!
//! A gate is the end of a link, or a crossing to the next chunk. The two chunks at a border choose its crossings from
//! the same tiles by the same rule, so each can be built without the other's tables.

use super::frontier::{Slot, Via};
use super::surroundings::Surroundings;
use super::tree::{Nursery, Tree, UNREACHED, coarse_cost, neighbour};
use super::walk::{Order, legs};
use crate::Tile;
use crate::base::direction::{Dir, Dirs, Moves, set_bits};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};
use crate::world::nav::{Nav, NavChunk};

/// Openings have a wall between them, so a border has at most this many crossings.
const MOST_CROSSINGS: usize = CHUNK_SIDE / 2;

/// Each chunk has a block of slots for the crossings to its east and south, and one for its link ends.
pub(super) const BLOCKS_PER_CHUNK: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    /// The gate's tile in this chunk.
    pub local: u16,
    /// Where one stands after passing it, and how one got there.
    pub beyond: TileIndex,
    pub via: Via,
    /// Both sides of a crossing share one.
    pub slot: Slot,
    /// The coarse cost from `local` to `beyond`.
    pub toll: u16,
}

pub(super) fn link_end_slot(tile_index: TileIndex) -> Slot {
    let block = (tile_index.chunk() * BLOCKS_PER_CHUNK + 1) as u32;
    Slot { block, block_len: CHUNK_TILES as u16, offset: tile_index.local() as u16 }
}

#[derive(Debug)]
pub(super) struct Gates {
    pub all: Box<[Gate]>,
    /// A row for each gate, with the coarse cost from its tile to each gate's tile.
    costs: Box<[u32]>,
    /// One for each gate, or none if the chunk is open and even all over, where lines serve.
    trees: Box<[Tree]>,
    moves: Moves,
}

impl Gates {
    pub fn new(nav: &Nav, chunk: usize) -> Gates {
        let (own, around) = (nav.chunk(chunk), Surroundings::new(nav, chunk));
        let link_ends = (0..CHUNK_SIDE)
            .flat_map(|y| set_bits((own.link_ends[y] & own.open[y]).into()).map(move |x| y * CHUNK_SIDE + x))
            .map(|local| TileIndex::new(chunk, local))
            .map(|end| Gate {
                local: end.local() as u16,
                beyond: end,
                via: Via::Stroll,
                slot: link_end_slot(end),
                toll: 0,
            });
        let crossings = Dirs::STRAIGHT.iter().flat_map(|side| crossings(nav, &around, chunk, side));
        let all: Box<[Gate]> = crossings.chain(link_ends).collect();

        let (count, moves) = (all.len(), nav.grid.moves);
        let (mut costs, mut trees) = (vec![UNREACHED; count * count], Vec::new());
        let first = around.at(0);
        let is_plain = first.is_open() && !first.is_obstacle && (0..CHUNK_TILES).all(|local| around.at(local) == first);
        let mut nursery = (!is_plain).then(|| Nursery::new(own));
        for (column, to) in all.iter().enumerate() {
            let cells = costs[column..].iter_mut().step_by(count).zip(&all);
            if let Some(nursery) = &mut nursery {
                let (tree, to_root) = nursery.grow(to.local.into());
                cells.for_each(|(cost, from)| *cost = to_root[usize::from(from.local)]);
                trees.push(tree);
            } else {
                let leg_cost = |(dir, steps): (Dir, u32)| steps * coarse_cost(first.slowness, dir);
                let line_cost = |from: &Gate| line(moves, from.local.into(), to.local.into()).map(leg_cost);
                cells.for_each(|(cost, from)| *cost = line_cost(from).iter().sum());
            }
        }
        Gates { all, costs: costs.into(), trees: trees.into(), moves }
    }

    /// The index of a gate on `tile_index`, which must have one.
    #[inline]
    pub fn index_of(&self, tile_index: TileIndex) -> usize {
        self.all.iter().position(|gate| usize::from(gate.local) == tile_index.local()).expect("the tile has a gate")
    }

    #[inline]
    pub fn costs_from(&self, gate: usize) -> &[u32] {
        &self.costs[gate * self.all.len()..][..self.all.len()]
    }

    /// Gives `visit` each step from `from` to a gate and the tile that it starts on. Says whether there is a way.
    #[inline]
    pub fn follow(&self, from: TileIndex, gate: usize, mut visit: impl FnMut(usize, Dir)) -> bool {
        let (mut local, root) = (from.local(), usize::from(self.all[gate].local));
        let mut take = |local: &mut usize, dir: Dir| {
            visit(*local, dir);
            *local = neighbour(*local, dir);
        };
        if let Some(tree) = self.trees.get(gate) {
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

    /// The coarse cost from any tile to a gate's.
    pub fn cost_to(&self, chunk: &NavChunk, from: TileIndex, gate: usize) -> u32 {
        let mut cost = 0;
        let add = |local, dir| cost += coarse_cost(chunk.slowness[neighbour(local, dir)], dir);
        if self.follow(from, gate, add) { cost } else { UNREACHED }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Gates>() + size_of_val(&*self.all) + size_of_val(&*self.costs) + size_of_val(&*self.trees)
    }
}

fn line(moves: Moves, from: usize, to: usize) -> [(Dir, u32); 2] {
    let tile = |local: usize| Tile::new((local % CHUNK_SIDE) as i32, (local / CHUNK_SIDE) as i32, 0);
    legs(moves, tile(from), tile(to), Order::LeadFirst)
}

/// The crossings of one border: in each opening the cheapest, and of those the most central.
///
/// More would slow the search, and gain little that straightening does not.
fn crossings(nav: &Nav, around: &Surroundings, chunk: usize, side: Dir) -> Vec<Gate> {
    let last = CHUNK_SIDE - 1;
    let (first, stride) = [(last, CHUNK_SIDE), (last * CHUNK_SIDE, 1), (0, CHUNK_SIDE), (0, 1)][side.index()];
    let border: [usize; CHUNK_SIDE] = std::array::from_fn(|along| first + along * stride);
    let is_passable = |local: usize| around.at(local).is_open() && around.beside(local, side).is_open();
    let both_costs =
        |local: usize| u16::from(around.at(local).slowness) + u16::from(around.beside(local, side).slowness);

    let chosen = border.split(|&local| !is_passable(local)).filter_map(|tiles| {
        let best = (0..tiles.len()).min_by_key(|&index| (both_costs(tiles[index]), index.abs_diff(tiles.len() / 2)));
        Some(tiles[best?])
    });
    let gate = |(ordinal, local): (usize, usize)| {
        let beyond = nav.grid.step(TileIndex::new(chunk, local), side);
        let slot = Slot {
            block: (chunk.min(beyond.chunk()) * BLOCKS_PER_CHUNK) as u32,
            block_len: 2 * MOST_CROSSINGS as u16,
            offset: (side.index() % 2 * MOST_CROSSINGS + ordinal) as u16,
        };
        let toll = coarse_cost(around.beside(local, side).slowness, side) as u16;
        Gate { local: local as u16, beyond, via: Via::Step(side), slot, toll }
    };
    chosen.enumerate().map(gate).collect()
}
