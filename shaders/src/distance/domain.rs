//! What a flood reads. The caller lends its own chunks, so the CPU copies nothing.

use std::fmt::Debug;
use std::sync::Arc;

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use crate::congestion::PricePage;

/// The prices of a chunk without traffic.
pub static FREE: PricePage = [[0; 4]; CHUNK_TILES];

/// The terrain of one chunk. It must never change: a GPU keeps its copy for as long as the `Arc` lives.
pub trait FloodChunk: Send + Sync + 'static {
    /// For each tile, a bit for each [`Dir`](throng_primitives::Dir) in which a step can be taken.
    fn ways(&self) -> &[u8; CHUNK_TILES];

    /// For each tile, a bit for each direction in which a neighbour lies that can step onto it. None if those are its
    /// [`ways`](Self::ways), since each step can also be taken back.
    fn ways_in(&self) -> Option<&[u8; CHUNK_TILES]>;

    /// For each tile, the cost of a straight step onto it. All are even.
    fn weights(&self) -> &[u16; CHUNK_TILES];
}

/// The frozen part of a world that a flood covers. Its chunks are *pages*, numbered from 0.
pub trait FloodDomain: Debug + Send + Sync {
    /// The terrain of a page.
    type Chunk: FloodChunk;

    /// Whether there are eight moves, and not four.
    fn has_diagonals(&self) -> bool;

    /// How many pages there are.
    fn page_count(&self) -> usize;

    /// A page's terrain. Pages may share one.
    fn chunk(&self, page: usize) -> &Arc<Self::Chunk>;

    /// All the prices. Floods that have the same `Arc` share a GPU's copy of it, and their dispatches.
    fn price_list(&self) -> &Arc<Vec<PricePage>>;

    /// Where a page's prices are in the list, unless all are zero.
    fn price_index(&self, page: usize) -> Option<u32>;

    /// The other page that lies at an offset of -1, 0 or 1 chunks in x and y.
    fn neighbour(&self, page: usize, offset: (i32, i32)) -> Option<usize>;

    /// The links that end in a page and start in the domain.
    fn links_into(&self, page: usize) -> impl Iterator<Item = FloodLink>;

    /// A page's prices.
    #[inline]
    fn prices(&self, page: usize) -> &PricePage {
        self.price_index(page).map_or(&FREE, |index| &self.price_list()[index as usize])
    }
}

/// A tile of a domain.
///
/// ```text
///  31        10 9     5 4     0
/// |    page    |   y   |   x   |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FloodNode(pub(super) u32);

impl FloodNode {
    /// The tile with the index `local` in a page.
    #[inline]
    pub const fn new(page: usize, local: usize) -> FloodNode {
        FloodNode((page * CHUNK_TILES + local) as u32)
    }

    /// Its page.
    #[inline]
    pub const fn page(self) -> usize {
        self.0 as usize / CHUNK_TILES
    }

    /// Its index in the page.
    #[inline]
    pub const fn local(self) -> usize {
        self.0 as usize % CHUNK_TILES
    }

    #[inline]
    pub(super) const fn x(self) -> usize {
        self.local() % CHUNK_SIDE
    }

    #[inline]
    pub(super) const fn y(self) -> usize {
        self.local() / CHUNK_SIDE
    }
}

/// A one-way step between any two tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloodLink {
    /// Where a walker takes it.
    pub start: FloodNode,
    /// Where it comes out.
    pub end: FloodNode,
    /// Even, like every cost.
    pub cost: u16,
}
