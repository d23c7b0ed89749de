//! A direction field: a hint for each tile of a window.

use super::basin::{NO_PAGE, PageOf};
use super::hint::{Hint, HintPages};
use super::window::Window;
use crate::Tile;
use crate::base::grid::Spot;

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub window: Window,
    /// Whether the window is the whole world.
    pub is_whole: bool,
    /// By [`Window::index`]. A chunk with no open tile has [`NO_PAGE`].
    pub(super) page_of: PageOf,
    pub(super) hints: HintPages,
    pub(super) links: LinkChoices,
}

impl Field {
    /// `spot` and `tile` are the same place.
    #[inline(always)]
    pub fn hint(&self, spot: Spot, tile: Tile) -> Hint {
        self.page(spot, tile).map_or(Hint::NONE, |page| self.hints.get(page, spot.local()))
    }

    /// `tile` is any in the chunk of `spot`.
    #[inline(always)]
    pub(super) fn page(&self, spot: Spot, tile: Tile) -> Option<usize> {
        let page = self.page_of[if self.is_whole { spot.chunk() } else { self.window.index(tile)? }];
        (page != NO_PAGE).then_some(page as usize)
    }
}

/// Where the way goes on from each tile whose hint is [`Hint::LINK`].
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkChoices(pub(super) Vec<(Spot, Spot)>);

impl LinkChoices {
    pub fn new(mut links: Vec<(Spot, Spot)>) -> LinkChoices {
        links.sort_unstable();
        links.dedup_by_key(|link| link.0);
        LinkChoices(links)
    }

    pub fn from(&self, spot: Spot) -> Option<Spot> {
        self.0.binary_search_by_key(&spot, |link| link.0).ok().map(|index| self.0[index].1)
    }
}
