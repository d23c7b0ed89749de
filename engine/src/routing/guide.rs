//! Looks up the hint for a tile in what is published. It changes nothing, so any thread may ask about any tile.

use serde::{Deserialize, Serialize};

use super::atlas::Atlas;
use super::basin::NO_PAGE;
use super::court::{Court, Gate};
use super::field::LinkChoices;
use super::flow_cell::{FlowBytes, FlowCellRef};
use super::route::Route;
use super::table::Advice;
use super::{FlowCell, Routing};
use crate::base::direction::{Heading, Moves};
use crate::base::grid::{Grid, SIDE, TileIndex};
use crate::base::prefetch::prefetch_all;
use crate::world::nav::NavId;
use crate::{Rect, Tile};

/// The gate by which an agent means to leave its chunk. It is kept to, since the best gate can differ from tile to tile.
///
/// On a *blind* leg a step needs no look at the route. On a *wary* one the target and its fields come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ExitPortal(u32);

impl ExitPortal {
    pub const NONE: ExitPortal = ExitPortal::new(u16::MAX, 0);

    /// The top bit of the gate, which makes it one that no chunk has.
    const WARY: u32 = 1 << 15;

    /// `stamp` is the chunk's in the atlas.
    const fn new(gate: u16, stamp: u16) -> ExitPortal {
        ExitPortal((stamp as u32) << 16 | gate as u32)
    }

    #[inline(always)]
    fn gate(self) -> usize {
        usize::from(self.0 as u16)
    }

    #[inline(always)]
    fn stamp(self) -> u16 {
        (self.0 >> 16) as u16
    }

    #[inline(always)]
    pub fn skips_route(self) -> bool {
        self.0 & ExitPortal::WARY == 0
    }

    pub fn with_route_check(self) -> ExitPortal {
        ExitPortal(self.0 | ExitPortal::WARY)
    }

    /// Any bits will do, since a portal's number and stamp are checked at each use.
    pub fn from_bits(bits: u32) -> ExitPortal {
        ExitPortal(bits)
    }

    pub fn bits(self) -> u32 {
        self.0
    }
}

/// What a route says to an agent on one tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guidance<'a> {
    /// [`FlowCell::END`] means that the agent may rest here.
    pub flow_cell: FlowCell,
    /// The way as the crow flies to where the hint leads, to choose among equally good steps.
    pub aim: (i32, i32),
    pub exit_portal: ExitPortal,
    /// The hint is a guess, and the planner should hear of it.
    pub is_stale: bool,
    links: Option<&'a LinkChoices>,
}

impl Guidance<'_> {
    const NONE: Guidance<'static> =
        Guidance { flow_cell: FlowCell::NONE, aim: (0, 0), exit_portal: ExitPortal::NONE, is_stale: true, links: None };

    /// Where [`FlowCell::LINK`] leads from `tile_index`.
    pub fn link(&self, tile_index: TileIndex) -> Option<TileIndex> {
        self.links?.from(tile_index)
    }
}

/// Where the hint of an agent far from its goal will be found. The hints of many are fetched at once this way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocatedCell<'a> {
    pub cell: FlowCellRef<'a>,
    /// The lowest and the highest tile of where the hint leads, [paired](pack_xy).
    pub ends: [u32; 2],
}

/// A tile's y above its x.
#[inline(always)]
pub(crate) fn pack_xy(tile: Tile) -> u32 {
    (tile.y as u32) << 16 | tile.x as u32
}

/// All that a walker needs of a route with one field for the whole world. That of any other shows nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WholeFieldView<'a> {
    page_of: &'a [u32],
    flow_cells: FlowBytes<'a>,
    ends: [u32; 2],
}

impl<'a> WholeFieldView<'a> {
    #[inline(always)]
    pub fn locate(&self, chunk: usize, local: usize, moves: Moves) -> Option<LocatedCell<'a>> {
        let page = *self.page_of.get(chunk).filter(|&&page| page != NO_PAGE)?;
        Some(LocatedCell { cell: self.flow_cells.cell(page as usize, local, moves)?, ends: self.ends })
    }
}

