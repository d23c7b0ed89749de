//! The next-hop tables in use, each shared by all routes that end in its piece.

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use super::atlas::Atlas;
use super::queues::Turn;
use super::table::{Piece, Table};
use crate::nav::NavId;

slotmap::new_key_type! { pub(super) struct TableKey; }

#[derive(Clone, Debug)]
pub(super) struct Listing {
    pub nav: NavId,
    pub piece: Piece,
    /// The coarser table, for tiles that this one does not reach.
    pub parent: Option<TableKey>,
    pub table: Option<Table>,
    pub turn: Turn,
    /// How many turns to be refreshed it has let pass.
    pub turns_passed: u8,
    /// The atlas's nav version when the parent was found.
    parent_version: u64,
    holds: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    pub listings: SlotMap<TableKey, Listing>,
    by_piece: FxHashMap<(NavId, Piece), TableKey>,
}

impl Directory {
    /// Finds or adds the listing of a piece and those above it, and counts one more holder.
    pub fn acquire(&mut self, nav: NavId, atlas: &Atlas, piece: Piece) -> TableKey {
        let key = *self.by_piece.entry((nav, piece)).or_insert_with(|| {
            let turn = Turn::default();
            self.listings.insert(Listing {
                nav,
                piece,
                parent: None,
                table: None,
                turn,
                turns_passed: 0,
                parent_version: u64::MAX,
                holds: 0,
            })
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
