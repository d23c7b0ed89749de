//! One region, as games see it.

use super::extent::Extent;
use crate::world::terrain::Stamp;
use crate::{Rect, Tile};

/// Names the version of the world and the kind of walker that some regions are of. Equal versions have equal regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RegionsVersion {
    pub layout: Stamp,
    pub abilities_hash: u64,
}

/// Tiles within one chunk of 32×32 that are connected past no fence, all of one paint, and either all doors or none.
///
/// For a large body, a region is made of the tiles on which its lowest corner can be.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub(super) version: RegionsVersion,
    pub(super) index: usize,
    pub(super) extent: Extent,
    pub(super) paint: u8,
    pub(super) is_door: bool,
    pub(super) room: u64,
    pub(super) is_enclosed: bool,
}

impl Region {
    /// The region's place in [`Regions::all`](super::Regions::all). An edit anywhere can change it.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The leftmost tile of the top row.
    pub fn first_tile(&self) -> Tile {
        self.extent.first_tile
    }

    /// How many tiles the region has.
    pub fn tile_count(&self) -> u64 {
        self.extent.tile_count
    }

    /// The smallest box around the tiles.
    pub fn bounds(&self) -> Rect {
        self.extent.bounds
    }

    /// What [`Edit::paint`](crate::Edit::paint) gave the tiles.
    pub fn paint(&self) -> u8 {
        self.paint
    }

    /// Whether the tiles have doors.
    pub fn is_door(&self) -> bool {
        self.is_door
    }

    /// A key, never 0, for the region's room: all that adjoins it up to walls, fences, doors and changes of paint.
    ///
    /// A doorway is a room of its own, and links join no rooms. The key is 1 more than the place of the room's first
    /// tile among all tiles of the world, so it outlasts every edit that leaves that tile first.
    pub fn room(&self) -> u64 {
        self.room
    }

    /// As [`room`](Self::room), but 0 for a doorway and for a room that reaches the world's edge.
    pub fn enclosed_room(&self) -> u64 {
        if self.is_enclosed && !self.is_door { self.room } else { 0 }
    }
}
