//! Stairs, lifts and teleporters: single steps between any two tiles.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::base::grid::{CHUNK_TILES, TileIndex};

/// A one-way step. A two-way link is a pair of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub from: TileIndex,
    pub to: TileIndex,
    /// In straight steps on ground of cost 1.
    pub cost: u8,
}

/// Every link, found by either end.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkSet {
    by_start: BTreeMap<(TileIndex, TileIndex), u8>,
    by_end: BTreeMap<(TileIndex, TileIndex), u8>,
}

impl LinkSet {
    pub fn cost(&self, from: TileIndex, to: TileIndex) -> Option<u8> {
        self.by_start.get(&(from, to)).copied()
    }

    /// Adds, changes or removes a link, and says whether that changed anything.
    pub fn set(&mut self, from: TileIndex, to: TileIndex, cost: Option<u8>) -> bool {
        let [before, _] =
            [(&mut self.by_start, (from, to)), (&mut self.by_end, (to, from))].map(|(map, key)| match cost {
                Some(cost) => map.insert(key, cost),
                None => map.remove(&key),
            });
        before != cost
    }

    pub fn is_empty(&self) -> bool {
        self.by_start.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Link> {
        self.starting_in(TileIndex::FIRST..=TileIndex::LAST)
    }

    pub fn leaving(&self, tile_index: TileIndex) -> impl Iterator<Item = Link> {
        self.starting_in(tile_index..=tile_index)
    }

    pub fn entering(&self, tile_index: TileIndex) -> impl Iterator<Item = Link> {
        self.ending_in(tile_index..=tile_index)
    }

    /// The ends of links that lie in `chunk`, with repeats.
    pub fn ends_in(&self, chunk: usize) -> impl Iterator<Item = TileIndex> {
        let tile_indices = TileIndex::new(chunk, 0)..=TileIndex::new(chunk, CHUNK_TILES - 1);
        self.starting_in(tile_indices.clone())
            .map(|link| link.from)
            .chain(self.ending_in(tile_indices).map(|link| link.to))
    }

    fn starting_in(&self, tile_indices: RangeInclusive<TileIndex>) -> impl Iterator<Item = Link> {
        self.by_start.range(keys(tile_indices)).map(|(&(from, to), &cost)| Link { from, to, cost })
    }

    fn ending_in(&self, tile_indices: RangeInclusive<TileIndex>) -> impl Iterator<Item = Link> {
        self.by_end.range(keys(tile_indices)).map(|(&(to, from), &cost)| Link { from, to, cost })
    }
}

fn keys(tile_indices: RangeInclusive<TileIndex>) -> RangeInclusive<(TileIndex, TileIndex)> {
    (*tile_indices.start(), TileIndex::FIRST)..=(*tile_indices.end(), TileIndex::LAST)
}
