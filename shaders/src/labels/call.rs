//! The input and the output of a labelling.

use bytemuck::{Pod, Zeroable};
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

/// Which tiles of a chunk are open, and which are joined. Bit `x` of word `y` stands for the tile `(x, y)`.
///
/// A join counts only where both of its tiles are open and in the chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Joins {
    /// The tile belongs to some region.
    pub open: [u32; CHUNK_SIDE],
    /// The tile is joined to `(x + 1, y)`.
    pub east: [u32; CHUNK_SIDE],
    /// The tile is joined to `(x, y + 1)`.
    pub south: [u32; CHUNK_SIDE],
}

/// For each tile of a chunk, the lowest tile index in its region, or [`NONE`].
pub type Labels = [u16; CHUNK_TILES];

/// The label of a closed tile.
pub const NONE: u16 = u16::MAX;
