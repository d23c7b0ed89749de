//! A ready-made domain, for a caller that has no chunks of its own.

use std::array;
use std::sync::Arc;

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES, Dir};

use super::{FloodChunk, FloodDomain, FloodLink, FloodNode};
use crate::congestion::PricePage;

/// A rectangle of tiles, whose pages are numbered by row, then column. Clones share their terrain and prices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RectDomain {
    columns: usize,
    has_diagonals: bool,
    pub(crate) chunks: Vec<Arc<RectChunk>>,
    prices: Arc<Vec<PricePage>>,
    /// By the page that they end in.
    links: Vec<FloodLink>,
}

/// The terrain of one page of a [`RectDomain`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RectChunk {
    ways: [u8; CHUNK_TILES],
    ways_in: Option<[u8; CHUNK_TILES]>,
    weights: [u16; CHUNK_TILES],
}

impl RectDomain {
    /// `weight` gives the even cost of a step onto each tile that is open. A diagonal cuts no corner.
    pub fn new(width: usize, height: usize, has_diagonals: bool, weight: impl Fn(usize, usize) -> Option<u16>) -> Self {
        let [columns, rows] = [width, height].map(|side| side.div_ceil(CHUNK_SIDE));
        let weight_at = |(x, y): (usize, usize), (dx, dy): (i32, i32)| {
            let (x, y) = (x.wrapping_add_signed(dx as isize), y.wrapping_add_signed(dy as isize));
            (x < width && y < height).then(|| weight(x, y)).flatten()
        };
        let ways = |tile| {
            let is_clear = |offset| weight_at(tile, offset).is_some();
            let leads = |(dx, dy)| [(0, 0), (dx, 0), (0, dy), (dx, dy)].into_iter().all(is_clear);
            (0..if has_diagonals { 8 } else { 4 }).map(|dir| u8::from(leads(Dir::new(dir).offset())) << dir).sum()
        };
        let chunk = |page: usize| {
            let (left, top) = (page % columns * CHUNK_SIDE, page / columns * CHUNK_SIDE);
            let tile = |local| (left + local % CHUNK_SIDE, top + local / CHUNK_SIDE);
            let weights = array::from_fn(|local| weight_at(tile(local), (0, 0)).unwrap_or(0));
            Arc::new(RectChunk { ways: array::from_fn(|local| ways(tile(local))), ways_in: None, weights })
        };
        let chunks = (0..columns * rows).map(chunk).collect();
        Self { columns, has_diagonals, chunks, prices: Arc::default(), links: Vec::new() }
    }

    /// The same with prices for its first pages. The others are free.
    #[must_use]
    pub fn with_prices(self, prices: Arc<Vec<PricePage>>) -> Self {
        Self { prices, ..self }
    }

    /// The same with these links.
    ///
    /// # Panics
    ///
    /// If a link is not within the rectangle.
    #[must_use]
    pub fn with_links(self, mut links: Vec<FloodLink>) -> Self {
        let is_within = |link: &FloodLink| link.start.max(link.end).page() < self.chunks.len();
        assert!(links.iter().all(is_within), "a link leaves the rectangle");
        links.sort_by_key(|link| link.end.page());
        Self { links, ..self }
    }

    /// The same without the steps that are fenced, given the x and y of the tile that a step leaves.
    #[must_use]
    pub fn with_fences(mut self, is_fenced: impl Fn(usize, usize, Dir) -> bool) -> Self {
        for (page, chunk) in self.chunks.iter_mut().map(Arc::make_mut).enumerate() {
            let (left, top) = (page % self.columns * CHUNK_SIDE, page / self.columns * CHUNK_SIDE);
            let mut ways_in = chunk.ways_in.unwrap_or(chunk.ways);
            for (local, dir) in (0..CHUNK_TILES).flat_map(|local| (0..8).map(move |dir| (local, Dir::new(dir)))) {
                let (x, y, (dx, dy)) = (left + local % CHUNK_SIDE, top + local / CHUNK_SIDE, dir.offset());
                let beside = x.checked_add_signed(dx as isize).zip(y.checked_add_signed(dy as isize));
                chunk.ways[local] &= !(u8::from(is_fenced(x, y, dir)) << dir.index());
                ways_in[local] &=
                    !(u8::from(beside.is_some_and(|(x, y)| is_fenced(x, y, dir.opposite()))) << dir.index());
            }
            chunk.ways_in = Some(ways_in).filter(|ways_in| *ways_in != chunk.ways);
        }
        self
    }

    /// The node of a tile.
    pub fn node(&self, x: usize, y: usize) -> FloodNode {
        FloodNode::new(y / CHUNK_SIDE * self.columns + x / CHUNK_SIDE, y % CHUNK_SIDE * CHUNK_SIDE + x % CHUNK_SIDE)
    }
}

impl FloodChunk for RectChunk {
    fn ways(&self) -> &[u8; CHUNK_TILES] {
        &self.ways
    }

    fn ways_in(&self) -> Option<&[u8; CHUNK_TILES]> {
        self.ways_in.as_ref()
    }

    fn weights(&self) -> &[u16; CHUNK_TILES] {
        &self.weights
    }
}

impl FloodDomain for RectDomain {
    type Chunk = RectChunk;

    fn has_diagonals(&self) -> bool {
        self.has_diagonals
    }

    fn page_count(&self) -> usize {
        self.chunks.len()
    }

    fn chunk(&self, page: usize) -> &Arc<RectChunk> {
        &self.chunks[page]
    }

    fn price_list(&self) -> &Arc<Vec<PricePage>> {
        &self.prices
    }

    fn price_index(&self, page: usize) -> Option<u32> {
        (page < self.prices.len()).then_some(page as u32)
    }

    fn neighbour(&self, page: usize, (dx, dy): (i32, i32)) -> Option<usize> {
        let column = (page % self.columns).checked_add_signed(dx as isize).filter(|&column| column < self.columns)?;
        let row = (page / self.columns).checked_add_signed(dy as isize)?;
        Some(row * self.columns + column).filter(|&page| page < self.chunks.len())
    }

    fn links_into(&self, page: usize) -> impl Iterator<Item = FloodLink> {
        let first = self.links.partition_point(|link| link.end.page() < page);
        self.links[first..].iter().copied().take_while(move |link| link.end.page() == page)
    }
}
