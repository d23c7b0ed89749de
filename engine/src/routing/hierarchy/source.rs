//! All that a sector is made from, in the form that the distance kernel reads.

use std::sync::{Arc, LazyLock};

use throng_shaders::congestion::{PricePage, price_sum};
use throng_shaders::distance::{FloodDomain, FloodLink};

use crate::base::direction::Moves;
use crate::world::nav::NavChunk;

#[derive(Clone, Debug)]
pub(crate) struct SectorSource {
    pub chunk: Arc<NavChunk>,
    /// One page, unless all prices are zero. It is a copy, so that the prices of the whole world need not be kept.
    pub prices: Option<Arc<Vec<PricePage>>>,
    pub moves: Moves,
}

impl SectorSource {
    pub fn new(chunk: Arc<NavChunk>, prices: Option<&PricePage>, moves: Moves) -> SectorSource {
        SectorSource { chunk, prices: prices.map(|page| Arc::new(vec![*page])), moves }
    }

    pub fn price_page(&self) -> &PricePage {
        self.prices(0)
    }

    pub fn price_sum(&self) -> u32 {
        self.prices.as_ref().map_or(0, |pages| price_sum(&pages[0]))
    }
}

impl FloodDomain for SectorSource {
    type Chunk = NavChunk;

    fn has_diagonals(&self) -> bool {
        self.moves == Moves::Eight
    }

    fn page_count(&self) -> usize {
        1
    }

    fn chunk(&self, _: usize) -> &Arc<NavChunk> {
        &self.chunk
    }

    fn price_list(&self) -> &Arc<Vec<PricePage>> {
        static NONE: LazyLock<Arc<Vec<PricePage>>> = LazyLock::new(Arc::default);
        self.prices.as_ref().unwrap_or_else(|| &NONE)
    }

    fn price_index(&self, _: usize) -> Option<u32> {
        self.prices.as_ref().map(|_| 0)
    }

    fn neighbour(&self, page: usize, offset: (i32, i32)) -> Option<usize> {
        (offset == (0, 0)).then_some(page)
    }

    fn links_into(&self, _: usize) -> impl Iterator<Item = FloodLink> {
        std::iter::empty()
    }
}
