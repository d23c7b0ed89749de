//! What a field says about one tile: its directions, ranked.
//!
//! Distances would make an agent read three rows to choose a step. Ranks take one byte with four moves and two with
//! eight, and are all that arbitration needs.

use crate::codec::{Decoded, Reader, Writer};
use crate::direction::{Dir, Dirs, Moves};
use crate::grid::CHUNK_TILES;
use crate::prefetch::prefetch;

/// Each byte holds four directions: a nibble of "cheapest of its kind", then a nibble of "gets nearer". The straight
/// directions are in the low byte. A tile with no direction that gets nearer holds one of the constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hint(u16);

impl Hint {
    /// The field does not reach this tile.
    pub const NONE: Hint = Hint(0);
    /// The way goes on by a link.
    pub const LINK: Hint = Hint(1);
    /// The way ends here.
    pub const END: Hint = Hint(2);

    #[inline(always)]
    pub const fn new(cheapest: u32, nearer: u32) -> Hint {
        Hint((cheapest & 0xF | (nearer & 0xF) << 4 | (cheapest & 0xF0) << 4 | (nearer & 0xF0) << 8) as u16)
    }

    /// The hint whose best step is `dir`, and where `also` get nearer too.
    pub const fn toward(dir: Dir, also: Dirs) -> Hint {
        Hint::new(Dirs::only(dir).0 as u32, (Dirs::only(dir).0 | also.0) as u32)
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
        if self.nearer().is_empty() { Dirs::NONE } else { self.cheapest() & !self.nearer() }
    }

    #[inline]
    const fn cheapest(self) -> Dirs {
        Dirs((self.0 & 0xF | self.0 >> 4 & 0xF0) as u8)
    }
}

/// Hints for whole chunks, as tightly as the moves allow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HintPages {
    /// A page after a page, and a spare byte, so that any hint can be read as two.
    bytes: Vec<u8>,
    is_wide: bool,
}

/// A hint that has been located and is on its way from memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HintCell<'a> {
    bytes: &'a [u8; 2],
    mask: u16,
}

impl HintCell<'_> {
    pub const NONE: HintCell<'static> = HintCell { bytes: &[0; 2], mask: 0 };

    #[inline]
    pub fn read(self) -> Hint {
        Hint(u16::from_le_bytes(*self.bytes) & self.mask)
    }
}

impl HintPages {
    pub fn with_capacity(moves: Moves, pages: usize) -> HintPages {
        let mut bytes = Vec::with_capacity(pages * HintPages::page_bytes(moves) + 1);
        bytes.push(0);
        HintPages { bytes, is_wide: moves == Moves::Eight }
    }

    pub const fn page_bytes(moves: Moves) -> usize {
        CHUNK_TILES * if matches!(moves, Moves::Four) { 1 } else { 2 }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.offset(1, 0)
    }

    pub fn push(&mut self, page: &[Hint; CHUNK_TILES]) {
        self.bytes.pop();
        if self.is_wide {
            self.bytes.extend(page.map(|hint| hint.0.to_le_bytes()).as_flattened());
        } else {
            self.bytes.extend(page.iter().map(|hint| hint.0 as u8));
        }
        self.bytes.push(0);
    }

    #[inline]
    pub fn cell(&self, page: usize, local: usize) -> HintCell<'_> {
        let bytes = self.bytes[self.offset(page, local)..].first_chunk().expect("the page exists");
        prefetch(bytes);
        HintCell { bytes, mask: if self.is_wide { u16::MAX } else { u8::MAX.into() } }
    }

    /// Sets one of the constants.
    pub fn set(&mut self, page: usize, local: usize, hint: Hint) {
        let (offset, width) = (self.offset(page, local), self.offset(0, 1));
        self.bytes[offset..][..width].copy_from_slice(&hint.0.to_le_bytes()[..width]);
    }

    pub fn write(&self, out: &mut Writer) {
        out.raw(&self.bytes[..self.bytes.len() - 1]);
    }

    /// Any bytes will do, since a hint is checked against the terrain before each step.
    pub fn read(input: &mut Reader<'_>, moves: Moves, pages: usize) -> Decoded<HintPages> {
        let bytes = [input.slice(pages.saturating_mul(HintPages::page_bytes(moves)))?, &[0]].concat();
        Ok(HintPages { bytes, is_wide: moves == Moves::Eight })
    }

    #[inline]
    fn offset(&self, page: usize, local: usize) -> usize {
        (page * CHUNK_TILES + local) << u8::from(self.is_wide)
    }
}