impl Route {
    #[inline]
    pub fn whole_field_view(&self) -> WholeFieldView<'_> {
        let is_simple = !self.target.flees && self.near.is_none();
        let field = self.field.as_ref().filter(|made| is_simple && made.field.is_whole).map(|made| &made.field);
        field.map_or_else(WholeFieldView::default, |field| WholeFieldView {
            page_of: &field.page_of,
            flow_cells: field.flow_cells.bytes(),
            ends: self.ends(),
        })
    }

    #[inline]
    pub fn prefetch_field(&self) {
        self.field.as_deref().inspect(|made| prefetch_all(&made.field));
    }

    /// Finds `tile_index` in the field, unless a near field goes first. `tile` is any in its chunk. The hint is not
    /// to be used within a step of the ends, where the target may have moved since the field was made.
    #[inline]
    pub fn locate(&self, tile_index: TileIndex, tile: Tile, moves: Moves) -> Option<LocatedCell<'_>> {
        let field = &self.field.as_ref()?.field;
        if self.target.flees || self.near.as_ref().is_some_and(|near| near.field.window.index(tile).is_some()) {
            return None;
        }
        Some(LocatedCell {
            cell: field.flow_cells.bytes().cell(field.page(tile_index, tile)?, tile_index.local(), moves)?,
            ends: self.ends(),
        })
    }

    #[inline(always)]
    fn ends(&self) -> [u32; 2] {
        [pack_xy(self.target.bounds.low()), pack_xy(self.target.bounds.high())]
    }

    /// What is left of a leg in `tile_index`'s chunk, now that the target has moved.
    pub fn revise_exit_portal(&self, exit_portal: ExitPortal, grid: &Grid, tile_index: TileIndex) -> ExitPortal {
        let has_stayed = self.focus.is_some_and(|focus| self.target.bounds.overlaps(grid.chunk_bounds(focus.chunk())));
        // The near field of a target that moves reaches about a chunk.
        if has_stayed { self.guard(exit_portal, grid, tile_index, SIDE) } else { ExitPortal::NONE }
    }

    /// Makes a leg wary if the target may lie within so many tiles of `tile_index`'s chunk. Its agent would walk over it.
    #[inline]
    fn guard(&self, exit_portal: ExitPortal, grid: &Grid, tile_index: TileIndex, tiles: i32) -> ExitPortal {
        if self.target.may_lie_in(grid.chunk_bounds(tile_index.chunk()).widened(tiles)) {
            exit_portal.with_route_check()
        } else {
            exit_portal
        }
    }

    /// False only if the lead on `tile` is not [`FlowCell::END`].
    #[inline]
    pub fn may_end_on(&self, tile: Tile) -> bool {
        self.near.is_some() || self.target.may_lie_in(Rect::new(tile, tile))
    }

    /// The way from `tile` to the nearest vacant place in the goal's camp.
    pub fn toward_vacancy(&self, tile_index: TileIndex, tile: Tile) -> FlowCell {
        self.near.as_ref().map_or(FlowCell::NONE, |near| near.field.flow_cell(tile_index, tile))
    }

    #[inline]
    fn aim(&self, tile: Tile) -> (i32, i32) {
        let nearest = self.target.bounds.nearest_to(tile);
        (nearest.x - tile.x, nearest.y - tile.y)
    }
}

/// One chunk of a published atlas.
#[derive(Clone, Copy)]
pub(crate) struct SectorView<'a> {
    court: &'a Court,
    stamp: u16,
}

impl<'a> SectorView<'a> {
    /// Finds a tile on a leg that was planned in this chunk, if that still holds. `origin` is the chunk's, [paired](pack_xy).
    #[inline(always)]
    pub fn locate(self, exit_portal: ExitPortal, local: usize, origin: u32, moves: Moves) -> Option<LocatedCell<'a>> {
        let Gate { low, high, .. } = self.gate(exit_portal)?;
        let end = |[x, y]: [u8; 2]| origin + (u32::from(y) << 16 | u32::from(x));
        Some(LocatedCell {
            cell: self.court.flow_cells.bytes().cell(exit_portal.gate(), local, moves)?,
            ends: [end(low), end(high)],
        })
    }

    #[inline(always)]
    fn gate(self, exit_portal: ExitPortal) -> Option<Gate> {
        self.court.gates.all.get(exit_portal.gate()).filter(|_| exit_portal.stamp() == self.stamp).copied()
    }
}

