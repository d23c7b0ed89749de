//! What is known of each tile, stored by chunk.

use std::sync::{Arc, OnceLock};

use crate::grid::CHUNK_TILES;
use crate::{Terrain, hash};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u8 {
        /// Blocks sight.
        const OPAQUE = 1;
        /// Has an entry in the world's doors.
        const DOOR = 2;
        /// Occupied by something that is not an agent.
        const MARKED = 4;
    }
}

/// One tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ground {
    pub terrain: Terrain,
    pub cost: u8,
    /// Regions end where this changes.
    pub paint: u8,
    pub flags: Flags,
}

impl Ground {
    pub fn new(terrain: Terrain, cost: u8) -> Ground {
        Ground { terrain, cost, paint: 0, flags: if terrain.is_wall() { Flags::OPAQUE } else { Flags::empty() } }
    }

    /// Neighbouring tiles are in one region only if this is equal.
    #[inline]
    pub fn region_kind(self) -> (u8, bool) {
        (self.paint, self.flags.contains(Flags::DOOR))
    }

    fn bits(self) -> u64 {
        u32::from_le_bytes([self.terrain.get(), self.cost, self.paint, self.flags.bits()]).into()
    }
}

/// The tiles of a chunk. Clones share them until one is edited.
#[derive(Clone, Debug)]
pub(crate) enum GroundChunk {
    Uniform(Ground),
    Mixed(Arc<Tiles>),
}

#[derive(Clone, Debug)]
pub(crate) struct Tiles {
    pub ground: [Ground; CHUNK_TILES],
    hash: OnceLock<u64>,
}

impl GroundChunk {
    #[inline]
    pub fn get(&self, local: usize) -> Ground {
        match self {
            GroundChunk::Uniform(ground) => *ground,
            GroundChunk::Mixed(tiles) => tiles.ground[local],
        }
    }

    /// The tiles, to be changed. Call [`compact`](Self::compact) afterwards.
    pub fn tiles_mut(&mut self) -> &mut [Ground; CHUNK_TILES] {
        if let GroundChunk::Uniform(ground) = *self {
            *self = GroundChunk::Mixed(Arc::new(Tiles { ground: [ground; CHUNK_TILES], hash: OnceLock::new() }));
        }
        let GroundChunk::Mixed(tiles) = self else { unreachable!("a uniform chunk was just expanded") };
        let tiles = Arc::make_mut(tiles);
        tiles.hash.take();
        &mut tiles.ground
    }

    /// Gives up the chunk's memory if all its tiles are alike.
    pub fn compact(&mut self) {
        if let GroundChunk::Mixed(tiles) = self
            && tiles.ground.iter().all(|&ground| ground == tiles.ground[0])
        {
            *self = GroundChunk::Uniform(tiles.ground[0]);
        }
    }

    pub fn hash(&self) -> u64 {
        match self {
            GroundChunk::Uniform(ground) => ground.bits(),
            GroundChunk::Mixed(tiles) => *tiles.hash.get_or_init(|| hash::words(tiles.ground.map(Ground::bits))),
        }
    }
}
