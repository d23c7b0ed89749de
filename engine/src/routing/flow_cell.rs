//! What a flow field says about one tile: its directions, ranked.
//!
//! Distances would make an agent read three rows to choose a step. Ranks take one byte with four moves and two with
//! eight, and are all that arbitration needs.

use std::hint::select_unpredictable;

use throng_shaders::distance::FloodNode;
use throng_shaders::distance::flow_cell::{self, PackedCells};

use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::prefetch::prefetch;

/// Two sets of directions, with a bit for each direction. With four moves only the low byte is stored.
///
/// ```text
///  15     12 11       8 7       4 3        0
/// +---------+----------+---------+----------+
/// | nearer  | cheapest | nearer  | cheapest |
/// +---------+----------+---------+----------+
///       diagonals            straights
/// ```
///
/// A direction in both sets is [best](Self::best), and one that is only the cheapest is [spare](Self::spare). A cell in
/// which no direction gets nearer is one of the constants. The distance kernel's [`flow_cell`] defines the sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FlowCell(pub(super) u16);

impl FlowCell {
    /// The field does not reach this tile.
    pub const NONE: FlowCell = FlowCell(flow_cell::NONE);
    /// The way goes on by a link.
    pub const LINK: FlowCell = FlowCell(flow_cell::LINK);
    /// The way ends here.
    pub const END: FlowCell = FlowCell(flow_cell::END);

    #[inline(always)]
    pub const fn new(cheapest: u32, nearer: u32) -> FlowCell {
        FlowCell(flow_cell::pack(cheapest, nearer))
    }

    /// The cell whose best step is `dir`, and where `also` get nearer too.
    pub const fn toward(dir: Dir, also: Dirs) -> FlowCell {
        FlowCell::new(Dirs::only(dir).0 as u32, (Dirs::only(dir).0 | also.0) as u32)
    }

    /// Clears the bits of directions that these moves lack.
    #[inline(always)]
    pub fn among(self, moves: Moves) -> FlowCell {
        FlowCell(self.0 & flow_cell::mask(moves == Moves::Eight))
    }

    /// The directions that lie on a cheapest way, or on one that is almost as cheap.
    #[inline]
    pub fn best(self) -> Dirs {
        self.cheapest() & self.nearer()
    }

    /// The directions that get nearer at a fair price, the best included.
    #[inline]
    pub const fn nearer(self) -> Dirs {
        Dirs((self.0 >> 4 & 0xF | self.0 >> 8 & 0xF0) as u8)
    }

    /// Of the directions that get no nearer, those that lose least.
    #[inline]
    pub fn spare(self) -> Dirs {
        select_unpredictable(self.nearer().is_empty(), Dirs::NONE, self.cheapest() & !self.nearer())
    }

    #[inline]
    const fn cheapest(self) -> Dirs {
        Dirs((self.0 & 0xF | self.0 >> 4 & 0xF0) as u8)
    }
}

/// Pages of flow cells, each for one chunk, packed as tightly as the moves allow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FlowPages(pub(super) PackedCells);

impl FlowPages {
    pub fn with_capacity(moves: Moves, pages: usize) -> FlowPages {
        FlowPages(PackedCells::with_capacity(moves == Moves::Eight, pages))
    }

    /// The inverse of [`as_bytes`](Self::as_bytes).
    pub fn from_bytes(moves: Moves, bytes: &[u8]) -> FlowPages {
        FlowPages(PackedCells::from_bytes(moves == Moves::Eight, bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub fn page_bytes(moves: Moves) -> usize {
        PackedCells::page_bytes(moves == Moves::Eight)
    }

    /// `local` is a tile's index within its chunk.
    #[inline(always)]
    pub fn get(&self, page: usize, local: usize) -> FlowCell {
        FlowCell(self.0.get(FloodNode::new(page, local)))
    }

    #[inline(always)]
    pub fn as_slice(&self) -> FlowPageSlice<'_> {
        FlowPageSlice(self.0.padded_bytes())
    }
}

/// Borrowed [`FlowPages`], with a spare byte at the end so that any cell can be read as two bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FlowPageSlice<'a>(&'a [u8]);

impl<'a> FlowPageSlice<'a> {
    /// Finds a cell and starts loading it. `moves` are those of the pages.
    #[inline(always)]
    pub fn locate(self, page: usize, local: usize, moves: Moves) -> Option<FlowCellRef<'a>> {
        let offset = flow_cell::offset(moves == Moves::Eight, page, local);
        let bytes = self.0.get(offset..offset + 2)?.try_into().ok()?;
        prefetch(bytes);
        Some(FlowCellRef(bytes))
    }
}

/// A flow cell that has been located, and is on its way from memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlowCellRef<'a>(&'a [u8; 2]);

impl FlowCellRef<'_> {
    pub const NONE: FlowCellRef<'static> = FlowCellRef(&[0; 2]);

    /// With four moves the high byte is the next tile's, so pass the result through [`FlowCell::among`].
    #[inline(always)]
    pub fn read(self) -> FlowCell {
        FlowCell(u16::from_le_bytes(*self.0))
    }
}
