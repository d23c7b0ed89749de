//! What is known of each tile, stored by chunk.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::Terrain;
use crate::base::direction::set_bits;
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES};
use crate::base::hash;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct GroundFlags: u8 {
        /// Blocks sight.
        const OPAQUE = 1;
        /// Has an entry in the world's doors.
        const DOOR = 2;
        /// Occupied by something that is not an agent.
        const MARKED = 4;
    }
}

/// One tile. Its layout makes [`Ground::bits`], which is what files and hashes hold, a single load:
///
/// ```text
/// 31     24 23     16 15      8 7       0
/// |  flags  |  paint  |  cost   | terrain |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(4))]
pub(crate) struct Ground {
    pub terrain: Terrain,
    pub cost: u8,
    /// Regions end where this changes.
    pub paint: u8,
    pub flags: GroundFlags,
}

impl Ground {
    pub fn new(terrain: Terrain, cost: u8) -> Ground {
        Ground {
            terrain,
            cost,
            paint: 0,
            flags: if terrain.is_wall() { GroundFlags::OPAQUE } else { GroundFlags::empty() },
        }
    }

    /// Neighbouring tiles are in one region only if this is equal.
    #[inline]
    pub fn region_kind(self) -> (u8, bool) {
        (self.paint, self.flags.contains(GroundFlags::DOOR))
    }

    #[inline]
    pub(super) fn bits(self) -> u32 {
        u32::from_le_bytes([self.terrain.get(), self.cost, self.paint, self.flags.bits()])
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

    pub fn has_marks(&self) -> bool {
        let is_marked = |ground: &Ground| ground.flags.contains(GroundFlags::MARKED);
        match self {
            GroundChunk::Uniform(ground) => is_marked(ground),
            GroundChunk::Mixed(tiles) => tiles.ground.iter().fold(false, |any, ground| any | is_marked(ground)),
        }
    }

    /// Cuts some columns of row `y` into runs of equal tiles. Each door is a run, since their keys may differ.
    #[inline]
    pub fn runs(&self, y: usize, columns: Range<usize>) -> impl Iterator<Item = (Range<usize>, Ground)> {
        let is_door = |ground: Ground| ground.flags.contains(GroundFlags::DOOR);
        let starts = match self {
            GroundChunk::Uniform(ground) => {
                if is_door(*ground) {
                    u32::MAX
                } else {
                    0
                }
            }
            GroundChunk::Mixed(tiles) => {
                let row = &tiles.ground.as_chunks::<CHUNK_SIDE>().0[y];
                let starts_run = |x: usize| (row[x].bits() != row[x - 1].bits()) | is_door(row[x]);
                (columns.start + 1..columns.end).fold(0, |starts, x| starts | u32::from(starts_run(x)) << x)
            }
        };
        let (mut start, past) = (columns.start, 1u64 << columns.end);
        set_bits(u64::from(starts) & (past - (2 << start)) | past).map(move |end| {
            let run = std::mem::replace(&mut start, end)..end;
            (run.clone(), self.get(y * CHUNK_SIDE + run.start))
        })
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

    /// False only if they may differ.
    pub fn is_shared_with(&self, other: &GroundChunk) -> bool {
        match (self, other) {
            (GroundChunk::Uniform(ours), GroundChunk::Uniform(theirs)) => ours == theirs,
            (GroundChunk::Mixed(ours), GroundChunk::Mixed(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }

    pub fn hash(&self) -> u64 {
        match self {
            GroundChunk::Uniform(ground) => ground.bits().into(),
            GroundChunk::Mixed(tiles) => {
                *tiles.hash.get_or_init(|| hash::words(tiles.ground.map(|ground| ground.bits().into())))
            }
        }
    }
}
