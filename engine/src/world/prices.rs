//! One published version of the prices.

use std::sync::{Arc, OnceLock};

use throng_shaders::congestion::{PricePage, price_sum};
use throng_shaders::distance::FREE;

use crate::base::codec::{Decoded, Reader, Writer};
use crate::base::grid::{Grid, TileIndex};
use crate::base::hash;

/// What routes pay to enter a tile with each heading, beyond its terrain, in twelfths of a step.
///
/// A diagonal step pays the mean of its two parts, times √2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TilePrices {
    /// Heading towards greater x.
    pub east: u8,
    /// Heading towards greater y.
    pub south: u8,
    /// Heading towards lesser x.
    pub west: u8,
    /// Heading towards lesser y.
    pub north: u8,
}

impl TilePrices {
    pub(crate) fn new([east, south, west, north]: [u8; 4]) -> TilePrices {
        TilePrices { east, south, west, north }
    }
}

/// For each tile, what entering it with each straight heading costs beyond its terrain, in twelfths of a step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prices {
    /// Counts the versions that differed from the one before.
    pub version: u64,
    /// By chunk, an index into `pages` if it has any price. Empty if none has.
    pub page_of: Vec<Option<u32>>,
    /// A GPU identifies its resident copy of the pages by this `Arc`.
    pub pages: Arc<Vec<PricePage>>,
    /// Of each page.
    pub sums: Vec<u32>,
    pub hash: OnceLock<u64>,
    /// `page_of` as a game's shader reads it, made when one first does.
    #[cfg(feature = "gpu")]
    pub page_table: OnceLock<Arc<Vec<u32>>>,
}

impl Prices {
    /// A chunk's prices, unless all are zero.
    #[inline]
    pub fn page(&self, chunk: usize) -> Option<&PricePage> {
        self.index(chunk).map(|page| &self.pages[page as usize])
    }

    /// Where they are in `pages`.
    #[inline]
    pub fn index(&self, chunk: usize) -> Option<u32> {
        self.page_of.get(chunk).copied().flatten()
    }

    #[inline]
    pub fn at(&self, tile_index: TileIndex) -> [u8; 4] {
        self.page(tile_index.chunk()).unwrap_or(&FREE)[tile_index.local()]
    }

    /// The sum of all prices in a chunk.
    pub fn sum(&self, chunk: usize) -> u32 {
        self.index(chunk).map_or(0, |page| self.sums[page as usize])
    }

    pub fn is_free(&self) -> bool {
        self.page_of.iter().all(Option::is_none)
    }

    pub fn write(&self, out: &mut Writer) {
        let priced = || (0..self.page_of.len()).filter_map(|chunk| Some((chunk, self.page(chunk)?)));
        out.put(&(self.version, priced().map(|(chunk, _)| chunk).collect::<Vec<_>>()));
        priced().for_each(|(_, page)| out.raw(page));
    }

    pub fn read(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Prices> {
        let (version, chunks, mut page_of) = (input.counter()?, input.chunks(grid)?, vec![None; grid.chunk_count()]);
        (0..).zip(&chunks).for_each(|(page, &chunk)| page_of[chunk] = Some(page));
        let pages = Arc::new(input.raw_vec(chunks.len())?);
        Ok(Prices { version, page_of, sums: pages.iter().map(price_sum).collect(), pages, ..Prices::default() })
    }

    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| {
            let page_hash = |chunk| Some(hash::page(chunk, self.page(chunk)?.as_flattened()));
            hash::unordered((0..self.page_of.len()).filter_map(page_hash))
        })
    }
}
