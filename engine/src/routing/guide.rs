//! Looks up the hint for a tile in what is published. It changes nothing, so any thread may ask about any tile.

use serde::{Deserialize, Serialize};

use super::atlas::Atlas;
use super::court::Court;
use super::field::LinkChoices;
use super::hint::HintCell;
use super::route::Route;
use super::table::Advice;
use super::{Hint, Routing};
use crate::Tile;
use crate::direction::Heading;
use crate::grid::{SIDE, Spot, body_bounds};
use crate::nav::NavId;

/// The gate by which an agent means to leave its chunk. While that holds, a step needs no look at the route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Leg {
    gate: u16,
    /// The chunk's stamp in the atlas.
    stamp: u16,
}

impl Leg {
    pub const NONE: Leg = Leg { gate: u16::MAX, stamp: 0 };

    pub fn bits(self) -> u32 {
        u32::from(self.gate) << 16 | u32::from(self.stamp)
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

/// Where the lead of an agent far from its goal will be found. The hints of many are fetched at once this way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Glimpse<'a> {
    pub cell: HintCell<'a>,
    pub aim: (i32, i32),
    leg: Leg,
}

impl Glimpse<'_> {
    /// The lead, if it is an ordinary step.
    #[inline]
    pub fn lead(self) -> Option<Lead<'static>> {
        let Glimpse { cell, aim, leg } = self;
        let hint = cell.read();
        (!hint.nearer().is_empty()).then_some(Lead { hint, aim, leg, is_stale: false, links: None })
    }
}

impl Route {
    /// Finds `tile` in the field, unless the target is within a step or a near field goes first.
    #[inline(always)]
    pub fn glimpse(&self, spot: Spot, tile: Tile) -> Option<Glimpse<'_>> {
        let (made, aim) = (self.field.as_ref()?, self.aim(tile));
        let is_far = aim.0.unsigned_abs() | aim.1.unsigned_abs() > 1 && !self.target.flees;
        if !is_far || self.near.as_ref().is_some_and(|near| near.field.window.index(tile).is_some()) {
            return None;
        }
        Some(Glimpse { cell: made.field.cell(spot, tile)?, aim, leg: Leg::NONE })
    }

    /// The way from `tile` to the nearest vacant place in the goal's camp.
    pub fn toward_vacancy(&self, spot: Spot, tile: Tile) -> Hint {
        self.near.as_ref().and_then(|near| near.field.cell(spot, tile)).map_or(Hint::NONE, HintCell::read)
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
    /// Finds `spot` on a leg that was planned in this chunk, if that still holds.
    #[inline(always)]
    pub fn follow(self, leg: Leg, spot: Spot) -> Option<Glimpse<'a>> {
        let gate = self.court.gates.all.get(usize::from(leg.gate)).filter(|_| leg.stamp == self.stamp)?;
        Some(Glimpse { cell: self.court.cell(leg.gate.into(), spot.local()), aim: gate.offset_from(spot.local()), leg })
    }
}

impl Routing {
    #[inline]
    pub fn yard(&self, nav: NavId, chunk: usize) -> Option<Yard<'_>> {
        self.atlas(nav).map(|atlas| Yard { court: &atlas.courts[chunk], stamp: atlas.stamps[chunk] })
    }

    /// The lead of a leg that was planned in `spot`'s chunk, if that still holds.
    #[inline]
    pub fn follow(&self, nav: NavId, leg: Leg, spot: Spot) -> Option<Lead<'static>> {
        if leg == Leg::NONE { None } else { self.yard(nav, spot.chunk())?.follow(leg, spot)?.lead() }
    }

    /// The lead for an agent on `spot`, which is `tile`, whose last step had `heading`, or was by a link.
    #[inline]
    pub fn lead<'a>(&'a self, route: &'a Route, spot: Spot, tile: Tile, heading: Heading) -> Lead<'a> {
        let aim = route.aim(tile);
        let lead = |hint, links| Lead { hint, aim, leg: Leg::NONE, is_stale: false, links };
        if route.target.contains(tile) {
            return lead(Hint::END, None);
        }
        for made in [&route.near, &route.field].into_iter().flatten() {
            match made.field.cell(spot, tile).map_or(Hint::NONE, HintCell::read) {
                Hint::NONE => {}
                Hint::END if made.vintage.target != route.target_version => {}
                hint => return lead(hint, Some(&made.field.links)),
            }
        }
        self.lead_by_tables(route, spot, tile, heading).unwrap_or(Lead { aim, ..Lead::NONE })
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
            // On a leg an agent would walk over its target and not notice.
            let chunk = body_bounds(atlas.grid.origin(spot.chunk()), SIDE as u8).widened(1);
            let leg = if route.target.may_lie_in(chunk) {
                Leg::NONE
            } else {
                Leg { gate: gate as u16, stamp: atlas.stamps[spot.chunk()] }
            };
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
