//! One published version of the prices.

use std::sync::OnceLock;

use throng_shaders::congestion::Prices as PricePage;

use crate::codec::{Decoded, Reader, Writer};
use crate::direction::Dir;
use crate::grid::{CHUNK_TILES, Grid, Spot};
use crate::hash;
use crate::nav::diagonal_cost;

/// The prices of a chunk without traffic.
pub(crate) static FREE: PricePage = [[0; 4]; CHUNK_TILES];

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
    pub pages: Vec<PricePage>,
    pub hash: OnceLock<u64>,
}

impl Prices {
    /// A chunk's prices, unless all are zero.
    #[inline]
    pub fn page(&self, chunk: usize) -> Option<&PricePage> {
        self.page_of.get(chunk).copied().flatten().map(|page| &self.pages[page as usize])
    }

    #[inline]
    pub fn at(&self, spot: Spot) -> [u8; 4] {
        self.page(spot.chunk()).unwrap_or(&FREE)[spot.local()]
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
        Ok(Prices { version, page_of, pages: input.raw_vec(chunks.len())?, hash: OnceLock::new() })
    }

    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| {
            let page_hash = |chunk| Some(hash::words([chunk as u64, hash::bytes(self.page(chunk)?.as_flattened())]));
            hash::unordered((0..self.page_of.len()).filter_map(page_hash))
        })
    }
}

/// The routing cost of a step in `dir` onto a tile with this weight and these prices.
#[inline(always)]
pub(crate) fn step_cost(weight: u16, prices: [u8; 4], dir: Dir) -> u32 {
    packed_step_cost(weight, u32::from_le_bytes(prices), dir)
}

/// The same with the prices in one word, which suits vector lanes.
#[inline(always)]
pub(crate) fn packed_step_cost(weight: u16, prices: u32, dir: Dir) -> u32 {
    let [left, right] = dir.parts();
    let price = |part: Dir| prices >> (part.index() % 4 * 8) & 0xFF;
    let straight = u32::from(weight) + price(left) + price(right);
    if dir.is_diagonal() { diagonal_cost(straight) } else { straight }
}
