//! What a search for the nearest free tile may pass. This decides results.
//!
//! A fence in either direction parts two tiles, so that nobody is put down a cliff while there is room on top.

use std::array::from_fn;

use super::candidates::FreeAnchors;
use crate::Tile;
use crate::base::direction::{Dir, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, TileIndex, body_bounds};
use crate::rules::PlacementRules;
use crate::world::terrain::{Abilities, Fences, Footing, World};

/// Where a search starts, and what is a wall to it. An origin within a wall is left by the shortest way.
#[derive(Clone, Copy)]
pub(in crate::agents) struct Vicinity<'a> {
    pub origin: Tile,
    pub world: &'a World,
    abilities: &'a Abilities,
    /// The side of the body that the search moves. One that has no room at the origin would start within a wall and leave
    /// it on either side, so then a single tile is moved.
    pub(super) size: u8,
    /// The tiles that are walls too, if there are any.
    is_barred: Option<&'a dyn Fn(TileIndex) -> bool>,
    pub(super) rules: &'a PlacementRules,
}

impl<'a> Vicinity<'a> {
    /// `origin` must be in the world.
    pub fn new(world: &'a World, abilities: &'a Abilities, origin: Tile, rules: &'a PlacementRules) -> Vicinity<'a> {
        let whole = Vicinity { origin, world, abilities, size: abilities.size, is_barred: None, rules };
        if whole.is_walkable(origin) { whole } else { Vicinity { size: 1, ..whole } }
    }

    /// The same with more walls, of which none may lie under the body at the origin.
    pub fn barred_where(self, is_barred: &'a dyn Fn(TileIndex) -> bool) -> Vicinity<'a> {
        Vicinity { is_barred: Some(is_barred), ..self }
    }

    /// The same from another origin, which must be walkable.
    pub fn around(self, origin: Tile) -> Vicinity<'a> {
        Vicinity { origin, ..self }
    }

    /// How far from the origin the way to a tile at this distance may lead. With a longer way it is behind a wall.
    pub fn horizon(&self, distance: u32) -> u32 {
        if distance <= self.rules.adjacent_tiles { distance } else { distance + self.rules.detour_tiles }
    }

    #[inline]
    pub fn is_walkable(&self, anchor: Tile) -> bool {
        let is_open =
            |at| self.abilities.walks(self.world, at) && self.is_barred.is_none_or(|is_barred| !is_barred(at));
        let walks = |tile| self.world.grid.index_of(tile).is_some_and(is_open);
        let body = body_bounds(anchor, self.size);
        if self.size == 1 {
            walks(anchor)
        } else {
            body.tiles().all(walks) && !self.abilities.is_split(self.world, body)
        }
    }

    /// The fences that bar the body, if there are any.
    pub fn fences(&self) -> Option<&'a Fences> {
        self.abilities.fences(self.world)
    }

    /// Whether a fence bars the straight step from `anchor` in `dir`, or the step back.
    #[inline]
    pub fn is_fenced(&self, anchor: Tile, dir: Dir) -> bool {
        self.abilities.is_hindered(self.world, body_bounds(anchor, self.size), dir)
    }

    /// By straight direction, the anchors of a chunk that [are fenced](Self::is_fenced). None if no fence is near.
    pub fn fenced_rows(&self, chunk: usize) -> Option<[BitRows; 4]> {
        let (fences, grid) = (self.fences()?, &self.world.grid);
        let mut near = grid.chunks_in(grid.chunk_bounds(chunk).widened(self.size.into()));
        let row = |dir: Dir, y: usize| {
            let is_fenced = |x: usize| self.is_fenced(grid.origin(chunk).offset(x as i32, y as i32), dir);
            (0..CHUNK_SIDE).fold(0, |bits, x| bits | u32::from(is_fenced(x)) << x)
        };
        near.any(|near| fences.page(near).is_some()).then(|| from_fn(|dir| from_fn(|y| row(Dir::new(dir as u8), y))))
    }
}

/// The walkable anchors, whoever stands on them. Its candidates are exact.
impl FreeAnchors for Vicinity<'_> {
    fn is_free(&self, anchor: TileIndex) -> bool {
        self.is_walkable(self.world.grid.tile(anchor))
    }

    fn candidates(&self, chunk: usize) -> BitRows {
        let rows = walkable_rows(self.world, self.abilities, chunk);
        if self.size == 1 && self.is_barred.is_none() {
            return rows;
        }
        from_fn(|y| {
            let open = set_bits(rows[y].into()).filter(|x| self.is_free(TileIndex::new(chunk, y * CHUNK_SIDE + x)));
            open.fold(0, |bits, x| bits | 1 << x)
        })
    }
}

/// The tiles of a chunk that the terrain and the doors let a part of a body onto.
pub(super) fn walkable_rows(world: &World, abilities: &Abilities, chunk: usize) -> BitRows {
    from_fn(|y| {
        let walkable = world.chunk(chunk).runs(y, 0..CHUNK_SIDE).filter(|(run, ground)| {
            let first = || TileIndex::new(chunk, y * CHUNK_SIDE + run.start);
            matches!(abilities.footing(world, *ground, first), Footing::Walk(_))
        });
        walkable.fold(0, |bits, (run, _)| bits | u32::MAX >> (CHUNK_SIDE - run.len()) << run.start)
    })
}
