//! What a field says about one tile: its directions, ranked, in one byte with four moves and two with eight.
//!
//! Each byte holds four directions: a nibble of "cheapest of its kind", then a nibble of "gets nearer". The straight
//! directions are in the low byte. A tile with no direction that gets nearer holds one of the constants.
//!
//! A step's *waste* is its cost less the distance that it gains. It gets nearer if it gains any and wastes at most four
//! plain steps, and is then cheapest if it wastes at most a third of one. Of the others, those that waste least are
//! cheapest.

use throng_primitives::CHUNK_TILES;
use throng_primitives::prefetch::prefetch_at;

use super::FloodNode;

/// The field does not reach this tile.
pub const NONE: u16 = 0;
/// The way goes on by a link.
pub const LINK: u16 = 1;
/// The way ends here.
pub const END: u16 = 2;

/// The hint with these two sets of directions, a bit for each.
#[inline(always)]
pub const fn pack(cheapest: u32, nearer: u32) -> u16 {
    (cheapest & 0xF | (nearer & 0xF) << 4 | (cheapest & 0xF0) << 4 | (nearer & 0xF0) << 8) as u16
}

/// Where a tile's hint starts among the bytes of [`PackedCells`].
#[inline(always)]
pub const fn offset(has_diagonals: bool, page: usize, local: usize) -> usize {
    (page * CHUNK_TILES + local) << has_diagonals as u8
}

/// Which bits of the two bytes there are its own.
#[inline(always)]
pub const fn mask(has_diagonals: bool) -> u16 {
    if has_diagonals { u16::MAX } else { u8::MAX as u16 }
}

/// Hints for whole chunks, as tightly as the moves allow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PackedCells {
    /// A page after a page, and a spare byte, so that any hint can be read as two.
    bytes: Vec<u8>,
    is_wide: bool,
}

impl PackedCells {
    /// No pages yet, and room for so many.
    pub fn with_capacity(has_diagonals: bool, pages: usize) -> PackedCells {
        let mut bytes = Vec::with_capacity(pages * PackedCells::page_bytes(has_diagonals) + 1);
        bytes.push(0);
        PackedCells { bytes, is_wide: has_diagonals }
    }

    /// The inverse of [`as_bytes`](Self::as_bytes).
    pub fn from_bytes(has_diagonals: bool, bytes: &[u8]) -> PackedCells {
        PackedCells { bytes: [bytes, &[0]].concat(), is_wide: has_diagonals }
    }

    /// A page after a page, the low byte of a hint first.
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
        self.bytes.len() / PackedCells::page_bytes(self.is_wide)
    }

    /// Adds a page.
    #[inline]
    pub fn push(&mut self, page: &[u16; CHUNK_TILES]) {
        self.bytes.pop();
        if self.is_wide {
            self.bytes.extend(page.map(u16::to_le_bytes).as_flattened());
        } else {
            self.bytes.extend(page.iter().map(|&hint| hint as u8));
        }
        self.bytes.push(0);
    }

    /// A tile's hint.
    #[inline]
    pub fn get(&self, node: FloodNode) -> u16 {
        let bytes = self.bytes[self.offset(node)..].first_chunk().expect("the page exists");
        u16::from_le_bytes(*bytes) & mask(self.is_wide)
    }

    /// Starts loading a tile's hint.
    #[inline]
    pub fn prefetch(&self, node: FloodNode) {
        prefetch_at(&self.bytes, self.offset(node));
    }

    /// [`as_bytes`](Self::as_bytes) and the spare byte.
    #[inline]
    pub fn padded_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn set(&mut self, node: FloodNode, hint: u16) {
        let (offset, width) = (self.offset(node), offset(self.is_wide, 0, 1));
        self.bytes[offset..][..width].copy_from_slice(&hint.to_le_bytes()[..width]);
    }

    #[inline]
    fn offset(&self, node: FloodNode) -> usize {
        offset(self.is_wide, node.page(), node.local())
    }
}
