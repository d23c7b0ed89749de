//! All that the free-move pass needs to know of a mover. Who may move freely decides results.

use super::intent::{Intent, IntentFlags};
use crate::base::direction::Dir;
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};
use crate::base::simd::select;

const BLOCK_TILES: usize = 4 * CHUNK_TILES;

/// Where in its block a mover stands, and which way it steps if that tile is vacant.
///
/// ```text
///  15    12 11     10 9       5 4       0
/// +--------+---------+---------+---------+
/// |  kind  | quarter |    y    |    x    |
/// +--------+---------+---------+---------+
/// ```
///
/// The kind is a direction, or [`Bid::NEEDS_TURN`]. The [quarter](super::tiling::Tiling::quarter) is one of the block's
/// four chunks, and x and y lie in that chunk. So a bid is also the index of its bit in a stack of bitboards, one for
/// each kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bid(u16);

impl Bid {
    /// The kind of a mover that has a priority, or is in any special situation. It waits for its turn.
    pub const NEEDS_TURN: usize = 8;
    /// As many kinds as four bits can name, so that indexing by a bid needs no bounds check.
    pub const KINDS: usize = 16;

    /// `local` is the index of the mover's tile in its chunk.
    #[inline(always)]
    pub fn new(quarter: u16, local: u16, intent: Intent, priority: u8) -> Bid {
        let needs_turn = intent.is(!IntentFlags::IMPATIENT) | (priority != 0);
        let kind = select(needs_turn, Bid::NEEDS_TURN as u16, intent.preferred.index() as u16);
        Bid((kind * 4 + quarter) * CHUNK_TILES as u16 + local)
    }

    /// The same mover's, if it waits for its turn.
    pub fn needing_turn(self) -> Bid {
        Bid((Bid::NEEDS_TURN * BLOCK_TILES) as u16 + self.0 % BLOCK_TILES as u16)
    }

    /// The mover's tile, as if the block were a world of four chunks.
    #[inline(always)]
    pub fn tile_in_block(self) -> TileIndex {
        TileIndex(u32::from(self.0) % BLOCK_TILES as u32)
    }

    /// The kind, unless that is [`Bid::NEEDS_TURN`].
    #[inline(always)]
    pub fn dir(self) -> Dir {
        Dir::new((usize::from(self.0) / BLOCK_TILES) as u8)
    }

    /// All bits above x: the bid's row in the stack of bitboards.
    #[inline(always)]
    pub fn row(self) -> usize {
        usize::from(self.0) / CHUNK_SIDE
    }
}