impl Routing {
    #[inline]
    pub fn sector_view(&self, nav: NavId, chunk: usize) -> Option<SectorView<'_>> {
        self.atlas(nav).map(|atlas| SectorView { court: &atlas.courts[chunk], stamp: atlas.stamps[chunk] })
    }

    /// The lead of a blind leg that was planned in `tile_index`'s chunk, if that still holds.
    #[inline]
    pub fn follow_exit_portal(
        &self,
        nav: NavId,
        exit_portal: ExitPortal,
        tile_index: TileIndex,
    ) -> Option<Guidance<'static>> {
        let yard = exit_portal.skips_route().then(|| self.sector_view(nav, tile_index.chunk()))??;
        let aim = yard.gate(exit_portal)?.offset_from(tile_index.local());
        let flow_cell = yard.court.flow_cell(exit_portal.gate(), tile_index.local());
        (!flow_cell.nearer().is_empty()).then_some(Guidance {
            flow_cell,
            aim,
            exit_portal,
            is_stale: false,
            links: None,
        })
    }

    /// The lead for an agent on `tile_index`, which is `tile`, whose last step had `heading`, or was by a link.
    /// `exit_portal` is the one that it chose in that chunk, if any.
    #[inline]
    pub fn look_up<'a>(
        &'a self,
        route: &'a Route,
        exit_portal: ExitPortal,
        tile_index: TileIndex,
        tile: Tile,
        heading: Heading,
    ) -> Guidance<'a> {
        let aim = route.aim(tile);
        let lead =
            |flow_cell, links| Guidance { flow_cell, aim, exit_portal: ExitPortal::NONE, is_stale: false, links };
        if route.target.contains(tile) {
            return lead(FlowCell::END, None);
        }
        for made in [&route.near, &route.field].into_iter().flatten() {
            match made.field.flow_cell(tile_index, tile) {
                FlowCell::NONE => {}
                FlowCell::END if made.vintage.target != route.target_version => {}
                flow_cell => return lead(flow_cell, Some(&made.field.links)),
            }
        }
        let kept = (exit_portal != ExitPortal::NONE)
            .then(|| self.follow_exit_portal(route.nav, ExitPortal(exit_portal.0 & !ExitPortal::WARY), tile_index))
            .flatten();
        let lead = kept
            .map(|lead| Guidance { exit_portal, ..lead })
            .or_else(|| self.lead_by_tables(route, tile_index, tile, heading));
        lead.unwrap_or(Guidance { aim, ..Guidance::NONE })
    }

    fn lead_by_tables(
        &self,
        route: &Route,
        tile_index: TileIndex,
        tile: Tile,
        heading: Heading,
    ) -> Option<Guidance<'_>> {
        let atlas = self.atlas(route.nav)?;
        for table in self.directory.chain(route.table).filter_map(|(_, listing)| listing.table.as_ref()) {
            let (gate, is_stale) = match table.advise(atlas, tile_index, tile, heading.dir()) {
                Advice::None => continue,
                Advice::There => return None,
                Advice::Exit { gate, is_stale } => (gate, is_stale),
            };
            let court = &atlas.courts[tile_index.chunk()];
            let exit_portal =
                route.guard(ExitPortal::new(gate as u16, atlas.stamps[tile_index.chunk()]), &atlas.grid, tile_index, 1);
            let (flow_cell, aim) =
                (court.flow_cell(gate, tile_index.local()), court.gates.all[gate].offset_from(tile_index.local()));
            return Some(Guidance { flow_cell, aim, exit_portal, is_stale, links: Some(&table.links) });
        }
        None
    }

    #[inline]
    pub(super) fn atlas(&self, nav: NavId) -> Option<&Atlas> {
        self.atlases.get(nav.index())?.atlas.as_deref()
    }
}
