//! What a field says about one tile: its directions, ranked.
//!
//! Distances would make an agent read three rows to choose a step. Ranks take one byte with four moves and two with
//! eight, and are all that arbitration needs.

use throng_shaders::distance::{FloodNode, flow_cell};

use crate::base::codec::{Decoded, Reader, Writer};
use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::prefetch::prefetch;

/// Its bits are as the distance kernel's [`flow_cell`] describes them.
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

    /// The hint whose best step is `dir`, and where `also` get nearer too.
    pub const fn toward(dir: Dir, also: Dirs) -> FlowCell {
        FlowCell::new(Dirs::only(dir).0 as u32, (Dirs::only(dir).0 | also.0) as u32)
    }

    /// Without what it says of other directions than these moves'.
    #[inline(always)]
    pub fn among(self, moves: Moves) -> FlowCell {
        FlowCell(self.0 & flow_cell::mask(moves == Moves::Eight))
    }

    /// The directions that lie on a cheapest way, or all but.
    #[inline]
    pub fn best(self) -> Dirs {
        self.cheapest() & self.nearer()
    }

    /// The directions that get nearer at a fair price, the best included.
    #[inline]
    pub const fn nearer(self) -> Dirs {
        Dirs((self.0 >> 4 & 0xF | self.0 >> 8 & 0xF0) as u8)
    }

    /// Of the other directions, those that lose least.
    #[inline]
    pub fn spare(self) -> Dirs {
        std::hint::select_unpredictable(self.nearer().is_empty(), Dirs::NONE, self.cheapest() & !self.nearer())
    }

    #[inline]
    const fn cheapest(self) -> Dirs {
        Dirs((self.0 & 0xF | self.0 >> 4 & 0xF0) as u8)
    }
}

/// Hints for whole chunks, as tightly as the moves allow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FlowPages(pub(super) flow_cell::PackedCells);

/// A hint that has been located and is on its way from memory. With four moves, only the first byte is its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlowCellRef<'a>(&'a [u8; 2]);

impl FlowCellRef<'_> {
    pub const NONE: FlowCellRef<'static> = FlowCellRef(&[0; 2]);

    /// The hint is what [`FlowCell::among`] leaves of this.
    #[inline(always)]
    pub fn read(self) -> FlowCell {
        FlowCell(u16::from_le_bytes(*self.0))
    }
}

/// The bytes of some [`FlowPages`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FlowBytes<'a>(&'a [u8]);

impl<'a> FlowBytes<'a> {
    /// `moves` are those of the pages.
    #[inline(always)]
    pub fn cell(self, page: usize, local: usize, moves: Moves) -> Option<FlowCellRef<'a>> {
        let offset = flow_cell::offset(moves == Moves::Eight, page, local);
        let bytes = self.0.get(offset..offset + 2)?.try_into().ok()?;
        prefetch(bytes);
        Some(FlowCellRef(bytes))
    }
}

impl FlowPages {
    pub fn with_capacity(moves: Moves, pages: usize) -> FlowPages {
        FlowPages(flow_cell::PackedCells::with_capacity(moves == Moves::Eight, pages))
    }

    pub fn page_bytes(moves: Moves) -> usize {
        flow_cell::PackedCells::page_bytes(moves == Moves::Eight)
    }

    #[inline(always)]
    pub fn get(&self, page: usize, local: usize) -> FlowCell {
        FlowCell(self.0.get(FloodNode::new(page, local)))
    }

    #[inline(always)]
    pub fn prefetch(&self, page: usize, local: usize) {
        self.0.prefetch(FloodNode::new(page, local));
    }

    #[inline(always)]
    pub fn bytes(&self) -> FlowBytes<'_> {
        FlowBytes(self.0.padded_bytes())
    }

    pub fn write(&self, out: &mut Writer) {
        out.raw(self.0.as_bytes());
    }

    /// Any bytes will do, since a hint is checked against the terrain before each step.
    pub fn read(input: &mut Reader<'_>, moves: Moves, pages: usize) -> Decoded<FlowPages> {
        let bytes = input.slice(pages.saturating_mul(FlowPages::page_bytes(moves)))?;
        Ok(FlowPages(flow_cell::PackedCells::from_bytes(moves == Moves::Eight, bytes)))
    }
}
