//! The cheapest paths from all tiles of a chunk to one of them, without leaving the chunk. They decide the results of
//! `fast`.

use std::array::from_fn;

use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::grid::{CHUNK_TILES, SIDE, TileIndex, crossing};
use crate::world::nav::NavChunk;

/// A straight step and a diagonal on ground of cost 1. These are coarse, so that any way in a chunk fits 32 bits.
pub(super) const STRAIGHT: u32 = 12;
const DIAGONAL: u32 = 17;

pub(super) const UNREACHED: u32 = u32::MAX;

/// The size of the ring of buckets: more than the costliest step spans.
const RING: usize = 512;

const NO_STEP: u8 = 8;

#[inline]
pub(super) fn coarse_cost(slowness: u8, dir: Dir) -> u32 {
    u32::from(slowness) * if dir.is_diagonal() { DIAGONAL } else { STRAIGHT }
}

/// The tile of the same chunk that lies in `dir`.
#[inline]
pub(super) fn neighbour(local: usize, dir: Dir) -> usize {
    let (dx, dy) = dir.offset();
    local.wrapping_add_signed((dx + dy * SIDE) as isize) % CHUNK_TILES
}

/// Each tile's step towards the root, as the index of a direction or `NO_STEP`. Byte `n` has tile `2n` in its low half
/// and tile `2n + 1` in its high half.
#[derive(Clone, Debug)]
pub(super) struct ShortestPathTree([u8; CHUNK_TILES / 2]);

impl ShortestPathTree {
    /// `None` on the root, and on tiles with no way to it.
    #[inline]
    pub fn step(&self, local: usize) -> Option<Dir> {
        let step = self.0[local / 2] >> (local % 2 * 4) & 0xF;
        (step != NO_STEP).then_some(Dir::new(step))
    }

    /// Each step from a tile to the root.
    pub fn steps_from(&self, mut local: usize) -> impl Iterator<Item = Dir> {
        std::iter::from_fn(move || self.step(local).inspect(|&dir| local = neighbour(local, dir)))
    }
}

/// Builds the trees of one chunk by Dial's algorithm. No step is cheaper than a bucket is wide, so buckets need no
/// order.
pub(super) struct TreeBuilder<'a> {
    chunk: &'a NavChunk,
    /// By tile, where the neighbours in the chunk lie that may step onto it.
    ways: [Dirs; CHUNK_TILES],
    /// By bucket, its newest entry. Entry 0 ends a list.
    heads: [u16; RING],
    /// Linked lists: a tile, and the entry before it in its bucket. A tile enters at most once for each neighbour.
    entries: Vec<(u16, u16)>,
}

impl<'a> TreeBuilder<'a> {
    pub fn new(chunk: &'a NavChunk) -> TreeBuilder<'a> {
        let inward: [Dirs; 16] =
            from_fn(|edges| Moves::Eight.dirs().iter().filter(|&dir| crossing(edges, dir).0 == (0, 0)).collect());
        let ways = from_fn(|local| Dirs(chunk.ways_in()[local]) & inward[TileIndex::new(0, local).edges()]);
        TreeBuilder { chunk, ways, heads: [0; RING], entries: Vec::with_capacity(2 * CHUNK_TILES) }
    }

    /// The tree, and each tile's cost to the root.
    pub fn build(&mut self, root: usize) -> (ShortestPathTree, [u32; CHUNK_TILES]) {
        let (mut costs, mut steps) = ([UNREACHED; CHUNK_TILES], [NO_STEP; CHUNK_TILES]);
        costs[root] = 0;
        self.entries.clear();
        self.entries.push((0, 0));
        self.enqueue(root, 0);
        let (mut bucket, mut taken) = (0, 1);
        while taken < self.entries.len() {
            let mut entry = std::mem::take(&mut self.heads[bucket as usize % RING]);
            while entry != 0 {
                let local;
                (local, entry) = self.entries[usize::from(entry)];
                taken += 1;
                let local = usize::from(local) % CHUNK_TILES;
                let (cost, slowness, ways) = (costs[local], self.chunk.slowness(local), self.ways[local]);
                if cost / STRAIGHT != bucket {
                    continue;
                }
                // Found without branches, as few of the eight improve and which is hard to predict.
                let improves = |dir: Dir| cost + coarse_cost(slowness, dir) < costs[neighbour(local, dir)];
                let improved = (0..8).fold(0, |dirs, index| dirs | u8::from(improves(Dir::new(index))) << index);
                for dir in (ways & Dirs(improved)).iter() {
                    let (next, cost) = (neighbour(local, dir), cost + coarse_cost(slowness, dir));
                    if std::mem::replace(&mut costs[next], cost) / STRAIGHT != cost / STRAIGHT {
                        self.enqueue(next, cost);
                    }
                    steps[next] = dir.opposite().index() as u8;
                }
            }
            bucket += 1;
        }
        (ShortestPathTree(from_fn(|pair| steps[2 * pair] | steps[2 * pair + 1] << 4)), costs)
    }

    #[inline]
    fn enqueue(&mut self, local: usize, cost: u32) {
        let head = &mut self.heads[(cost / STRAIGHT) as usize % RING];
        self.entries.push((local as u16, *head));
        *head = self.entries.len() as u16 - 1;
    }
}
