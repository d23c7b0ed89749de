//! The next-hop tables in use, each shared by all routes that end in its piece.

use std::sync::Arc;

use super::atlas::Atlas;
use super::queues::Turn;
use super::table::{Piece, Table};
use crate::base::cow::{SharedMap, Slab, key};
use crate::world::nav::NavId;

key!(pub(super) TableKey, TableTag);

#[derive(Clone, Debug)]
pub(super) struct Listing {
    pub nav: NavId,
    pub piece: Piece,
    /// The coarser table, for tiles that this one does not reach.
    pub parent: Option<TableKey>,
    pub table: Option<Arc<Table>>,
    pub turn: Turn,
    /// How many turns to be refreshed it has let pass.
    pub turns_passed: u8,
    /// The atlas's nav version when the parent was found.
    pub parent_version: u64,
    pub holds: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    pub listings: Slab<TableTag, Listing>,
    pub by_piece: SharedMap<(NavId, Piece), TableKey>,
}

impl Directory {
    /// Finds or adds the listing of a piece and those above it, and counts one more holder.
    pub fn acquire(&mut self, nav: NavId, atlas: &Atlas, piece: Piece) -> TableKey {
        let key = self.by_piece.get(&(nav, piece)).copied().unwrap_or_else(|| {
            let (parent, table, turn, turns_passed, holds) = Default::default();
            let listing = Listing { nav, piece, parent, table, turn, turns_passed, parent_version: u64::MAX, holds };
            let key = self.listings.insert(listing);
            self.by_piece.insert((nav, piece), key);
            key
        });
        self.listings[key].holds += 1;
        if self.listings[key].parent_version != atlas.nav_version {
            let parent = piece.parent(atlas).map(|parent| self.acquire(nav, atlas, parent));
            let listing = &mut self.listings[key];
            listing.parent_version = atlas.nav_version;
            let before = std::mem::replace(&mut listing.parent, parent);
            self.release(before);
        }
        key
    }

    pub fn release(&mut self, key: Option<TableKey>) {
        if let Some(key) = key {
            self.listings[key].holds -= 1;
        }
    }

    /// A listing and those above it.
    #[inline]
    pub fn chain(&self, first: Option<TableKey>) -> impl Iterator<Item = (TableKey, &Listing)> {
        let listed = |key: Option<TableKey>| key.map(|key| (key, &self.listings[key]));
        std::iter::successors(listed(first), move |(_, listing)| listed(listing.parent))
    }

    /// Drops the listings that nobody holds.
    pub fn sweep(&mut self) {
        let mut loose: Vec<_> =
            self.listings.iter().filter(|(_, listing)| listing.holds == 0).map(|(key, _)| key).collect();
        while let Some(key) = loose.pop() {
            let listing = self.listings.remove(key).expect("a listing comes loose once");
            self.by_piece.remove(&(listing.nav, listing.piece));
            self.release(listing.parent);
            loose.extend(listing.parent.filter(|&parent| self.listings[parent].holds == 0));
        }
    }
}
