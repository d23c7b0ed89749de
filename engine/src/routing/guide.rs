//! Looks up the hint for a tile in what is published. It changes nothing, so any thread may ask about any tile.

use serde::{Deserialize, Serialize};

use super::atlas::Atlas;
use super::basin::NO_PAGE;
use super::court::{Court, Gate};
use super::field::LinkChoices;
use super::hint::{HintBytes, HintCell};
use super::route::Route;
use super::table::Advice;
use super::{Hint, Routing};
use crate::base::direction::{Heading, Moves};
use crate::base::grid::{Grid, SIDE, Spot};
use crate::base::prefetch::prefetch_all;
use crate::world::nav::NavId;
use crate::{Rect, Tile};

/// The gate by which an agent means to leave its chunk. It is kept to, since the best gate can differ from tile to tile.
///
/// On a *blind* leg a step needs no look at the route. On a *wary* one the target and its fields come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Leg(u32);

impl Leg {
    pub const NONE: Leg = Leg::new(u16::MAX, 0);

    /// The top bit of the gate, which makes it one that no chunk has.
    const WARY: u32 = 1 << 15;

    /// `stamp` is the chunk's in the atlas.
    const fn new(gate: u16, stamp: u16) -> Leg {
        Leg((stamp as u32) << 16 | gate as u32)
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
    pub fn is_blind(self) -> bool {
        self.0 & Leg::WARY == 0
    }

    pub fn wary(self) -> Leg {
        Leg(self.0 | Leg::WARY)
    }

    pub fn bits(self) -> u32 {
        self.0
    }
}

/// What a route says to an agent on one tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead<'a> {
    /// [`Hint::END`] means that the agent may rest here.
    pub hint: Hint,
    /// The way as the crow flies to where the hint leads, to choose among equally good steps.
    pub aim: (i32, i32),
    pub leg: Leg,
    /// The hint is a guess, and the planner should hear of it.
    pub is_stale: bool,
    links: Option<&'a LinkChoices>,
}

impl Lead<'_> {
    const NONE: Lead<'static> = Lead { hint: Hint::NONE, aim: (0, 0), leg: Leg::NONE, is_stale: true, links: None };

    /// Where [`Hint::LINK`] leads from `spot`.
    pub fn link(&self, spot: Spot) -> Option<Spot> {
        self.links?.from(spot)
    }
}

/// Where the hint of an agent far from its goal will be found. The hints of many are fetched at once this way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Glimpse<'a> {
    pub cell: HintCell<'a>,
    /// The lowest and the highest tile of where the hint leads, [paired](pair).
    pub ends: [u32; 2],
}

/// A tile's y above its x.
#[inline(always)]
pub(crate) fn pair(tile: Tile) -> u32 {
    (tile.y as u32) << 16 | tile.x as u32
}

/// All that a walker needs of a route with one field for the whole world. That of any other shows nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Beacon<'a> {
    page_of: &'a [u32],
    hints: HintBytes<'a>,
    ends: [u32; 2],
}

impl<'a> Beacon<'a> {
    #[inline(always)]
    pub fn glimpse(&self, chunk: usize, local: usize, moves: Moves) -> Option<Glimpse<'a>> {
        let page = *self.page_of.get(chunk).filter(|&&page| page != NO_PAGE)?;
        Some(Glimpse { cell: self.hints.cell(page as usize, local, moves)?, ends: self.ends })
    }
}

impl Route {
    #[inline]
    pub fn beacon(&self) -> Beacon<'_> {
        let is_simple = !self.target.flees && self.near.is_none();
        let field = self.field.as_ref().filter(|made| is_simple && made.field.is_whole).map(|made| &made.field);
        field.map_or_else(Beacon::default, |field| Beacon {
            page_of: &field.page_of,
            hints: field.hints.bytes(),
            ends: self.ends(),
        })
    }

    #[inline]
    pub fn prefetch_field(&self) {
        self.field.as_deref().inspect(|made| prefetch_all(&made.field));
    }

    /// Finds `spot` in the field, unless a near field goes first. `tile` is any in its chunk. The hint is not
    /// to be used within a step of the ends, where the target may have moved since the field was made.
    #[inline]
    pub fn glimpse(&self, spot: Spot, tile: Tile, moves: Moves) -> Option<Glimpse<'_>> {
        let field = &self.field.as_ref()?.field;
        if self.target.flees || self.near.as_ref().is_some_and(|near| near.field.window.index(tile).is_some()) {
            return None;
        }
        Some(Glimpse {
            cell: field.hints.bytes().cell(field.page(spot, tile)?, spot.local(), moves)?,
            ends: self.ends(),
        })
    }

    #[inline(always)]
    fn ends(&self) -> [u32; 2] {
        [pair(self.target.bounds.low()), pair(self.target.bounds.high())]
    }

    /// What is left of a leg in `spot`'s chunk, now that the target has moved.
    pub fn revise(&self, leg: Leg, grid: &Grid, spot: Spot) -> Leg {
        let has_stayed = self.focus.is_some_and(|focus| self.target.bounds.overlaps(grid.chunk_bounds(focus.chunk())));
        // The near field of a target that moves reaches about a chunk.
        if has_stayed { self.guard(leg, grid, spot, SIDE) } else { Leg::NONE }
    }

    /// Makes a leg wary if the target may lie within so many tiles of `spot`'s chunk. Its agent would walk over it.
    #[inline]
    fn guard(&self, leg: Leg, grid: &Grid, spot: Spot, tiles: i32) -> Leg {
        if self.target.may_lie_in(grid.chunk_bounds(spot.chunk()).widened(tiles)) { leg.wary() } else { leg }
    }

    /// False only if the lead on `tile` is not [`Hint::END`].
    #[inline]
    pub fn may_end_on(&self, tile: Tile) -> bool {
        self.near.is_some() || self.target.may_lie_in(Rect::new(tile, tile))
    }

    /// The way from `tile` to the nearest vacant place in the goal's camp.
    pub fn toward_vacancy(&self, spot: Spot, tile: Tile) -> Hint {
        self.near.as_ref().map_or(Hint::NONE, |near| near.field.hint(spot, tile))
    }

    #[inline]
    fn aim(&self, tile: Tile) -> (i32, i32) {
        let nearest = self.target.bounds.nearest_to(tile);
        (nearest.x - tile.x, nearest.y - tile.y)
    }
}

