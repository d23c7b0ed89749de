//! A flow cell: what a flow field says about one tile, which is its directions, ranked.
//!
//! ```text
//!  15         12 11          8 7           4 3           0
//! |   nearer    |  cheapest   |   nearer    |  cheapest   |
//! | NE NW SW SE | NE NW SW SE |  N  W  S  E |  N  W  S  E |
//! ```
//!
//! With four moves only the low byte is stored. A step's *waste* is its cost less the distance that it gains, and the
//! flood's [`WasteLimits`](super::WasteLimits) rank it:
//!
//! | nearer | cheapest | The step |
//! |---|---|---|
//! | 1 | 1 | Gains distance, and wastes at most `tie` |
//! | 1 | 0 | Gains distance, and wastes at most `fair` |
//! | 0 | 1 | Is neither of those, and wastes least of the rest |
//! | 0 | 0 | Is worse, or cannot be taken |
//!
//! A cell without any "nearer" bit holds [`NONE`], [`LINK`] or [`END`].

use throng_primitives::CHUNK_TILES;

use super::FloodNode;

/// The field does not reach this tile.
pub const NONE: u16 = 0;
/// The way goes on by a link.
pub const LINK: u16 = 1;
/// The way ends here.
pub const END: u16 = 2;

/// The cell with these two sets of directions, a bit for each.
#[inline(always)]
pub const fn pack(cheapest: u32, nearer: u32) -> u16 {
    (cheapest & 0xF | (nearer & 0xF) << 4 | (cheapest & 0xF0) << 4 | (nearer & 0xF0) << 8) as u16
}

/// Where a tile's cell starts among the bytes of [`PackedCells`].
#[inline(always)]
pub const fn offset(has_diagonals: bool, page: usize, local: usize) -> usize {
    (page * CHUNK_TILES + local) << has_diagonals as u8
}

/// Which bits of the two bytes at a cell's [`offset`] belong to that cell.
#[inline(always)]
pub const fn mask(has_diagonals: bool) -> u16 {
    if has_diagonals { u16::MAX } else { u8::MAX as u16 }
}

/// Flow cells for whole chunks, as tightly as the moves allow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PackedCells {
    /// The pages end to end, and one byte of padding, so that any cell can be read as two bytes.
    bytes: Vec<u8>,
    has_diagonals: bool,
}

impl PackedCells {
    /// No pages yet, and room for so many.
    pub fn with_capacity(has_diagonals: bool, pages: usize) -> PackedCells {
        let mut bytes = Vec::with_capacity(pages * PackedCells::page_bytes(has_diagonals) + 1);
        bytes.push(0);
        PackedCells { bytes, has_diagonals }
    }

    /// The inverse of [`as_bytes`](Self::as_bytes).
    pub fn from_bytes(has_diagonals: bool, bytes: &[u8]) -> PackedCells {
        PackedCells { bytes: [bytes, &[0]].concat(), has_diagonals }
    }

    /// The pages end to end, the low byte of a cell first.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() - 1]
    }

    /// The size of one page.
    pub const fn page_bytes(has_diagonals: bool) -> usize {
        offset(has_diagonals, 1, 0)
    }

    /// How many pages there are.
    #[inline]
    pub fn page_count(&self) -> usize {
        self.bytes.len() / PackedCells::page_bytes(self.has_diagonals)
    }

    /// Adds a page.
    #[inline]
    pub fn push(&mut self, page: &[u16; CHUNK_TILES]) {
        self.bytes.pop();
        if self.has_diagonals {
            self.bytes.extend(page.map(u16::to_le_bytes).as_flattened());
        } else {
            self.bytes.extend(page.iter().map(|&cell| cell as u8));
        }
        self.bytes.push(0);
    }

    /// A tile's cell.
    #[inline]
    pub fn get(&self, node: FloodNode) -> u16 {
        let bytes = self.bytes[self.offset(node)..].first_chunk().expect("the page exists");
        u16::from_le_bytes(*bytes) & mask(self.has_diagonals)
    }

    /// [`as_bytes`](Self::as_bytes) and the padding.
    #[inline]
    pub fn padded_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn set(&mut self, node: FloodNode, cell: u16) {
        let (offset, width) = (self.offset(node), offset(self.has_diagonals, 0, 1));
        self.bytes[offset..][..width].copy_from_slice(&cell.to_le_bytes()[..width]);
    }

    #[inline]
    fn offset(&self, node: FloodNode) -> usize {
        offset(self.has_diagonals, node.page(), node.local())
    }
}
