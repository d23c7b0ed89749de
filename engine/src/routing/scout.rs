//! Fetches what the leads of several agents will read.
//!
//! A lead by the tables takes about seven loads, each found through the one before and each a cache miss. A scout goes
//! the same way a load at a time, and many take turns, so that their waits overlap. Scouts change no result.

use smallvec::SmallVec;

use super::Routing;
use super::atlas::Atlas;
use super::directory::TableKey;
use super::route::{Route, RouteKey};
use super::table::Table;
use crate::Tile;
use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::base::prefetch::{prefetch, prefetch_all};

/// So many go together. More would outrun the loads that a processor can have under way.
pub(crate) const PREFETCH_BATCH: usize = 32;

/// An agent that is about to ask for a [lead](Routing::look_up).
#[derive(Clone, Copy)]
pub(crate) struct PendingLookUp {
    pub route: RouteKey,
    pub tile_index: TileIndex,
    pub tile: Tile,
    pub heading: Heading,
}

/// What a scout has sent for last.
#[derive(Clone, Copy)]
enum Stop<'a> {
    Route,
    Listing(&'a Route),
    Table(&'a Atlas, &'a Table, Option<TableKey>),
    Chunk(&'a Atlas, &'a Table, usize),
}

impl Routing {
    pub fn prefetch_look_ups(&self, askers: impl Iterator<Item = PendingLookUp>) {
        let mut scouts: SmallVec<[_; PREFETCH_BATCH]> = askers.map(|asker| (asker, Stop::Route)).collect();
        while !scouts.is_empty() {
            scouts.retain(|(asker, stop)| self.go_on(*asker, *stop).map(|next| *stop = next).is_some());
        }
    }

    #[inline(always)]
    fn go_on<'a>(
        &'a self,
        PendingLookUp { route, tile_index, tile, heading }: PendingLookUp,
        stop: Stop<'a>,
    ) -> Option<Stop<'a>> {
        let send_for_table = |atlas, key: Option<TableKey>| {
            let listing = &self.directory.listings[key?];
            let table = listing.table.as_deref()?;
            prefetch_all(table);
            listing.parent.inspect(|&parent| self.directory.listings.prefetch(parent));
            Some(Stop::Table(atlas, table, listing.parent))
        };
        match stop {
            Stop::Route => {
                let route = &self.goals[route];
                self.directory.listings.prefetch(route.table?);
                Some(Stop::Listing(route))
            }
            Stop::Listing(route) => {
                let atlas = self.atlas(route.nav)?;
                prefetch_all(&*atlas.courts[tile_index.chunk()]);
                send_for_table(atlas, route.table)
            }
            Stop::Table(atlas, table, parent) => {
                let Some(index) = table.window.index(tile) else { return send_for_table(atlas, parent) };
                prefetch(&table.chunks[index]);
                atlas.courts[tile_index.chunk()].gates.all.first().inspect(|gate| prefetch(*gate));
                Some(Stop::Chunk(atlas, table, index))
            }
            Stop::Chunk(atlas, table, index) => {
                table.prefetch_advice(&atlas.courts[tile_index.chunk()], index, tile_index.local(), heading.dir());
                None
            }
        }
    }
}
