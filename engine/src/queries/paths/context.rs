//! What one query reads, and what a step costs it. The costs decide results.

use super::distance::{link_cost, step_cost};
use super::jump_table::JumpTable;
use super::portals::PathPortals;
use super::tables::PathTables;
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;
use crate::rules::PathRules;
use crate::world::nav::Nav;
use crate::world::prices::Prices;

#[derive(Clone, Copy)]
pub(super) struct QueryContext<'a> {
    pub nav: &'a Nav,
    pub tables: &'a PathTables,
    pub rules: &'a PathRules,
    /// Congestion prices, if the query asked for them and any is above zero.
    pub prices: Option<&'a Prices>,
}

impl<'a> QueryContext<'a> {
    #[inline]
    pub fn jumps(&self, chunk: usize) -> &'a JumpTable {
        self.tables.jumps(self.nav, chunk)
    }

    #[inline]
    pub fn portals(&self, chunk: usize) -> &'a PathPortals {
        self.tables.portals(self.nav, chunk)
    }

    /// The cost of a step in `dir` that ends on `onto`.
    #[inline]
    pub fn step_cost(&self, onto: TileIndex, dir: Dir) -> u64 {
        let price = self.prices.map_or(0, |prices| {
            let by_heading = prices.at(onto);
            dir.parts().map(|part| u32::from(by_heading[part.index() % 4])).iter().sum()
        });
        step_cost(u32::from(self.nav.chunk(onto.chunk()).weight(onto.local())) + price, dir)
    }

    /// Where the usable links to `tile_index` come from, and at what cost.
    #[inline]
    pub fn for_each_link_into(&self, tile_index: TileIndex, mut visit: impl FnMut(TileIndex, u64)) {
        if tile_index.is_in(&self.nav.chunk(tile_index.chunk()).link_ends) {
            let usable = self.nav.links.entering(tile_index).filter(|&link| self.nav.is_usable(link));
            usable.for_each(|link| visit(link.from, link_cost(link.cost)));
        }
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
