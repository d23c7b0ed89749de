//! What a flood reads. The caller lends its own chunks, so nothing is copied for the twin.

use std::fmt::Debug;
use std::sync::Arc;

use super::FREE;
use crate::congestion::Prices;
use crate::{CHUNK_SIDE, CHUNK_TILES};

/// The terrain of one chunk. It must never change: a GPU keeps its copy for as long as the `Arc` lives.
pub trait Ground: Send + Sync + 'static {
    /// For each tile, a bit for each [`Dir`](super::Dir) that leads to another. Every way has a way back.
    fn ways(&self) -> &[u8; CHUNK_TILES];

    /// For each tile, the cost of a straight step onto it. All are even.
    fn weights(&self) -> &[u16; CHUNK_TILES];
}

/// The frozen part of a world that a flood covers. Its chunks are *pages*, numbered from 0.
pub trait Basin: Debug + Send + Sync {
    /// The terrain of a page.
    type Ground: Ground;

    /// Whether there are eight moves, and not four.
    fn has_diagonals(&self) -> bool;

    /// How many pages there are.
    fn page_count(&self) -> usize;

    /// A page's terrain. Pages may share one.
    fn ground(&self, page: usize) -> &Arc<Self::Ground>;

    /// All the prices. Floods that have the same `Arc` share a GPU's copy of it, and their dispatches.
    fn price_list(&self) -> &Arc<Vec<Prices>>;

    /// Where a page's prices are in the list, unless all are zero.
    fn price_index(&self, page: usize) -> Option<u32>;

    /// The other page that lies at an offset of -1, 0 or 1 chunks in x and y.
    fn beside(&self, page: usize, offset: (i32, i32)) -> Option<usize>;

    /// The links that end in a page and start in the basin.
    fn links_into(&self, page: usize) -> impl Iterator<Item = Link>;

    /// A page's prices.
    #[inline]
    fn prices(&self, page: usize) -> &Prices {
        self.price_index(page).map_or(&FREE, |index| &self.price_list()[index as usize])
    }
}

/// A tile of a basin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(pub(super) u32);

impl Node {
    /// The tile with the index `local` in a page.
    #[inline]
    pub const fn new(page: usize, local: usize) -> Node {
        Node((page * CHUNK_TILES + local) as u32)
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
pub struct Link {
    /// Where a walker takes it.
    pub start: Node,
    /// Where it comes out.
    pub end: Node,
    /// Even, like every cost.
    pub cost: u16,
}