/// One chunk of a published atlas.
#[derive(Clone, Copy)]
pub(crate) struct Yard<'a> {
    court: &'a Court,
    stamp: u16,
}

impl<'a> Yard<'a> {
    /// Finds a tile on a leg that was planned in this chunk, if that still holds. `origin` is the chunk's, [paired](pair).
    #[inline(always)]
    pub fn glimpse(self, leg: Leg, local: usize, origin: u32, moves: Moves) -> Option<Glimpse<'a>> {
        let Gate { low, high, .. } = self.gate(leg)?;
        let end = |[x, y]: [u8; 2]| origin + (u32::from(y) << 16 | u32::from(x));
        Some(Glimpse { cell: self.court.hints.bytes().cell(leg.gate(), local, moves)?, ends: [end(low), end(high)] })
    }

    #[inline(always)]
    fn gate(self, leg: Leg) -> Option<Gate> {
        self.court.gates.all.get(leg.gate()).filter(|_| leg.stamp() == self.stamp).copied()
    }
}

impl Routing {
    #[inline]
    pub fn yard(&self, nav: NavId, chunk: usize) -> Option<Yard<'_>> {
        self.atlas(nav).map(|atlas| Yard { court: &atlas.courts[chunk], stamp: atlas.stamps[chunk] })
    }

    /// The lead of a blind leg that was planned in `spot`'s chunk, if that still holds.
    #[inline]
    pub fn follow(&self, nav: NavId, leg: Leg, spot: Spot) -> Option<Lead<'static>> {
        let yard = leg.is_blind().then(|| self.yard(nav, spot.chunk()))??;
        let aim = yard.gate(leg)?.offset_from(spot.local());
        let hint = yard.court.hint(leg.gate(), spot.local());
        (!hint.nearer().is_empty()).then_some(Lead { hint, aim, leg, is_stale: false, links: None })
    }

    /// The lead for an agent on `spot`, which is `tile`, whose last step had `heading`, or was by a link.
    #[inline]
    pub fn lead<'a>(&'a self, route: &'a Route, spot: Spot, tile: Tile, heading: Heading) -> Lead<'a> {
        self.lead_on(Leg::NONE, route, spot, tile, heading)
    }

    /// The same for one who may be on a wary `leg` in that chunk.
    #[inline]
    pub fn lead_on<'a>(&'a self, leg: Leg, route: &'a Route, spot: Spot, tile: Tile, heading: Heading) -> Lead<'a> {
        let aim = route.aim(tile);
        let lead = |hint, links| Lead { hint, aim, leg: Leg::NONE, is_stale: false, links };
        if route.target.contains(tile) {
            return lead(Hint::END, None);
        }
        for made in [&route.near, &route.field].into_iter().flatten() {
            match made.field.hint(spot, tile) {
                Hint::NONE => {}
                Hint::END if made.vintage.target != route.target_version => {}
                hint => return lead(hint, Some(&made.field.links)),
            }
        }
        let kept = (leg != Leg::NONE).then(|| self.follow(route.nav, Leg(leg.0 & !Leg::WARY), spot)).flatten();
        let lead = kept.map(|lead| Lead { leg, ..lead }).or_else(|| self.lead_by_tables(route, spot, tile, heading));
        lead.unwrap_or(Lead { aim, ..Lead::NONE })
    }

    fn lead_by_tables(&self, route: &Route, spot: Spot, tile: Tile, heading: Heading) -> Option<Lead<'_>> {
        let atlas = self.atlas(route.nav)?;
        for table in self.directory.chain(route.table).filter_map(|(_, listing)| listing.table.as_ref()) {
            let (gate, is_stale) = match table.advise(atlas, spot, tile, heading.dir()) {
                Advice::None => continue,
                Advice::There => return None,
                Advice::Exit { gate, is_stale } => (gate, is_stale),
            };
            let court = &atlas.courts[spot.chunk()];
            let leg = route.guard(Leg::new(gate as u16, atlas.stamps[spot.chunk()]), &atlas.grid, spot, 1);
            let (hint, aim) = (court.hint(gate, spot.local()), court.gates.all[gate].offset_from(spot.local()));
            return Some(Lead { hint, aim, leg, is_stale, links: Some(&table.links) });
        }
        None
    }

    #[inline]
    pub(super) fn atlas(&self, nav: NavId) -> Option<&Atlas> {
        self.atlases.get(nav.index())?.atlas.as_deref()
    }
}
