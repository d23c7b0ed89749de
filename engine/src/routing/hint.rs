//! What a field says about one tile: its directions, ranked.
//!
//! Distances would make an agent read three rows to choose a step. Ranks take one byte with four moves and two with
//! eight, and are all that arbitration needs.

use crate::direction::{Dir, Dirs, Moves};
use crate::grid::CHUNK_TILES;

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

    /// The directions that lie on a cheapest way.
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
#[derive(Clone, Debug)]
pub(crate) enum HintPages {
    Four(Vec<[u8; CHUNK_TILES]>),
    Eight(Vec<[Hint; CHUNK_TILES]>),
}

impl HintPages {
    pub fn with_capacity(moves: Moves, pages: usize) -> HintPages {
        match moves {
            Moves::Four => HintPages::Four(Vec::with_capacity(pages)),
            Moves::Eight => HintPages::Eight(Vec::with_capacity(pages)),
        }
    }

    pub const fn page_bytes(moves: Moves) -> usize {
        CHUNK_TILES * if matches!(moves, Moves::Four) { 1 } else { 2 }
    }

    pub fn len(&self) -> usize {
        match self {
            HintPages::Four(pages) => pages.len(),
            HintPages::Eight(pages) => pages.len(),
        }
    }

    pub fn push(&mut self, page: &[Hint; CHUNK_TILES]) {
        match self {
            HintPages::Four(pages) => pages.push(page.map(|hint| hint.0 as u8)),
            HintPages::Eight(pages) => pages.push(*page),
        }
    }

    #[inline]
    pub fn get(&self, page: usize, local: usize) -> Hint {
        match self {
            HintPages::Four(pages) => Hint(pages[page][local].into()),
            HintPages::Eight(pages) => pages[page][local],
        }
    }

    pub fn set(&mut self, page: usize, local: usize, hint: Hint) {
        match self {
            HintPages::Four(pages) => pages[page][local] = hint.0 as u8,
            HintPages::Eight(pages) => pages[page][local] = hint,
        }
    }
}
