//! A flow field: a [`FlowCell`] for each tile of a window.

use std::sync::Arc;

use smallvec::SmallVec;

use super::cover::FieldCover;
use super::flow_cell::{FlowCell, FlowPages};
use super::window::ChunkWindow;
use crate::base::grid::TileIndex;
use crate::world::nav::Nav;
use crate::{Rect, Tile};

/// By [`ChunkWindow::index`], a chunk's page or [`NO_PAGE`]. Most fields cover a chunk or two, and a list on the heap
/// would cost each look-up a cache miss.
pub(super) type PageTable = SmallVec<[u32; 4]>;

/// A chunk with no open tile has no page.
pub(super) const NO_PAGE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct FlowField {
    pub window: ChunkWindow,
    /// Whether the window is the whole world.
    pub is_whole: bool,
    pub page_of: PageTable,
    pub flow_cells: FlowPages,
    pub links: LinkChoices,
}

impl FlowField {
    /// `tile_index` and `tile` are the same place.
    #[inline(always)]
    pub fn flow_cell(&self, tile_index: TileIndex, tile: Tile) -> FlowCell {
        self.page(tile_index, tile).map_or(FlowCell::NONE, |page| self.flow_cells.get(page, tile_index.local()))
    }

    /// `tile` is any in the chunk of `tile_index`.
    #[inline(always)]
    pub fn page(&self, tile_index: TileIndex, tile: Tile) -> Option<usize> {
        let page = self.page_of[if self.is_whole { tile_index.chunk() } else { self.window.index(tile)? }];
        (page != NO_PAGE).then_some(page as usize)
    }
}

/// A flow field, and what it was made from.
#[derive(Clone, Debug)]
pub(crate) struct PublishedField {
    pub field: FlowField,
    pub versions: InputVersions,
    /// Where the target was at the time.
    pub target_bounds: Rect,
    /// The chunks of its window that it covers, unless it covers all.
    pub swath: Option<Arc<[usize]>>,
    /// False only if no price went into it.
    pub is_priced: bool,
}

impl PublishedField {
    pub fn cover(&self) -> FieldCover {
        FieldCover { window: self.field.window, swath: self.swath.clone() }
    }

    /// Whether the terrain in these chunks is as it was when the field was made.
    pub fn knows(&self, nav: &Nav, cover: &FieldCover) -> bool {
        self.versions.nav == nav.version
            || cover.chunks(&nav.grid).all(|chunk| nav.is_unchanged_since(self.versions.nav, chunk))
    }
}

/// The versions of a field's inputs. The field is stale once any of them has moved on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InputVersions {
    pub nav: u64,
    pub target: u64,
    pub prices: u64,
}

/// For each tile whose flow cell is [`FlowCell::LINK`], where the link to take comes out. Sorted.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkChoices(pub(super) Vec<(TileIndex, TileIndex)>);

impl LinkChoices {
    /// Of several links from one tile, the one with the lowest end stays.
    pub fn new(mut links: Vec<(TileIndex, TileIndex)>) -> LinkChoices {
        links.sort_unstable();
        links.dedup_by_key(|link| link.0);
        LinkChoices(links)
    }

    pub fn end_from(&self, start: TileIndex) -> Option<TileIndex> {
        self.0.binary_search_by_key(&start, |link| link.0).ok().map(|index| self.0[index].1)
    }
}
