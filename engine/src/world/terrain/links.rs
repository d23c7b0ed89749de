//! Stairs, lifts and teleporters: single steps between any two tiles.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::base::grid::{CHUNK_TILES, Spot};

/// A one-way step. A two-way link is a pair of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub from: Spot,
    pub to: Spot,
    /// In straight steps on ground of cost 1.
    pub cost: u8,
}

/// Every link, found by either end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    by_start: BTreeMap<(Spot, Spot), u8>,
    by_end: BTreeMap<(Spot, Spot), u8>,
}

impl Links {
    pub fn cost(&self, from: Spot, to: Spot) -> Option<u8> {
        self.by_start.get(&(from, to)).copied()
    }

    /// Adds, changes or removes a link, and says whether that changed anything.
    pub fn set(&mut self, from: Spot, to: Spot, cost: Option<u8>) -> bool {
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
        self.starting_in(Spot::FIRST..=Spot::LAST)
    }

    pub fn leaving(&self, spot: Spot) -> impl Iterator<Item = Link> {
        self.starting_in(spot..=spot)
    }

    pub fn entering(&self, spot: Spot) -> impl Iterator<Item = Link> {
        self.ending_in(spot..=spot)
    }

    /// The ends of links that lie in `chunk`, with repeats.
    pub fn ends_in(&self, chunk: usize) -> impl Iterator<Item = Spot> {
        let spots = Spot::new(chunk, 0)..=Spot::new(chunk, CHUNK_TILES - 1);
        self.starting_in(spots.clone()).map(|link| link.from).chain(self.ending_in(spots).map(|link| link.to))
    }

    fn starting_in(&self, spots: RangeInclusive<Spot>) -> impl Iterator<Item = Link> {
        self.by_start.range(keys(spots)).map(|(&(from, to), &cost)| Link { from, to, cost })
    }

    fn ending_in(&self, spots: RangeInclusive<Spot>) -> impl Iterator<Item = Link> {
        self.by_end.range(keys(spots)).map(|(&(to, from), &cost)| Link { from, to, cost })
    }
}

fn keys(spots: RangeInclusive<Spot>) -> RangeInclusive<(Spot, Spot)> {
    (*spots.start(), Spot::FIRST)..=(*spots.end(), Spot::LAST)
}
