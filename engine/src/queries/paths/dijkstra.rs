//! The distances between some tiles and all others, by Dijkstra's algorithm with Dial's buckets.
//!
//! No step or link costs less than a bucket is wide, so the tiles of one cannot improve each other, and need no order.
//! Memory is taken a chunk at a time, as the search comes to it. The distances are unique, so nothing here decides results.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::context::QueryContext;
use super::distance::{Distance, STEP};
use crate::base::grid::{CHUNK_TILES, TileIndex};

const UNREACHED: u64 = u64::MAX;

/// Whether the walks begin on the tiles that a search starts from, or end there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Walks {
    FromStarts,
    ToStarts,
}

/// A distance for each tile of the chunks that a search has come to.
#[derive(Clone, Debug, Default)]
pub(super) struct DistancePages {
    /// By chunk, an index into `pages`.
    page_of: FxHashMap<usize, u32>,
    pages: Vec<Box<[u64; CHUNK_TILES]>>,
}

impl DistancePages {
    #[inline]
    pub fn get(&self, tile_index: TileIndex) -> Option<Distance> {
        let cost = self.pages[*self.page_of.get(&tile_index.chunk())? as usize][tile_index.local()];
        (cost != UNREACHED).then_some(Distance(cost))
    }

    /// In order.
    pub fn chunks(&self) -> Vec<usize> {
        let mut chunks: Vec<usize> = self.page_of.keys().copied().collect();
        chunks.sort_unstable();
        chunks
    }

    fn page(&mut self, chunk: usize) -> u32 {
        *self.page_of.entry(chunk).or_insert_with(|| {
            self.pages.push(Box::new([UNREACHED; CHUNK_TILES]));
            self.pages.len() as u32 - 1
        })
    }
}

/// A tile, and the page of its chunk.
type Entry = (TileIndex, u32);

struct DialSearch {
    distances: DistancePages,
    /// The front one holds the tiles whose distances are `first_bucket` steps and a fraction.
    buckets: VecDeque<Vec<Entry>>,
    first_bucket: u64,
    limit: u64,
}

impl DialSearch {
    /// `near` is any entry, whose page serves if the tile is in the same chunk.
    #[inline(always)]
    fn offer(&mut self, tile_index: TileIndex, cost: u64, near: Entry) {
        if cost > self.limit {
            return;
        }
        let page = if tile_index.chunk() == near.0.chunk() { near.1 } else { self.distances.page(tile_index.chunk()) };
        let known = &mut self.distances.pages[page as usize][tile_index.local()];
        if cost < *known && std::mem::replace(known, cost) / STEP != cost / STEP {
            let bucket = (cost / STEP - self.first_bucket) as usize;
            if bucket >= self.buckets.len() {
                self.buckets.resize(bucket + 1, Vec::new());
            }
            self.buckets[bucket].push((tile_index, page));
        }
    }
}

/// Finds all distances up to `limit`. It names each tile once to `found`, after all that are a whole step nearer.
pub(super) fn search(
    context: QueryContext<'_>,
    walks: Walks,
    starts: &[TileIndex],
    limit: Distance,
    mut found: impl FnMut(TileIndex, Distance),
) -> DistancePages {
    let (nav, distances) = (context.nav, DistancePages::default());
    let mut search = DialSearch { distances, buckets: VecDeque::new(), first_bucket: 0, limit: limit.0 };
    for &start in starts.iter().filter(|&&start| nav.is_open(start)) {
        let page = search.distances.page(start.chunk());
        search.offer(start, 0, (start, page));
    }
    while let Some(bucket) = search.buckets.pop_front() {
        search.first_bucket += 1;
        for entry @ (at, page) in bucket {
            let cost = search.distances.pages[page as usize][at.local()];
            // It has since moved to an earlier bucket.
            if cost / STEP + 1 != search.first_bucket {
                continue;
            }
            found(at, Distance(cost));
            let mut offer = |next: TileIndex, step: u64| search.offer(next, cost + step, entry);
            if walks == Walks::FromStarts {
                for (dir, onto) in nav.ways(at).iter().map(|dir| (dir, nav.grid.step(at, dir))) {
                    offer(onto, context.step_cost(onto, dir));
                }
                context.for_each_link(at, offer);
            } else {
                nav.ways_in(at)
                    .iter()
                    .for_each(|dir| offer(nav.grid.step(at, dir), context.step_cost(at, dir.opposite())));
                context.for_each_link_into(at, offer);
            }
        }
    }
    search.distances
}
