//! The fast look-up, for the many agents that are far from their goals. It only speeds things up.
//!
//! Reading a flow cell nearly always misses the cache. These functions find the cell's address and start loading it, so
//! that the caller can locate a whole cluster's cells before it reads the first.
//!
//! A located cell equals that of the plain look-up if it has a direction that gets nearer and, for a route's field, the
//! tile lies outside the [ends](LocatedCell::ends). In every other case the caller must use the plain look-up.

use crate::Tile;
use crate::base::direction::Moves;
use crate::base::grid::TileIndex;
use crate::base::prefetch::prefetch_all;
use crate::routing::exit_portal::ExitPortal;
use crate::routing::flow_cell::{FlowCellRef, FlowPageSlice};
use crate::routing::flow_field::{NO_PAGE, PublishedField};
use crate::routing::hierarchy::{Hierarchy, Sector, TableCache};
use crate::routing::route::{Lead, Route};
use crate::world::nav::NavId;

#[derive(Clone, Copy, Debug)]
pub(crate) struct LocatedCell<'a> {
    pub cell: FlowCellRef<'a>,
    /// The lowest and the highest tile of the target or portal that the cell leads to, [packed](pack_xy).
    pub ends: [u32; 2],
}

/// A tile in one vector lane, without its layer.
///
/// ```text
///  31    16 15     0
/// |   y    |   x    |
/// ```
#[inline(always)]
pub(crate) fn pack_xy(tile: Tile) -> u32 {
    (tile.y as u32) << 16 | tile.x as u32
}

impl Route {
    /// Finds `tile_index` in the flow field, unless the arrival field goes first there. `tile` is any in its chunk.
    #[inline]
    pub fn locate(&self, tile_index: TileIndex, tile: Tile, moves: Moves) -> Option<LocatedCell<'_>> {
        let field = &self.flow_field.as_ref()?.field;
        if !self.can_locate() || self.arrival_field.as_ref().is_some_and(|it| it.field.window.index(tile).is_some()) {
            return None;
        }
        let cell = field.flow_cells.as_slice().locate(field.page(tile_index, tile)?, tile_index.local(), moves)?;
        Some(LocatedCell { cell, ends: self.ends() })
    }

    /// Starts loading what [`locate`](Self::locate) reads beyond the route itself.
    #[inline]
    pub fn prefetch_field(&self) {
        self.flow_field.as_deref().inspect(|published| prefetch_all(&published.field));
    }

    /// The view locates nothing unless the route has a flow field of the whole world, and no arrival field.
    #[inline]
    pub fn whole_field_view(&self) -> WholeFieldView<'_> {
        let is_simple = self.can_locate() && self.arrival_field.is_none();
        let field = self.flow_field.as_ref().filter(|it| is_simple && it.field.is_whole).map(|it| &it.field);
        field.map_or_else(WholeFieldView::default, |field| WholeFieldView {
            page_of: &field.page_of,
            flow_cells: field.flow_cells.as_slice(),
            ends: self.ends(),
        })
    }

    /// The target of those who flee lies outside its bounds, so the ends would not tell when they have arrived. Those who
    /// are adrift must request their route.
    #[inline(always)]
    fn can_locate(&self) -> bool {
        !self.target.flees && self.lead != Lead::Adrift
    }

    #[inline(always)]
    fn ends(&self) -> [u32; 2] {
        [pack_xy(self.target.bounds.low()), pack_xy(self.target.bounds.high())]
    }
}

/// What [`Route::locate`] reads of a crowd's route, in a form that the caller can keep at hand for all its walkers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WholeFieldView<'a> {
    page_of: &'a [u32],
    flow_cells: FlowPageSlice<'a>,
    ends: [u32; 2],
}

impl<'a> WholeFieldView<'a> {
    #[inline(always)]
    pub fn locate(&self, chunk: usize, local: usize, moves: Moves) -> Option<LocatedCell<'a>> {
        let page = *self.page_of.get(chunk).filter(|&&page| page != NO_PAGE)?;
        Some(LocatedCell { cell: self.flow_cells.locate(page as usize, local, moves)?, ends: self.ends })
    }
}

/// One sector, found once for all the agents in its chunk that have an exit portal.
#[derive(Clone, Copy)]
pub(crate) struct SectorView<'a> {
    sector: &'a Sector,
    stamp: u16,
    tables: &'a TableCache,
    nav: NavId,
    chunk: usize,
    origin: Tile,
}

impl<'a> SectorView<'a> {
    #[inline(always)]
    pub fn new(hierarchy: &'a Hierarchy, nav: NavId, chunk: usize) -> Option<SectorView<'a>> {
        let (graph, tables) = (hierarchy.graph(nav)?, &hierarchy.tables);
        let (sector, stamp, origin) = (graph.sector(chunk), graph.slot(chunk).stamp, graph.grid.origin(chunk));
        Some(SectorView { sector, stamp, tables, nav, chunk, origin })
    }

    /// Finds a tile in the field to an exit portal that skips the route, if that field has been made.
    #[inline(always)]
    pub fn locate(&self, exit_portal: ExitPortal, local: usize, moves: Moves) -> Option<LocatedCell<'a>> {
        if let Some(number) = exit_portal.district() {
            let PublishedField { field, target_bounds, .. } = self.tables.district_field(self.nav, number)?;
            let page = field.page(TileIndex::new(self.chunk, local), self.origin)?;
            let ends = [pack_xy(target_bounds.low()), pack_xy(target_bounds.high())];
            return Some(LocatedCell { cell: field.flow_cells.as_slice().locate(page, local, moves)?, ends });
        }
        let portal = *self.sector.portals.all.get(exit_portal.index()).filter(|_| exit_portal.stamp() == self.stamp)?;
        let end = |[x, y]: [u8; 2]| pack_xy(self.origin) + (u32::from(y) << 16 | u32::from(x));
        Some(LocatedCell {
            cell: self.sector.page_at_hand(exit_portal.index())?.as_slice().locate(0, local, moves)?,
            ends: [end(portal.low), end(portal.high)],
        })
    }
}
