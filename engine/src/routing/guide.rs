//! Looks up the hint for a tile in what is published. It changes nothing, so any thread may ask about any tile.

use super::atlas::Atlas;
use super::field::LinkChoices;
use super::route::Route;
use super::table::Advice;
use super::{Hint, Routing};
use crate::Tile;
use crate::direction::Dir;
use crate::grid::{SIDE, Spot, body_bounds};
use crate::nav::NavId;

/// The gate by which an agent means to leave its chunk. While that holds, a step needs no look at the route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl Routing {
    /// The lead of a leg that was planned in `spot`'s chunk, if it still holds.
    #[inline]
    pub fn follow(&self, nav: NavId, leg: Leg, spot: Spot) -> Option<Lead<'static>> {
        if leg == Leg::NONE {
            return None;
        }
        let atlas = self.atlas(nav).filter(|atlas| atlas.stamps[spot.chunk()] == leg.stamp)?;
        let court = &atlas.courts[spot.chunk()];
        let aim = court.gates.all.get(usize::from(leg.gate))?.offset_from(spot.local());
        let hint = court.hint(leg.gate.into(), spot.local());
        (!hint.nearer().is_empty()).then_some(Lead { hint, aim, leg, is_stale: false, links: None })
    }

    /// The lead for an agent on `spot`, which is `tile`, whose last step had `heading`, or was by a link.
    #[inline]
    pub fn lead<'a>(&'a self, route: &'a Route, spot: Spot, tile: Tile, heading: Option<Dir>) -> Lead<'a> {
        let nearest = route.target.bounds.nearest_to(tile);
        let aim = (nearest.x - tile.x, nearest.y - tile.y);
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
        self.lead_by_tables(route, spot, tile, heading).unwrap_or(Lead { aim, ..Lead::NONE })
    }

    fn lead_by_tables(&self, route: &Route, spot: Spot, tile: Tile, heading: Option<Dir>) -> Option<Lead<'_>> {
        let atlas = self.atlas(route.nav)?;
        for table in self.directory.chain(route.table).filter_map(|(_, listing)| listing.table.as_ref()) {
            let (gate, is_stale) = match table.advise(atlas, spot, tile, heading) {
                Advice::None => continue,
                Advice::There => return None,
                Advice::Exit { gate, is_stale } => (gate, is_stale),
            };
            let court = &atlas.courts[spot.chunk()];
            // On a leg an agent would walk over its target and not notice.
            let chunk = body_bounds(atlas.grid.origin(spot.chunk()), SIDE as u8);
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
