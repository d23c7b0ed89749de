//! Movement classes: what a kind of agent can walk on, and at what cost.

use super::{Fences, Ground, GroundFlags, World};
use crate::base::direction::Dir;
use crate::base::grid::{TileIndex, body_bounds};
use crate::{Error, Key, Rect, Terrain};

pub(crate) const MAX_BODY_SIZE: u8 = 4;

/// A movement class: how a kind of agent gets about. Agents of one team share their routes if their classes are equal,
/// and their keys open the same doors.
///
/// ```
/// # use throng::{Class, Terrain};
/// const MUD: Terrain = Terrain::floor(1);
/// const FENCE: Terrain = Terrain::wall(1);
/// let ogre = Class::new().size(2).cost(MUD, 3).breach(FENCE, 12);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
#[doc(alias("agent type", "query filter", "clearance"))]
pub struct Class {
    pub(crate) size: u8,
    pub(crate) collides: bool,
    /// Exceptions to "floors cost 1, walls are closed". The last for a terrain counts.
    pub(super) footings: Vec<(Terrain, Footing)>,
}

/// What a terrain is to a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Footing {
    Closed,
    Walk(u8),
    /// Routes lead through at this cost, and steps do not.
    Breach(u8),
}

impl Class {
    /// One tile large, colliding, and walking every floor at cost 1.
    pub const fn new() -> Class {
        Class { size: 1, collides: true, footings: Vec::new() }
    }

    /// Makes the body a square of 1 to 4 tiles a side. An agent's tile is the one with the lowest x and y.
    pub fn size(self, side: u8) -> Class {
        Class { size: side, ..self }
    }

    /// Lets the class onto `terrain`, even a wall, where a step takes `cost` times as long, from 1 to 255.
    pub fn cost(self, terrain: Terrain, cost: u8) -> Class {
        self.with(terrain, Footing::Walk(cost))
    }

    /// Keeps the class off `terrain`, even a floor.
    pub fn impassable(self, terrain: Terrain) -> Class {
        self.with(terrain, Footing::Closed)
    }

    /// Routes the class through `terrain` as if a tile of it were `cost` steps, from 1 to 255.
    ///
    /// An agent stops in front of such a tile, and reports it in [`Event::Contact`](crate::Event::Contact) until the
    /// game opens it.
    pub fn breach(self, terrain: Terrain, cost: u8) -> Class {
        self.with(terrain, Footing::Breach(cost))
    }

    /// Lets the class pass through agents and marks, and them through it, as flyers do.
    pub fn non_colliding(self) -> Class {
        Class { collides: false, ..self }
    }

    fn with(mut self, terrain: Terrain, footing: Footing) -> Class {
        self.footings.push((terrain, footing));
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::unless((1..=MAX_BODY_SIZE).contains(&self.size), "a body's size", "from 1 to 4")?;
        let is_free = |&(_, footing): &(Terrain, Footing)| matches!(footing, Footing::Walk(0) | Footing::Breach(0));
        Error::unless(!self.footings.iter().any(is_free), "a terrain's cost", "from 1 to 255")
    }
}

impl Default for Class {
    fn default() -> Class {
        Class::new()
    }
}

/// A class and a set of keys, in the form that answers "may it stand here?".
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Abilities {
    pub size: u8,
    pub collides: bool,
    footings: [Footing; 256],
    /// Sorted.
    keys: Vec<Key>,
    has_every_key: bool,
}

impl Abilities {
    pub fn new(class: &Class, keys: &[Key]) -> Abilities {
        let mut footings =
            std::array::from_fn(|kind| if Terrain(kind as u8).is_wall() { Footing::Closed } else { Footing::Walk(1) });
        for &(terrain, footing) in &class.footings {
            footings[usize::from(terrain.get())] = footing;
        }
        let mut keys = keys.to_vec();
        keys.sort_unstable();
        keys.dedup();
        Abilities { size: class.size, collides: class.collides, footings, keys, has_every_key: false }
    }

