//! What one query reads.

use super::atlas::Atlas;
use super::distance::{link_cost, step_cost};
use super::gates::Gates;
use super::lanes::Lanes;
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;
use crate::world::nav::Nav;
use crate::world::prices::Prices;

#[derive(Clone, Copy)]
pub(super) struct Chart<'a> {
    pub nav: &'a Nav,
    pub atlas: &'a Atlas,
    /// `None` unless they were asked for and one is above zero.
    pub prices: Option<&'a Prices>,
}

impl<'a> Chart<'a> {
    #[inline]
    pub fn lanes(&self, chunk: usize) -> &'a Lanes {
        self.atlas.lanes(self.nav, chunk)
    }

    #[inline]
    pub fn gates(&self, chunk: usize) -> &'a Gates {
        self.atlas.gates(self.nav, chunk)
    }

    /// The cost of a step in `dir` that ends on `onto`.
    #[inline]
    pub fn step_cost(&self, onto: TileIndex, dir: Dir) -> u64 {
        let price = self.prices.map_or(0, |prices| {
            let by_heading = prices.at(onto);
            dir.parts().map(|part| u32::from(by_heading[part.index() % 4])).iter().sum()
        });
        step_cost(u32::from(self.nav.chunk(onto.chunk()).weights[onto.local()]) + price, dir)
    }

    /// Where the usable links from `tile_index` lead, and at what cost.
    #[inline]
    pub fn for_each_link(&self, tile_index: TileIndex, mut visit: impl FnMut(TileIndex, u64)) {
        if tile_index.is_in(&self.nav.chunk(tile_index.chunk()).link_ends) {
            let usable = self.nav.links.leaving(tile_index).filter(|&link| self.nav.is_usable(link));
            usable.for_each(|link| visit(link.to, link_cost(link.cost)));
        }
    }
}
