//! Finds the tiles of evicted agents that mind the crowd around them. This decides results.
//!
//! Enemies and holders bar the way as walls do, where they stood before the command. Those whom it evicts bar nobody,
//! or the first of two teams to leave a building would shut the other in.
//!
//! An agent's *landing* is the nearest site that is free, or that it can [shove](super::shove) everybody off. It
//! prefers a free one that is only a hop further. So where a step of each cannot make room, it passes over friends
//! until it can.

use super::cache::VacancyCache;
use super::candidates::FreeAnchors;
use super::plan::{AgentBody, PlacementPlan, PlannedOccupancy};
use super::shove::{Shove, Shoves, resists};
use super::vicinity::{Vicinity, walkable_rows};
use crate::agents::crowd::Crowd;
use crate::agents::store::AgentRecord;
use crate::base::grid::{BitRows, TileIndex, body_bounds};
use crate::world::nav::Navs;
use crate::world::terrain::{Abilities, World};
use crate::{Error, Team};

/// Where the agents go that one command evicts, and whom they shove.
pub(in crate::agents) struct EvictionPlan<'a> {
    plan: PlacementPlan<'a>,
    crowd: &'a Crowd,
    /// Sorted by id.
    evicted: &'a [AgentRecord],
    shoves: Shoves<'a>,
    landings: VacancyCache,
}

impl<'a> EvictionPlan<'a> {
    /// `world` is as the command leaves it, and `tick` is the next. `evicted` must be sorted by id.
    pub fn new(world: &'a World, crowd: &'a Crowd, navs: &'a Navs, tick: u64, evicted: &'a [AgentRecord]) -> Self {
        let plan = PlacementPlan::new(world, &crowd.arena, evicted);
        let shoves = Shoves::new(navs, &crowd.teams, tick, evicted);
        EvictionPlan { plan, crowd, evicted, shoves, landings: VacancyCache::default() }
    }

    /// Claims a site for one of the evicted.
    pub fn claim(
        &mut self,
        body: AgentBody<'_>,
        team: Team,
        vicinity: Vicinity<'_>,
        hop_tiles: u32,
    ) -> Result<TileIndex, Error> {
        if !body.abilities.collides {
            return self.plan.claim_nearest(body, vicinity);
        }
        let EvictionPlan { crowd, evicted, .. } = *self;
        let stays = |other: &AgentRecord| evicted.binary_search_by_key(&other.id, |it| it.id).is_err();
        let is_barred = |tile| {
            crowd.arena.record_at(tile).is_some_and(|other| resists(&other, team, &crowd.teams) && stays(&other))
        };
        let vicinity = if crowd.is_mixed { vicinity.barred_where(&is_barred) } else { vicinity };
        self.land(body, team, vicinity, hop_tiles).map(|anchor| self.plan.occupancy.claim(body, anchor))
    }

    pub fn into_shoves(self) -> Vec<Shove> {
        self.shoves.planned
    }

    /// Tries the sites that seem possible, nearest first. One that cannot be cleared no longer seems so.
    fn land(
        &mut self,
        body: AgentBody<'_>,
        team: Team,
        vicinity: Vicinity<'_>,
        hop_tiles: u32,
    ) -> Result<TileIndex, Error> {
        let grid = &vicinity.world.grid;
        let distance = |anchor| grid.tile(anchor).manhattan(vicinity.origin);
        let mut nearest_free = None;
        loop {
            let occupancy = &self.plan.occupancy;
            let landings = Landings { occupancy, shoves: &self.shoves, abilities: body.abilities, team };
            let anchor = self.landings.nearest(body.profile, vicinity, &landings)?;
            if (occupancy, body.abilities).is_free(anchor) {
                return Ok(anchor);
            }
            let site = body_bounds(grid.tile(anchor), body.abilities.size);
            let towards = match *nearest_free.get_or_insert_with(|| self.plan.nearest(body, vicinity).ok()) {
                Some(free) if distance(free) <= distance(anchor) + hop_tiles => return Ok(free),
                Some(_) => self.plan.nearest(body, vicinity.around(site.low()))?,
                // A large body that has no room may yet make some out of single tiles.
                None => anchor,
            };
            if self.shoves.clear(&mut self.plan.occupancy, site, team, grid.tile(towards)) {
                return Ok(anchor);
            }
        }
    }
}

/// The sites that are free for one kind of body, or that it may be able to clear.
struct Landings<'a> {
    occupancy: &'a PlannedOccupancy<'a>,
    shoves: &'a Shoves<'a>,
    abilities: &'a Abilities,
    team: Team,
}

impl FreeAnchors for Landings<'_> {
    fn is_free(&self, anchor: TileIndex) -> bool {
        let Landings { occupancy, shoves, abilities, team } = *self;
        let site = body_bounds(occupancy.world.grid.tile(anchor), abilities.size);
        let mut stayers = occupancy.occupants(site).filter(|occupant| !occupancy.is_vacated(occupant.tile_index));
        occupancy.is_unclaimed(abilities, site) && stayers.all(|stayer| shoves.may_clear(&stayer, site, team))
    }

    fn candidates(&self, chunk: usize) -> BitRows {
        walkable_rows(self.occupancy.world, self.abilities, chunk)
    }
}