    pub fn with_every_key(self) -> Abilities {
        Abilities { has_every_key: true, ..self }
    }

    #[inline]
    pub fn has_key(&self, key: Key) -> bool {
        self.has_every_key || self.keys.binary_search(&key).is_ok()
    }

    pub fn differs_only_in_keys(&self, other: &Abilities) -> bool {
        (self.size, self.collides) == (other.size, other.collides) && self.footings == other.footings
    }

    pub fn hash(&self) -> u64 {
        let footings = self.footings.map(|footing| match footing {
            Footing::Closed => 0,
            Footing::Walk(cost) => u64::from(cost),
            Footing::Breach(cost) => u64::from(cost) << 8,
        });
        let keys = self.keys.iter().map(|key| key.0.into()).chain(self.has_every_key.then_some(u64::MAX));
        crate::base::hash::words([self.size.into(), self.collides.into()].into_iter().chain(footings).chain(keys))
    }

    /// What one tile is to these abilities, with its own cost counted. `tile_index` is asked for only at a door.
    #[inline]
    pub fn footing(&self, world: &World, ground: Ground, tile_index: impl FnOnce() -> TileIndex) -> Footing {
        let has_key = |key| self.has_key(key);
        match self.footings[usize::from(ground.terrain.get())] {
            Footing::Walk(_)
                if ground.flags.contains(GroundFlags::DOOR) && !world.door(tile_index()).is_some_and(has_key) =>
            {
                Footing::Closed
            }
            Footing::Walk(cost) => Footing::Walk(cost.saturating_mul(ground.cost)),
            Footing::Breach(cost) => Footing::Breach(cost.saturating_mul(ground.cost)),
            Footing::Closed => Footing::Closed,
        }
    }

    /// Whether the terrain and the doors let a part of the body onto `tile_index`.
    pub fn walks(&self, world: &World, tile_index: TileIndex) -> bool {
        matches!(self.footing(world, world.ground(tile_index), || tile_index), Footing::Walk(_))
    }

    /// How many times as long as usual a step onto `anchor` takes.
    pub fn slowness(&self, world: &World, anchor: TileIndex) -> u8 {
        let cost = |tile_index| {
            if let Footing::Walk(cost) = self.footing(world, world.ground(tile_index), || tile_index) {
                cost
            } else {
                1
            }
        };
        world.grid.body(anchor, self.size).map(cost).max().unwrap_or(1)
    }

    /// Whether a part of the body can be on `tile_index`, agents aside.
    pub fn covers(&self, world: &World, tile_index: TileIndex) -> bool {
        self.walks(world, tile_index)
            && !(self.collides && world.ground(tile_index).flags.contains(GroundFlags::MARKED))
    }

    /// The fences that bar the body, if there are any. Whoever walks over walls passes over them too.
    #[inline]
    pub fn fences<'a>(&self, world: &'a World) -> Option<&'a Fences> {
        let walks_over = || matches!(self.footings[usize::from(Terrain::WALL.get())], Footing::Walk(_));
        (!world.fences.is_empty() && !walks_over()).then_some(&world.fences)
    }

    /// Whether a thin wall runs through these tiles of the body.
    #[inline]
    pub fn is_split(&self, world: &World, body: Rect) -> bool {
        self.fences(world).is_some_and(|fences| fences.splits(&world.grid, body))
    }

    /// Whether a fence bars a straight step of these tiles of the body, or the step back.
    #[inline]
    pub fn is_hindered(&self, world: &World, body: Rect, dir: Dir) -> bool {
        self.fences(world).is_some_and(|fences| fences.hinders(&world.grid, body, dir))
    }

    /// Whether the whole body can stand on `anchor`, agents aside.
    pub fn fits(&self, world: &World, anchor: TileIndex) -> bool {
        let body = body_bounds(world.grid.tile(anchor), self.size);
        body.tiles().all(|tile| world.grid.index_of(tile).is_some_and(|tile_index| self.covers(world, tile_index)))
            && !self.is_split(world, body)
    }
}
