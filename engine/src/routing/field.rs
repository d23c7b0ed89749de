//! A direction field: a hint for each tile of a window.

use super::basin::{NO_PAGE, PageOf};
use super::flow_cell::{FlowCell, FlowPages};
use super::window::Window;
use crate::Tile;
use crate::base::grid::TileIndex;

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub window: Window,
    /// Whether the window is the whole world.
    pub is_whole: bool,
    /// By [`Window::index`]. A chunk with no open tile has [`NO_PAGE`].
    pub(super) page_of: PageOf,
    pub(super) flow_cells: FlowPages,
    pub(super) links: LinkChoices,
}

impl Field {
    /// `tile_index` and `tile` are the same place.
    #[inline(always)]
    pub fn flow_cell(&self, tile_index: TileIndex, tile: Tile) -> FlowCell {
        self.page(tile_index, tile).map_or(FlowCell::NONE, |page| self.flow_cells.get(page, tile_index.local()))
    }

    /// `tile` is any in the chunk of `tile_index`.
    #[inline(always)]
    pub(super) fn page(&self, tile_index: TileIndex, tile: Tile) -> Option<usize> {
        let page = self.page_of[if self.is_whole { tile_index.chunk() } else { self.window.index(tile)? }];
        (page != NO_PAGE).then_some(page as usize)
    }
}

/// Where the way goes on from each tile whose hint is [`FlowCell::LINK`].
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkChoices(pub(super) Vec<(TileIndex, TileIndex)>);

impl LinkChoices {
    pub fn new(mut links: Vec<(TileIndex, TileIndex)>) -> LinkChoices {
        links.sort_unstable();
        links.dedup_by_key(|link| link.0);
        LinkChoices(links)
    }

    pub fn from(&self, tile_index: TileIndex) -> Option<TileIndex> {
        self.0.binary_search_by_key(&tile_index, |link| link.0).ok().map(|index| self.0[index].1)
    }
}
